"""One training, from its source to its model and report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from processing.features import body, voice
from processing.learning.examples import Examples
from processing.learning.model import STRESS, TrainedModel
from study.errors import StresslabError
from study.folder import Study, is_study
from study.progress import Progress, part_of, unwatched
from workflows.eligibility import eligible_sessions
from workflows.parallel import in_parallel
from workflows.training import labels_file, study_examples
from workflows.training.comparison import (
    Comparison,
    TooLittleError,
)
from workflows.training.fusion import compare_fusions
from workflows.training.options import Options
from workflows.training.parts import compare_body, compare_voice
from workflows.training.phases import Found, Wanted
from workflows.training.target import Target, target_named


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
    parts = training.parts
    voice_names = (
        voice.utterance_names(options.embedding()) if found.voice or annotated.voice else []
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
            parts["body"] = compare_body(
                windows, gathered.labels, options, part_of(progress, 0.35, 0.85)
            )
    for examples, labels in ((turns, gathered.annotations), (utterances, gathered.labels)):
        if (
            len(examples)
            and "voice" not in parts
            and (examples is turns or options.voice_labels != "annotations")
        ):
            with training.trying():
                parts["voice"] = compare_voice(
                    examples, labels, options, part_of(progress, 0.85, 0.95)
                )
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

    source = options.source
    wanted = Wanted(options.baseline_s, options.uses_networks, options.embedding())
    if is_study(source):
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
