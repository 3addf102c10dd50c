"""Which methods are compared for the body and for the voice, given what was asked for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from processing.features import body
from processing.learning import methods
from processing.learning.examples import Examples
from processing.learning.methods import DEFAULT, Method
from study.errors import StresslabError
from study.progress import Progress, part_of
from workflows.training.comparison import (
    Comparison,
    check_enough,
    compare,
    has_baselines,
    look_inside,
)
from workflows.training.options import MODALITIES, Options
from workflows.wording import listed


def compare_body(
    examples: Examples, labels: str, options: Options, progress: Progress
) -> Comparison:
    what = f"{'steps' if options.label else 'whole minutes'} of clean body signals"
    check_enough(examples, what, relative=False)
    present = tuple(m for m in MODALITIES if m in body.modalities_of(examples.known_names()))
    if lacking := set(options.modalities) - set(present):
        raise StresslabError(
            f"The recordings have no {min(lacking)} signal; leave that modality out."
        )
    wanted = tuple(
        m for m in present if m in set(options.modalities or present) - {*options.left_out}
    )
    if not wanted:
        raise StresslabError(f"The recordings have only {listed(present)}; tick one of those.")
    chosen = Method(options.learner, wanted, options.selection)
    read = chosen.sensors if chosen.learner in methods.NETWORKS else wanted
    _check_networks(options, chosen)
    check_enough(examples := _as_scored(examples, read), what, relative=False)
    relative = options.baseline and has_baselines(examples)
    if options.uses_networks and not relative:
        raise StresslabError("Networks need a baseline, and too few people have a usable one.")
    headline = [chosen := replace(chosen, relative=relative)]
    still = tuple(m for m in wanted if m != "motion")
    if still and chosen.learner not in methods.DEEP_LEARNERS:
        headline.append(replace(chosen, modalities=still))
    classical, others = ([], []) if options.quick else _classical(chosen, present)
    flattered = [m for m in headline + classical if m.learner not in methods.DEEP_LEARNERS]
    headline += classical + methods.deep_methods(wanted) * options.networks
    headline = list(dict.fromkeys(headline))
    if options.networks or not options.quick:
        others += [ablation for method in headline for ablation in methods.ablations(method)]
    share = 0.9 if options.uses_networks else 1
    comparison = compare(
        Comparison(examples, labels, chosen, headline),
        others,
        [] if options.quick else flattered,
        options.jobs,
        part_of(progress, 0, share),
    )
    look_inside(comparison, options.jobs, part_of(progress, share, 1))
    return comparison


def _check_networks(options: Options, chosen: Method) -> None:
    if chosen.learner in (methods.ATTENTION, methods.SAMPLING) and len(chosen.sensors) < 2:
        raise StresslabError(
            "The attention network reads both the pulse and skin conductance; give recordings and"
            " modalities with both, or choose another learner."
        )
    if options.uses_networks and not {"pulse", "eda"} & set(chosen.modalities):
        raise StresslabError(
            "Networks read a wristband’s pulse or skin conductance, and there is neither; choose"
            " another learner."
        )


def _classical(chosen: Method, present: tuple[str, ...]) -> tuple[list[Method], list[Method]]:
    """Those to list beside the chosen one, and those for the paper's tables."""
    flags = [False, True] if chosen.relative else [False]
    is_deep = chosen.learner in methods.DEEP_LEARNERS
    plain = replace(chosen, learner=DEFAULT) if is_deep else chosen
    headline = [replace(plain, relative=flag) for flag in flags]
    headline += [
        Method(learner, present, "", flag)
        for flag in flags[::-1]
        for learner in methods.BODY_LEARNERS
    ]
    headline.append(Method("xgboost", present, "genetic"))  # the paper's own choice
    others = [
        method
        for flag in flags
        for learner in methods.BODY_LEARNERS
        for row in (methods.modality_methods, methods.selection_methods)
        for method in row(learner, present, relative=flag)
    ]
    return headline, others


def _as_scored(examples: Examples, modalities: Sequence[str]) -> Examples:
    """With nothing left in the rows, and the baselines, that a model of these could not use."""
    read = [body.GROUP_OF[name].modality in modalities for name in examples.names]
    names = list(compress(examples.names, read))
    values, baselines = (
        np.where(body.suffices(names, table[:, read])[:, np.newaxis], table, np.nan)
        for table in (examples.values, examples.baselines)
    )
    return replace(examples, values=values, baselines=baselines)


def compare_voice(
    examples: Examples, labels: str, options: Options, progress: Progress
) -> Comparison:
    check_enough(examples, "speech", relative=False)
    relative = options.baseline and has_baselines(examples)
    # An embedding has thousands of values, so its principal components stand for it.
    read, selection = ((options.voice_features,), "pca") if options.embedding() else ((), "")
    chosen = Method(options.voice_learner, read, selection, relative)
    flags = [] if options.quick else [True, False] if relative else [False]
    rest = [
        Method(name, read, selection, flag)
        for flag in flags
        for name in (DEFAULT, *methods.VOICE_LEARNERS)
    ]
    headline = list(dict.fromkeys([chosen, *rest]))
    flattered = [] if options.quick else headline
    return compare(
        Comparison(examples, labels, chosen, headline), [], flattered, options.jobs, progress
    )
