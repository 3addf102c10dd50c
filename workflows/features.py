"""Tables of features for other programs. A new set is a function and a line in `SETS`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from processing.baselines import WINDOW_S
from processing.features import body, voice
from processing.speech import RATE_HZ
from study.audio import audio_rate_hz, gapless, resampled
from study.errors import StresslabError
from study.formats import open_recording
from study.recording import Recording
from study.signals import Floats, Samples
from workflows.describe import cautions

Rows = Iterator[tuple[float, Floats]]  # each with the time at which its stretch ends


def _body_rows(recording: Recording) -> Rows:
    if not body.names_for(recording.streams()):
        raise StresslabError(
            f"{recording.path} has no ECG, breathing or motion; for a voice, use --set egemaps."
        )
    if recording.end_s() < WINDOW_S - 0.01:
        raise StresslabError(f"{recording.path} is shorter than one window of {WINDOW_S:g} s.")
    for end_s in np.arange(WINDOW_S, recording.end_s() + 0.01, body.STEP_S).tolist():
        yield end_s, body.Window(recording, end_s - WINDOW_S, end_s).values(body.NAMES)


def _turns(recording: Recording) -> Iterator[tuple[float, Samples]]:
    """Each one's start, and its sound."""
    from workflows.annotation.cutting import find_turns  # a body's features need none of this

    if "audio" not in recording.streams():
        raise StresslabError(f"{recording.path} has no audio; give a sound file or a session.")
    for start_s, end_s, _ in find_turns(recording.path):
        blocks = resampled(
            gapless(recording, start_s, end_s, 30), audio_rate_hz(recording), RATE_HZ
        )
        yield start_s, np.concatenate(list(blocks))


def _functional_rows(recording: Recording) -> Rows:
    for start_s, samples in _turns(recording):
        yield start_s + len(samples) / RATE_HZ, voice.functionals(samples)


def _descriptor_rows(recording: Recording) -> Rows:
    for start_s, samples in _turns(recording):
        for index, row in enumerate(voice.descriptors(samples)):
            yield start_s + (index + 2) * voice.DESCRIPTOR_STEP_S, row


@dataclass(frozen=True)
class FeatureSet:
    names: Callable[[], Sequence[str]]
    rows: Callable[[Recording], Rows]


SETS = {
    "paper": FeatureSet(lambda: body.NAMES, _body_rows),
    "egemaps": FeatureSet(voice.functional_names, _functional_rows),
    "lld": FeatureSet(voice.descriptor_names, _descriptor_rows),
}


def feature_set(name: str) -> FeatureSet:
    if name.lower() not in SETS:
        raise StresslabError(f"There is no feature set called {name}; use {', '.join(SETS)}.")
    return SETS[name.lower()]


def feature_cells(
    path: Path, set_name: str
) -> tuple[list[Sequence[object]], list[str]] | StresslabError:
    """The rows and the cautions. An error is returned, so that it stops no other file's process."""
    try:
        with open_recording(path) as recording:
            rows = feature_set(set_name).rows(recording)
            return [
                [round(time_s, 3), *map(_cell, row.tolist())] for time_s, row in rows
            ], cautions(recording)
    except StresslabError as error:
        return error


def _cell(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.7g}"
