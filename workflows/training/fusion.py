"""Fusing body and voice, learned from and judged on predictions for people who were held out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from processing.fusing import Estimate, RecentVoice, by_uncertainty, recent_voice
from processing.heart_model import Z_FOR_80_PERCENT
from processing.learning.examples import Examples
from processing.learning.fitting import Fitter
from processing.learning.judging import judge
from processing.learning.methods import (
    BODY_ALONE,
    BY_UNCERTAINTY,
    CONSTANT,
    FUSION_LEARNERS,
    VOICE_ALONE,
    Method,
)
from study.progress import Progress
from study.scores import Score
from study.signals import Floats
from workflows.parallel import in_parallel
from workflows.training.comparison import (
    CONSTANTS,
    Comparison,
    check_enough,
    fold_count,
)

_INNER_FOLDS = 4
_FIXED = [Method(name) for name in (BODY_ALONE, VOICE_ALONE, BY_UNCERTAINTY)]
_LEARNED = [Method(name) for name in FUSION_LEARNERS]


@dataclass(frozen=True)
class _Parts:
    body: tuple[Examples, Method]
    voice: tuple[Examples, Method]
    windows: Examples  # of the body, each with speech to pair it with
    utterances: Examples  # of the same sessions
    by_trial: bool  # they are paired by the answer that they share, and not by time

    @cached_property
    def rows(self) -> Examples:
        """What is judged: each window, or each trial's first standing for the trial."""
        firsts = np.unique(self.windows.occasions, return_index=True)[1]
        return self.windows[np.isin(np.arange(len(self.windows)), firsts) | (not self.by_trial)]

    def rows_of(self, people: Collection[str]) -> Examples:
        return self.rows[np.isin(self.rows.people, list(people))]

    def predicted(self, people: Collection[str], unseen: Collection[str] = ()) -> Floats:
        """Body and voice for these people's rows, by models without them or `unseen`."""
        windows, utterances = (
            e[np.isin(e.people, list(people))] for e in (self.windows, self.utterances)
        )
        body, voice = (
            Fitter(examples[~np.isin(examples.people, [*people, *unseen])]).predict(method, targets)
            for (examples, method), targets in ((self.body, windows), (self.voice, utterances))
        )
        if self.by_trial:
            parts = (windows.occasions, body), (utterances.occasions, voice)
            trials = self.rows_of(people).occasions
            return np.array([[values[of == t].mean() for of, values in parts] for t in trials])
        heard = _recent(windows, utterances, 100 * voice)
        spoken = [recent.estimate.stress / 100 if recent else np.nan for recent in heard]
        return np.column_stack([body, spoken])

    def out_of_fold(self, unseen: Collection[str], folds: int) -> Examples:
        windows = self.rows[~np.isin(self.rows.people, list(unseen))]
        values = np.empty((len(windows), 2))
        for fold in windows.person_folds(folds):
            values[fold] = self.predicted(set(windows.people[fold]), unseen)
        return _paired(windows, values)


def compare_fusions(
    body: Comparison,
    voice: Comparison,
    utterances: Examples,
    chosen: str,
    jobs: int | None,
    progress: Progress,
    *,
    by_trial: bool,
) -> Comparison:
    """Its examples are out-of-fold predictions, which is what the kept fusion is fitted to."""
    windows = body.examples[body.scorable]
    utterances = utterances[utterances.scorable(relative=voice.chosen.relative)]
    if by_trial:
        windows = windows[np.isin(windows.occasions, utterances.occasions)]
    else:
        heard = _recent(windows, utterances, np.zeros(len(utterances)))
        windows = windows[np.array([bool(recent and recent.freshness == 1) for recent in heard])]
    what = f"{'trials' if by_trial else 'minutes'} with both body and voice"
    check_enough(windows, what, relative=False)
    bodily, vocal = ((part.examples[part.scorable], part.chosen) for part in (body, voice))
    parts = _Parts(bodily, vocal, windows, utterances, by_trial)
    windows = parts.rows
    folds = windows.person_folds(fold_count(windows))
    tasks = [partial(_fold_predictions, parts, set(windows.people[fold])) for fold in folds]
    methods = [*CONSTANTS, *_FIXED, *_LEARNED]
    predictions = np.empty((len(methods), len(windows)))
    for fold, found in zip(folds, in_parallel(tasks, jobs, progress), strict=True):
        predictions[:, fold] = found
    by_method = dict(zip(methods, predictions, strict=True))
    verdicts = {
        m: judge(windows, values, by_method[Method(CONSTANT)]) for m, values in by_method.items()
    }
    examples = _paired(windows, np.transpose([by_method[method] for method in _FIXED[:2]]))
    return Comparison(
        examples, body.labels, Method(chosen), [*_FIXED, *_LEARNED], len(folds), verdicts
    )


def _fold_predictions(parts: _Parts, held_out: set[str]) -> list[Floats]:
    """The fusion learns from predictions in which the held-out people had no part at all."""
    training, values = parts.out_of_fold(held_out, _INNER_FOLDS), parts.predicted(held_out)
    others, fitter = _paired(parts.rows_of(held_out), values), Fitter(training)
    errors = np.average(
        (training.values.T - training.labels) ** 2, axis=1, weights=training.weights
    )
    margins = 100 * Z_FOR_80_PERCENT * np.sqrt(errors)
    pairs = (
        [Estimate(v, v - m, v + m) for v, m in zip(100 * row, margins, strict=True)]
        for row in values
    )
    weighed = (
        np.array([by_uncertainty(felt, RecentVoice(spoken, 1)).stress for felt, spoken in pairs])
        / 100
    )
    constants, learned = (
        [fitter.predict(m, others) for m in group] for group in (CONSTANTS, _LEARNED)
    )
    return [*constants, *values.T, weighed, *learned]


def _paired(windows: Examples, values: Floats) -> Examples:
    return replace(windows, names=["body", "voice"], values=values, baselines=0 * values)


def _recent(
    windows: Examples, utterances: Examples, stresses: Floats
) -> Sequence[RecentVoice | None]:
    scores = defaultdict(list)
    for recording, end_s, stress in zip(
        utterances.recordings, utterances.ends_s, stresses, strict=True
    ):
        scores[recording].append(Score(end_s, stress, stress, stress))
    return [
        recent_voice(scores[r], end_s)
        for r, end_s in zip(windows.recordings, windows.ends_s, strict=True)
    ]
