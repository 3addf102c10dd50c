"""Examples from a study: its sessions' self-reports, and its annotators' merged ratings."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from processing.speech import RATE_HZ
from processing.voice_scoring import VoiceScorer, measured
from study.annotation.project import Project
from study.annotation.records import Track, Turn
from study.audio import resampled
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Study
from study.live import live_folder
from study.session.reader import Session
from study.signals import Floats
from workflows.annotation.results import results_of
from workflows.training.phases import Found, Phase, examples_in


def session_tasks(study: Study, *, rehearsals: bool) -> list[Callable[[], Found]]:
    return [partial(_from_session, path, rehearsals) for path in study.sessions()]


def annotation_tasks(
    study: Study, *, rehearsals: bool, any_scale: bool
) -> tuple[list[Callable[[], Found]], str]:
    """One for each recording with rated turns; and what was rated. A model is shown as stress."""
    if not (study.folder / PROJECT_FILE).exists():
        return [], ""
    results, by_track = results_of(Project(study.folder)), defaultdict(list)
    if not (any_scale or re.search("(?i)stress|arousal", results.scale.name)):
        return [], ""
    for result in results.turns:
        track, scale = result.track, results.scale
        if result.merged and track.channels and (rehearsals or not track.simulated):
            by_track[track].append((result.turn, (result.merged.score - scale.low) / scale.width))
    tasks: list[Callable[[], Found]] = [
        partial(_from_turns, study, *entry) for entry in by_track.items()
    ]
    return tasks, f"annotators’ ratings of {results.scale.name}"


def _from_session(path: Path, rehearsals: bool) -> Found:
    if live_folder(path).exists():
        return Found(notes=[f"{path.name} is not finished, and was left out."])
    try:
        with Session(path) as session:
            if (session.header.rehearsal or "simulated" in session.origins()) and not rehearsals:
                return Found(notes=["Rehearsals and simulated sessions were left out."])
            person = path.stem if session.header.rehearsal else session.header.participant
            # A baseline is not judged, and exercise gets no score.
            phases = [
                Phase(person, step.name, step.stress / 100, step.stretches(session.end_s()))
                for step in session.steps()
                if step.stress is not None and not step.baseline and step.condition != "exercise"
            ]
            found = examples_in(session.as_live(), phases, None)
            found.simulated |= session.header.rehearsal
            return found
    except StresslabError as error:
        return Found(notes=[f"{error} It was left out."])


def _from_turns(study: Study, track: Track, turns: Sequence[tuple[Turn, float]]) -> Found:
    files, found = Project(study.folder).files_of(track.id), Found(simulated=track.simulated)
    try:
        baseline = _speaking_baseline(study, track)
        for turn, label in turns:
            clip = files.clip(turn.channel, turn.start_s, min(turn.end_s, turn.start_s + 120))
            values = measured(
                np.concatenate(list(resampled([clip.samples], clip.rate_hz, RATE_HZ)))
            )[0]
            phase = Phase(_person(track, turn), track.step, label, [(turn.start_s, turn.end_s)])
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


def _speaking_baseline(study: Study, track: Track) -> Floats | None:
    """Its own turns get none, like any utterance before the baseline has ended."""
    for path in (path for path in study.sessions() if path.name == track.session):
        with Session(path) as session:
            return VoiceScorer(session).baseline_at(track.session_start_s, session.end_s() + 2)
    return None
