"""Tables of features for other programs. A new set is a function and a line in `SETS`."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from processing.baselines import WINDOW_S
from processing.features import body, spectral, voice
from processing.features.embeddings import EMBEDDERS, embedded, embedding_names, installed
from processing.features.seconds import prepared
from processing.speech import RATE_HZ
from study.audio import audio_in, audio_rate_hz, gapless, resampled
from study.documents import cannot_write
from study.errors import StresslabError
from study.formats import open_recording
from study.recording import Recording
from study.signals import Floats, Samples
from study.text import as_text
from workflows.describe import cautions


class Measured(NamedTuple):
    end_s: float
    values: Floats
    facts: tuple[str | int | None, ...] = ()  # those that its set names


Rows = Iterator[Measured]
_OF_A_SECOND = "step", "attempt", "speech"


def _body_rows(names: Sequence[str], signals: str, recording: Recording) -> Rows:
    if not any(recording.streams().keys() & set(body.GROUP_OF[name].channels) for name in names):
        others = "paper for a vest, wrist for a wristband, or egemaps for a voice"
        raise StresslabError(f"{recording.path} has no {signals}; use --set {others}.")
    if recording.end_s() < WINDOW_S - 0.01:
        raise StresslabError(f"{recording.path} is shorter than one window of {WINDOW_S:g} s.")
    for end_s in np.arange(WINDOW_S, recording.end_s() + 0.01, body.STEP_S).tolist():
        yield Measured(end_s, body.Window(recording, end_s - WINDOW_S, end_s).values(names))


def _with_sound(recording: Recording) -> Path:
    if "audio" not in recording.streams():
        raise StresslabError(f"{recording.path} has no audio; give a sound file or a session.")
    return recording.path


def _turns(recording: Recording) -> Iterator[tuple[float, Samples]]:
    """Each one's start, and its sound."""
    from workflows.annotation.cutting import find_turns  # a body's features need none of this

    for start_s, end_s, _ in find_turns(_with_sound(recording)):
        blocks = resampled(
            gapless(recording, start_s, end_s, 30), audio_rate_hz(recording), RATE_HZ
        )
        yield start_s, np.concatenate(list(blocks))


def _functional_rows(recording: Recording) -> Rows:
    for start_s, samples in _turns(recording):
        yield Measured(start_s + len(samples) / RATE_HZ, voice.functionals(samples))


def _descriptor_rows(recording: Recording) -> Rows:
    for start_s, samples in _turns(recording):
        for index, row in enumerate(voice.descriptors(samples)):
            yield Measured(start_s + (index + 2) * voice.DESCRIPTOR_STEP_S, row)


def _second_rows(measure: Callable[[Samples], Iterable[Floats]], recording: Recording) -> Rows:
    for audio, start_s, samples, is_speech in prepared(audio_in(_with_sound(recording))):
        step = (audio.step.name, audio.step.attempt) if audio.step else (None, None)
        for index, values in enumerate(measure(samples)):
            yield Measured(start_s + index + 1, values, (*step, int(is_speech[index])))


@dataclass(frozen=True)
class FeatureSet:
    names: Callable[[], Sequence[str]]
    rows: Callable[[Recording], Rows]
    facts: tuple[str, ...] = ()


def _of_the_body(names: Sequence[str], signals: str) -> FeatureSet:
    return FeatureSet(lambda: names, partial(_body_rows, names, signals))


def _smile_by_second(family: str) -> FeatureSet:
    rows = partial(_second_rows, partial(map, partial(voice.functionals, family=family)))
    return FeatureSet(partial(voice.functional_names, family), rows, _OF_A_SECOND)


def _embedded_by_second(network: str) -> FeatureSet:
    def rows(recording: Recording) -> Rows:
        return _second_rows(partial(embedded, installed(network)), recording)

    return FeatureSet(partial(embedding_names, network), rows, _OF_A_SECOND)


SETS = {
    "paper": _of_the_body(body.VEST_NAMES, "ECG, breathing or motion"),
    "wrist": _of_the_body(body.WRIST_NAMES, "pulse, skin conductance, temperature or motion"),
    "body": _of_the_body(list(body.GROUP_OF), "signal of the body"),
    "egemaps": FeatureSet(voice.functional_names, _functional_rows),
    "lld": FeatureSet(voice.descriptor_names, _descriptor_rows),
    "wemac-spectral": FeatureSet(
        lambda: spectral.NAMES, partial(_second_rows, spectral.spectral_features), _OF_A_SECOND
    ),
    "wemac-egemaps": _smile_by_second(voice.EGEMAPS),
    "wemac-compare": _smile_by_second(voice.COMPARE),
    **{f"wemac-{network}": _embedded_by_second(network) for network in EMBEDDERS},
}


def feature_set(name: str) -> FeatureSet:
    if name.lower() not in SETS:
        raise StresslabError(f"There is no feature set called {name}; use {', '.join(SETS)}.")
    return SETS[name.lower()]


def write_features(path: Path, set_name: str, table: Path) -> list[str] | StresslabError:
    """Gives the cautions. An error is returned, so that it stops no other file's process."""
    try:
        with open_recording(path) as recording, table.open("w", -1, "utf-8", newline="") as file:
            for end_s, values, facts in feature_set(set_name).rows(recording):
                words = (as_text(fact) if isinstance(fact, str) else fact for fact in facts)
                csv.writer(file).writerow([round(end_s, 3), *words, *map(_cell, values.tolist())])
            return cautions(recording)
    except StresslabError as error:
        return error
    except OSError as error:
        return cannot_write(table.parent, error)


def _cell(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.7g}"
