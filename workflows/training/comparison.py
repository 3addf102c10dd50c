"""Every method on the same held-out people, and the chosen one fitted to them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from processing.features import body
from processing.learning.examples import Examples
from processing.learning.fitting import Fitter
from processing.learning.judging import Verdict, card_for, fold_predictions, judge
from processing.learning.methods import CONSTANT, ENSEMBLES, NETWORKS, TASK_MEAN, Method
from processing.learning.model import Estimator
from study.errors import StresslabError
from study.progress import Progress
from study.signals import Floats, Mask
from workflows.parallel import in_parallel
from workflows.wording import counted

FEWEST_PEOPLE, FEWEST_LABELS = 4, 8
_PAPER_FOLDS, _LOOKED_AT_ONE_IN = 10, 4
CONSTANTS = [Method(CONSTANT), Method(TASK_MEAN)]


class TooLittleError(StresslabError):
    pass


@dataclass(frozen=True)
class Insight:
    """A network's inner workings, on some people whom it had not seen."""

    labels: Floats
    predictions: Floats
    representations: Floats
    alignment: Floats


@dataclass
class Comparison:
    examples: Examples
    labels: str  # what they are, in words
    chosen: Method
    headline: list[Method]
    folds: int = 0
    verdicts: dict[Method, Verdict] = field(default_factory=dict)
    paper_split: dict[Method, Verdict] = field(default_factory=dict)
    insights: dict[Method, Insight] = field(default_factory=dict)

    @property
    def scorable(self) -> Mask:
        """The same rows for every method, so that they can be compared."""
        return self.examples.scorable(
            relative=any(m.relative for m in [self.chosen, *self.headline])
        )

    def estimator(self, channels: Sequence[str] | None, **about: object) -> Estimator:
        examples, verdict = self.examples[self.scorable], self.verdicts[self.chosen]
        estimator = Fitter(examples).fit(self.chosen)
        if channels is None:
            channels = [" or ".join(need) for need in body.channels_for(estimator.features)]
        facts = {"method": self.chosen.title(), "learned_from": self.labels, "channels": channels}
        card = card_for(examples, verdict, self.verdicts[Method(CONSTANT)], **facts, **about)
        return estimator.model_copy(update={"card": card, "spread": verdict.points / 100})


def check_enough(examples: Examples, what: str, *, relative: bool) -> None:
    usable = examples[examples.scorable(relative=relative)] if len(examples) else examples
    people, labels = len(set(usable.people)), len(set(usable.occasions))
    if people < FEWEST_PEOPLE or labels < FEWEST_LABELS:
        raise TooLittleError(
            f"For {what} there are {counted(labels, 'label')}, from {people} people. Judging a"
            f" model on people it has not seen takes at least {FEWEST_LABELS} labels from"
            f" {FEWEST_PEOPLE} people, and some twenty people before its figures mean much."
        )
    if np.ptp(usable.labels) == 0:
        raise TooLittleError(f"Every label of {what} is the same, so there is nothing to learn.")


def has_baselines(examples: Examples) -> bool:
    """Whether enough people have one that leaving out the rest is worth it."""
    with_one = examples[examples.scorable(relative=True)]
    people = len(set(with_one.people))
    enough = people >= FEWEST_PEOPLE and len(set(with_one.occasions)) >= FEWEST_LABELS
    return enough and 2 * people >= len(set(examples.people))


def fold_count(examples: Examples) -> int:
    return min(len(set(examples.people)), 10 if len(examples) <= 1000 else 5)


def sharing_work(methods: Sequence[Method]) -> list[list[Method]]:
    """In groups that are best fitted together. An ensemble's networks serve it and themselves."""
    joined = {member for m in methods if m.learner in ENSEMBLES for member in m.members}
    groups: dict[Method | bool, list[Method]] = {}
    for method in dict.fromkeys(methods):
        alone = method.learner in NETWORKS and method not in joined
        groups.setdefault(method if alone else method.relative, []).append(method)
    return list(groups.values())


def look_inside(comparison: Comparison, jobs: int | None, progress: Progress) -> None:
    """At each network that the report lists."""
    examples = comparison.examples[comparison.scorable]
    networks = [method for method in comparison.headline if method.learner in NETWORKS]
    tasks = [partial(_insight, examples, method) for method in networks]
    comparison.insights = dict(zip(networks, in_parallel(tasks, jobs, progress), strict=True))


def _insight(examples: Examples, method: Method) -> Insight:
    unseen = examples.person_folds(_LOOKED_AT_ONE_IN)[0]
    found = Fitter(examples[~unseen]).network(method).outputs(examples.waves[unseen])
    return Insight(examples.labels[unseen], *found.values())


def compare(
    comparison: Comparison,
    others: Sequence[Method],
    flattered: Sequence[Method],
    jobs: int | None,
    progress: Progress,
) -> Comparison:
    """`flattered` are judged by the paper's split as well."""
    examples, scorable = comparison.examples, comparison.scorable
    methods = list(dict.fromkeys([*CONSTANTS, comparison.chosen, *comparison.headline, *others]))
    people = examples[scorable].person_folds(fold_count(examples[scorable]))
    # Someone with no usable row is in no fold's training, so any fold may hold them out.
    folds = [np.isin(examples.people, examples.people[scorable][fold]) for fold in people]
    folds[0] |= ~np.any(folds, axis=0)
    splits = {False: (folds, methods)}
    if flattered:
        splits[True] = examples.row_folds(_PAPER_FOLDS), [*CONSTANTS, *flattered]
    plan = [
        (paper, fold, chosen)
        for paper, (masks, all_methods) in splits.items()
        for fold in masks
        for chosen in sharing_work(all_methods)
    ]
    tasks = [
        partial(fold_predictions, examples, fold, chosen, scorable) for _, fold, chosen in plan
    ]
    predictions: dict[tuple[bool, Method], Floats] = {}
    for (paper, fold, chosen), found in zip(plan, in_parallel(tasks, jobs, progress), strict=True):
        for method, values in zip(chosen, found, strict=True):
            predictions.setdefault((paper, method), np.empty(len(examples)))[fold] = values
    result = replace(comparison, folds=len(folds), verdicts={}, paper_split={})
    for (paper, method), values in predictions.items():
        verdicts = result.paper_split if paper else result.verdicts
        verdicts[method] = judge(examples, values, predictions[paper, Method(CONSTANT)])
    return result
