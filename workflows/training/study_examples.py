"""Examples from a study: its sessions' self-reports, and its annotators' merged ratings."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from processing.baselines import unguided_baseline
from processing.speech import RATE_HZ
from processing.voice_scoring import VoiceScorer, measured
from study.annotation.project import Project
from study.annotation.records import Track, Turn
from study.answers import answers_of, standing
from study.audio import resampled
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Study
from study.participant import Participant
from study.recording import Recording
from study.session.corrected import CorrectedSession
from study.signals import Floats
from workflows.annotation.results import results_of
from workflows.annotation.usable import usable_for
from workflows.training.phases import Found, Phase, Wanted, examples_in
from workflows.training.target import Target


def session_tasks(
    people: Mapping[Path, Participant], target: Target | None, wanted: Wanted, *, rehearsals: bool
) -> list[Callable[[], Found]]:
    """With no target, the label is stress."""
    return [
        partial(_from_session, path, p.code, target, wanted, rehearsals)
        for path, p in people.items()
    ]


def annotation_tasks(
    study: Study, wanted: Wanted, *, rehearsals: bool, any_scale: bool
) -> tuple[list[Callable[[], Found]], str]:
    """One for each recording with rated turns; and what was rated. A model is shown as stress."""
    if not (study.folder / PROJECT_FILE).exists():
        return [], ""
    project, by_track = Project(study.folder), defaultdict(list)
    results = results_of(project)
    if not (any_scale or re.search("(?i)stress|arousal", results.scale.name)):
        return [], ""
    for result in usable_for(project, results, "training"):
        track, scale = result.track, results.scale
        if result.merged and track.channels and (rehearsals or not track.simulated):
            by_track[track].append((result.turn, (result.merged.score - scale.low) / scale.width))
    tasks: list[Callable[[], Found]] = [
        partial(_from_turns, study, *entry, wanted) for entry in by_track.items()
    ]
    return tasks, f"annotators’ ratings of {results.scale.name}"


def _from_session(
    path: Path, person: str, target: Target | None, wanted: Wanted, rehearsals: bool
) -> Found:
    try:
        with CorrectedSession(path) as session:
            if "simulated" in session.origins() and not rehearsals:
                return Found(notes=["Simulated sessions were left out."])
            phases = _trials(session, person, target) if target else _phases(session, person)
            found = examples_in(session.as_live(), list(phases), None, wanted)
            found.simulated |= session.header.rehearsal
            found.has_imported_labels = any(
                step.stress is None and step.label is not None for step in session.steps()
            )
            return found
    except StresslabError as error:
        return Found(notes=[f"{error} It was left out."])


def _phases(session: Recording, person: str) -> Iterator[Phase]:
    """A baseline is not judged, and exercise gets no score."""
    for step in session.steps():
        label = step.label if step.stress is None else step.stress / 100
        stretches = step.stretches(session.end_s())
        if step.baseline:  # of an imported rest, only the first minute is one
            until_s = math.inf if session.guided else unguided_baseline(session)[1]
            stretches = [(max(a, until_s), b) for a, b in stretches if b > until_s]
        if label is not None and stretches and step.condition != "exercise":
            yield Phase(person, step.name, label, stretches)


def _trials(session: CorrectedSession, person: str, target: Target) -> Iterator[Phase]:
    """The steps that one answer describes are one trial, and its task is the step that asked."""
    steps = session.steps()
    completed = {step.name for step in steps if step.outcome == "completed"}
    for (number, _), answer in standing(answers_of(session)).items():
        step, label = steps[number - 1], target.label_of(answer)
        if step.outcome != "completed" and step.name in completed:
            continue  # it was broken off, and done again
        if label is not None and not step.baseline and step.condition != "exercise":
            stretches = step.stretches(session.end_s())
            yield Phase(person, answer.step, label, stretches, f"trial {answer.step_number}")


def _from_turns(
    study: Study, track: Track, turns: Sequence[tuple[Turn, float]], wanted: Wanted
) -> Found:
    project, found = Project(study.folder), Found(simulated=track.simulated)
    files, speakers = project.files_of(track.id), project.speakers_of([turn for turn, _ in turns])
    try:
        baseline = _speaking_baseline(study, track, wanted)
        for (turn, label), speaker in zip(turns, speakers, strict=True):
            clip = files.clip(turn.channel, turn.start_s, min(turn.end_s, turn.start_s + 120))
            samples = np.concatenate(list(resampled([clip.samples], clip.rate_hz, RATE_HZ)))
            values = measured(samples, wanted.embedding)[0]
            person = speaker.code if speaker else _person(track, turn)
            phase = Phase(person, track.step, label, [(turn.start_s, turn.end_s)])
            if values is not None:
                found.voice.append(phase.example(Path(track.name), turn.end_s, values, baseline))
    except StresslabError as error:
        found.notes.append(str(error))
    return found


def _person(track: Track, turn: Turn) -> str:
    """The same name is the same person. With none, a recording's or a channel's speaker is one."""
    if track.participant:  # whatever its turns are called, it is held out with its session
        return track.participant
    if turn.speaker and not re.fullmatch(r"Channel \d", turn.speaker):
        return turn.speaker.casefold()
    return f"{track.name} {turn.speaker}".strip()


def _speaking_baseline(study: Study, track: Track, wanted: Wanted) -> Floats | None:
    """Its own turns get none, like any utterance before the baseline has ended."""
    for path in (path for path in study.sessions() if path.name == track.session):
        with CorrectedSession(path) as session:
            scorer = VoiceScorer(session, None, wanted.embedding)
            return scorer.baseline_at(track.session_start_s, session.end_s() + 2)
    return None
