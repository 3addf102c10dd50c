"""One training, from its source to its model and report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from processing.features import body, voice
from processing.learning import methods
from processing.learning.examples import Examples
from processing.learning.methods import DEFAULT, Method
from processing.learning.model import STRESS, TrainedModel
from study.errors import StresslabError
from study.folder import Study
from workflows.eligibility import eligible_sessions
from workflows.parallel import in_parallel
from workflows.progress import Progress, part_of, unwatched
from workflows.training import labels_file, study_examples
from workflows.training.comparison import (
    Comparison,
    TooLittleError,
    check_enough,
    compare,
    has_baselines,
    look_inside,
)
from workflows.training.fusion import compare_fusions
from workflows.training.options import MODALITIES, Options
from workflows.training.phases import Found, Wanted
from workflows.training.target import Target, target_named
from workflows.wording import listed


@dataclass
class Training:
    name: str
    options: Options
    simulated: bool = False
    target: Target | None = None  # with none, it is stress
    parts: dict[str, Comparison] = field(default_factory=dict)  # body, voice and fusion
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Too little for one part stops no other."""
        try:
            yield
        except TooLittleError as error:
            self.notes.append(str(error))

    def model(self) -> TrainedModel:
        fitted, predicts = {}, self.target.title if self.target else STRESS
        for part, comparison in self.parts.items():
            channels = {"body": None, "voice": ["audio"], "fusion": []}[part]
            fitted[part] = comparison.estimator(
                channels, simulated=self.simulated, predicts=predicts
            )
        if "voice" in fitted:
            fitted["voice"].embedding = self.options.embedding()
        return TrainedModel.model_validate(fitted)


@dataclass
class _Gathered:
    found: Found
    labels: str
    annotated: Found = field(default_factory=Found)
    annotations: str = ""
    target: Target | None = None


def train(options: Options, progress: Progress = unwatched) -> Training:
    gathered = _gather(options.checked(), part_of(progress, 0, 0.35))
    found, annotated, target = gathered.found, gathered.annotated, gathered.target
    source = options.source.resolve()
    name = source.name if source.is_dir() else source.parent.name
    training = Training(
        name,
        options,
        found.simulated or annotated.simulated,
        target,
        notes=found.notes + annotated.notes,
    )
    parts, voice_names = (
        training.parts,
        voice.utterance_names(options.embedding()) if found.voice or annotated.voice else [],
    )
    windows, utterances, turns = (
        Examples.of(names, rows, balanced=bool(target and target.chosen))
        for names, rows in (
            (body.SUPPORTED, found.body),
            (voice_names, found.voice),
            (voice_names, annotated.voice),
        )
    )
    if options.shuffle is not None:
        windows, utterances, turns = (
            e.shuffled(options.shuffle) for e in (windows, utterances, turns)
        )
    if len(windows) or not (len(utterances) or len(turns)):
        with training.trying():
            parts["body"] = _body(windows, gathered.labels, options, part_of(progress, 0.35, 0.85))
    for examples, labels in ((turns, gathered.annotations), (utterances, gathered.labels)):
        if (
            len(examples)
            and "voice" not in parts
            and (examples is turns or options.voice_labels != "annotations")
        ):
            with training.trying():
                parts["voice"] = _voice(examples, labels, options, part_of(progress, 0.85, 0.95))
    if not parts:
        raise TooLittleError(
            " ".join(training.notes[::-1][:4]) or "There are no annotators’ ratings to learn from."
        )
    for part, comparison in parts.items():
        if options.baseline and not comparison.chosen.relative:
            training.notes.append(
                f"Too few people have a baseline, so the {part} is read without one."
            )
    if len(parts) == 2:
        with training.trying():
            parts["fusion"] = compare_fusions(
                parts["body"],
                parts["voice"],
                utterances,
                options.fusion,
                options.jobs,
                part_of(progress, 0.95, 1),
                by_trial=target is not None,
            )
    return training


def _gather(options: Options, progress: Progress) -> _Gathered:
    def run(tasks: Sequence[Callable[[], Found]], progress: Progress) -> Found:
        found = Found()
        for part in in_parallel(tasks, options.jobs, progress):
            found.extend(part)
        return found

    source, wanted = (
        options.source,
        Wanted(options.baseline_s, options.uses_networks, options.embedding()),
    )
    if (source / "study.json").is_file():
        study, rehearsals = Study(source), options.rehearsals
        eligible = eligible_sessions(study, "training", rehearsals=rehearsals)
        try:
            target = target_named(options.label, eligible.people) if options.label else None
        except StresslabError as error:  # it may be in a session that was left out
            raise StresslabError(" ".join([str(error), *eligible.notes])) from error
        sessions = study_examples.session_tasks(
            eligible.people, target, wanted, rehearsals=rehearsals
        )
        found = run(sessions, part_of(progress, 0, 0.8))
        found.notes += eligible.notes
        if target:
            return _Gathered(found, target.title, target=target)
        imported = ", or imported labels where there are none" * found.has_imported_labels
        gathered = _Gathered(found, f"self-reports of stress{imported}")
        if options.voice_labels != "self-reports":
            turns, gathered.annotations = study_examples.annotation_tasks(
                study, wanted, rehearsals=rehearsals, any_scale=bool(options.voice_labels)
            )
            gathered.annotated = run(turns, part_of(progress, 0.8, 1))
        return gathered
    table = (
        next((p for p in source.iterdir() if p.name.lower() == "labels.csv"), None)
        if source.is_dir()
        else source
    )
    if table is None or not table.is_file():
        raise StresslabError(
            f"{source} is neither a study nor a labels.csv, nor a folder with one."
        )
    rows, labels = labels_file.read_labels(table, options.label_column, options.label_range)
    return _Gathered(run(labels_file.tasks_for(rows, wanted), progress), labels)


def _body(examples: Examples, labels: str, options: Options, progress: Progress) -> Comparison:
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


def _voice(examples: Examples, labels: str, options: Options, progress: Progress) -> Comparison:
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
