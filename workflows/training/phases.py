"""The examples in one recording, given its labelled phases."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from processing.baselines import SHORTEST_BASELINE_S, WINDOW_S, Rest
from processing.body_scoring import BodyScorer, mean_features
from processing.features import body, waves
from processing.features.embeddings import Weights
from processing.fusing import FRESH_S
from processing.learning.examples import Example
from processing.reasons import Reason, VoiceUnavailableError
from processing.voice_scoring import Spoken, VoiceScorer
from study.recording import Recording
from study.signals import Floats, Span
from workflows.describe import unusable_signals

_SLACK_S = 0.05  # a step of a minute is logged as a hair less
# Ranges, spreads and spectra depend on a window's length, so a short one has only these.
_OF_ANY_LENGTH = re.compile("_(mean|median|rmssd|sdsd|cvsd|sd1_ms|pnn|rate|tonic|climb|responses)")
_RESTING_COLUMNS = list(map(body.SUPPORTED.index, waves.RESTING))


@dataclass(frozen=True)
class Wanted:
    """How examples are made."""

    baseline_s: float = WINDOW_S  # how much of a table's first rest is the baseline, at most
    waves: bool = False  # the signals themselves too, for a network
    embedding: Weights | None = None  # of the voice, in place of eGeMAPS


@dataclass(frozen=True)
class Phase:
    person: str
    task: str
    label: float  # from 0 to 1
    stretches: Sequence[Span]
    trial: str = ""  # the same for the phases that share one answer

    def example(self, path: Path, end_s: float, values: Floats, resting: Floats | None) -> Example:
        occasion = f"{path} {self.person} {self.trial or self.stretches[0][0]}"
        resting = np.full(len(values), np.nan) if resting is None else resting
        return Example(
            self.person, self.task, occasion, self.label, values, resting, str(path), end_s
        )


@dataclass
class Found:
    body: list[Example] = field(default_factory=list)  # with the features in body.SUPPORTED
    voice: list[Example] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    simulated: bool = False
    has_imported_labels: bool = False

    def extend(self, other: Found) -> None:
        self.body += other.body
        self.voice += other.voice
        self.notes += [note for note in other.notes if note not in self.notes]
        self.simulated |= other.simulated
        self.has_imported_labels |= other.has_imported_labels


Resting = tuple[Floats, Floats | None]  # the body's features, and the voice's


def resting_in(recording: Recording, baseline: Span, wanted: Wanted) -> Resting:
    names, voice = body.names_for(recording.streams()), None
    with suppress(VoiceUnavailableError):  # `examples_in` says so
        voice = VoiceScorer(recording, baseline, wanted.embedding).baseline_at(
            baseline[1], baseline[1] + 2
        )
    bodily = mean_features(recording, Rest((baseline,)), names) if names else None
    return _in_place(bodily, names), voice


def examples_in(
    recording: Recording, phases: Sequence[Phase], resting: Resting | None, wanted: Wanted
) -> Found:
    """By the scorers themselves, so that a model learns from just what it will be given.

    With no `resting`, the baselines are the session's own.
    """
    found = Found(
        notes=[*recording.warnings(), *unusable_signals(recording)],
        simulated="simulated" in recording.origins(),
    )
    names = body.names_for(recording.streams())
    bodily = BodyScorer(recording)
    vocal = VoiceScorer(recording, None, wanted.embedding)
    for phase in phases:
        example = partial(phase.example, recording.path)
        for end_s, length_s in _windows(phase) if names else ():
            scorer, read = bodily, names
            if length_s < WINDOW_S:
                scorer = BodyScorer(recording, window_s=length_s)
                read = list(filter(_OF_ANY_LENGTH.search, names))
            if (values := scorer.features_at(end_s, read)) is not Reason.MOVING:
                own = (
                    resting[0] if resting else _in_place(scorer.resting_features(end_s, read), read)
                )
                made = example(end_s, _in_place(values, read), own)
                if wanted.waves:
                    made = replace(made, waves=scorer.waves_at(end_s, own[_RESTING_COLUMNS]))
                found.body.append(made)
        try:
            for spoken in _spoken_in(phase, vocal):
                usual = resting[1] if resting else vocal.baseline_at(spoken.end_s, spoken.known_s)
                if spoken.values is not None:
                    found.voice.append(example(spoken.end_s, spoken.values, usual))
        except VoiceUnavailableError as error:
            found.extend(Found(notes=[str(error)]))
    if not (found.body or found.voice):
        found.notes = [*found.notes, f"{recording.path.name} has no labelled minute or speech."]
    return found


def _spoken_in(phase: Phase, vocal: VoiceScorer) -> Iterator[Spoken]:
    """The last whole utterance of every ten seconds: they all share the step's one label."""
    for start_s, end_s in phase.stretches:
        heard = (s for s in vocal.spoken(start_s, end_s + 1) if start_s <= s.middle_s < end_s)
        by_part: dict[float, list[Spoken]] = defaultdict(list)
        for spoken in heard:
            by_part[(spoken.end_s - start_s) // FRESH_S].insert(0, spoken)
        for latest_first in by_part.values():
            yield from itertools.islice((s for s in latest_first if s.values is not None), 1)


def _windows(phase: Phase) -> Iterator[tuple[float, float]]:
    """Each one's end and length. None straddles two steps, or a pause.

    A model of stress is given whole minutes live, so it learns from no other. One of answers is
    not, and a clip may be short or have its point at the end, so there the windows cover it all.
    """
    for start_s, end_s in phase.stretches:
        spare_s = end_s - start_s - WINDOW_S
        if not phase.trial:
            ends_s = np.arange(start_s + WINDOW_S, end_s + _SLACK_S, body.STEP_S)
            yield from ((time_s, WINDOW_S) for time_s in ends_s.tolist())
        elif spare_s > -_SLACK_S:
            count = 1 + math.ceil(max(0, spare_s - 1) / body.STEP_S)
            ends_s = np.linspace(start_s + WINDOW_S, end_s, count)
            yield from ((time_s, WINDOW_S) for time_s in ends_s.tolist())
        elif end_s - start_s > SHORTEST_BASELINE_S - _SLACK_S:
            yield end_s, end_s - start_s


def _in_place(values: Floats | Reason | None, names: Sequence[str]) -> Floats:
    row = np.full(len(body.SUPPORTED), np.nan)
    if isinstance(values, np.ndarray):
        row[np.isin(body.SUPPORTED, names)] = values
    return row
