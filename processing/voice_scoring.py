"""Scoring each utterance against the speaker's own baseline."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from processing.baselines import WINDOW_S, rests_before
from processing.features import voice
from processing.features.embeddings import Weights
from processing.learning.model import Estimator
from processing.reasons import Reason
from processing.speech import RATE_HZ
from processing.utterances import Listener, Utterance
from study.recording import Recording
from study.scores import Score
from study.signals import Floats, Samples, Span

_SHORTEST_SPEECH_S = 0.7
_POOLED_WITHIN_S = 8.0  # single words, as in the Stroop, are taken together
_LEAST_VOICED_S, _LEAST_BASELINE_VOICED_S = 0.15, 1.0
_PIECE_S = 300.0  # audio with no steps is heard in pieces, so that no score needs all of its past


@dataclass
class Spoken:
    start_s: float
    end_s: float
    known_s: float
    _samples: Samples
    _weights: Weights | None
    _measures: tuple[Floats | None, float] | None = None

    def measures(self) -> tuple[Floats | None, float]:
        """Made when first asked for, since they cost ten times as much as finding the utterance."""
        if self._measures is None:
            self._measures = measured(self._samples, self._weights)
            self._samples = np.empty(0, np.float32)
        return self._measures

    @property
    def is_measured(self) -> bool:
        return self._measures is not None

    @property
    def values(self) -> Floats | None:
        """None if there was too little speech."""
        return self.measures()[0]

    @property
    def middle_s(self) -> float:
        """What says which step or baseline it belongs to, since its padding may lie outside."""
        return (self.start_s + self.end_s) / 2


def measured(samples: Samples, weights: Weights | None = None) -> tuple[Floats | None, float]:
    """An utterance's features, if it has enough voice for them, and how much voice it has."""
    if (length_s := len(samples) / RATE_HZ) < _SHORTEST_SPEECH_S:
        return None, 0.0
    values = voice.levelled_functionals(samples)
    if (voiced_s := voice.voiced_s(values, length_s)) < _LEAST_VOICED_S:
        return None, 0.0
    return voice.levelled_embedding(samples, weights) if weights else values, voiced_s


def baseline_of(utterances: list[tuple[Floats | None, float]]) -> Floats | None:
    """The median, so that one cough or one error of an octave does not move it."""
    if sum(voiced_s for _, voiced_s in utterances) < _LEAST_BASELINE_VOICED_S:
        return None
    return np.median([values for values, _ in utterances if values is not None], axis=0)


class _Stretch:
    """What has been heard of one step."""

    def __init__(self, recording: Recording, start_s: float, weights: Weights | None) -> None:
        self.listener, self._weights = Listener(recording, start_s), weights
        self.spoken: list[Spoken] = []
        self._short: deque[Utterance] = deque()

    def hear(self, until_s: float, end_s: float) -> None:
        for utterance in self.listener.hear(until_s, end_s):
            if len(utterance.samples) >= _SHORTEST_SPEECH_S * RATE_HZ:
                self._short.clear()
            self._short.append(utterance)
            while self._short[0].end_s < utterance.start_s - _POOLED_WITHIN_S:
                self._short.popleft()
            samples = np.concatenate([part.samples for part in self._short])
            self.spoken.append(Spoken(*utterance[:3], samples, self._weights))
            if len(samples) >= _SHORTEST_SPEECH_S * RATE_HZ:
                self._short.clear()


class VoiceScorer:
    """Its methods raise VoiceUnavailableError if there is speech and its analysis cannot run."""

    def __init__(
        self, recording: Recording, baseline: Span | None = None, weights: Weights | None = None
    ) -> None:
        self._recording, self._stated, self._weights = recording, baseline, weights
        self._stretches: dict[float, _Stretch] = {}

    def forget_after(self, time_s: float) -> None:
        """Call this when audio or steps from `time_s` on have arrived since they were last read."""
        self._stretches = {
            t: s for t, s in self._stretches.items() if s.listener.heard_until_s <= time_s
        }

    def score(self, spoken: Spoken, model: Estimator) -> Score:
        """One that comes before any baseline is not measured, so that no score waits for it."""
        baseline = self.baseline_at(spoken.middle_s, spoken.known_s) if model.relative else 0.0
        if baseline is None:
            if not rests_before(self._recording, spoken.middle_s, "speaking", self._stated):
                return Score(spoken.end_s, reason=Reason.NO_BASELINE)
            spoken.measures()  # which lets go of its sound
            return Score(spoken.end_s, reason=Reason.POOR_VOICE_BASELINE)
        if spoken.values is None:
            return Score(spoken.end_s, reason=Reason.LITTLE_SPEECH)
        values = spoken.values - baseline
        stress, low, high = model.score(values[voice.places_of(model.features, self._weights)])
        return Score(spoken.end_s, stress, low, high, modalities={"voice": stress})

    def baseline_at(self, time_s: float, known_s: float) -> Floats | None:
        for rest in rests_before(self._recording, time_s, "speaking", self._stated):
            start_s = rest.stretches[0][0]
            around = self._heard(start_s, rest.end_s, min(known_s, rest.end_s + 20))
            inside = [s for s in around if start_s <= s.middle_s < rest.end_s]
            if (baseline := baseline_of([s.measures() for s in inside])) is not None:
                return baseline
        if (borrowed := self._recording.borrowed_baseline()) and borrowed.voice:
            names = voice.utterance_names(self._weights)
            if borrowed.voice.keys() & names:
                return np.array([borrowed.voice.get(name, np.nan) for name in names])
        return None

    def spoken(self, since_s: float, until_s: float) -> list[Spoken]:
        """The utterances that end after `since_s`, and are known by `until_s` to have ended."""
        return [s for s in self._heard(since_s, until_s, until_s) if s.end_s > since_s]

    def measure_next(self, since_s: float, until_s: float) -> bool:
        """Ahead of the score that will need it. False if no utterance is left to measure."""
        for spoken in self.spoken(since_s, until_s):
            if not spoken.is_measured:
                spoken.measures()
                return True
        return False

    def _heard(self, from_s: float, to_s: float, until_s: float) -> Iterator[Spoken]:
        """All that is known by `until_s` of the stretches that touch this time."""
        for start_s, end_s in self._spans(from_s, to_s):
            if start_s not in self._stretches:
                self._stretches[start_s] = _Stretch(self._recording, start_s, self._weights)
            self._stretches[start_s].hear(until_s, end_s)
            yield from (s for s in self._stretches[start_s].spoken if s.known_s <= until_s)

    def _spans(self, from_s: float, to_s: float) -> list[Span]:
        """Where it is the participant who speaks."""
        if "audio" not in self._recording.streams():
            return []
        if not self._recording.has_open_microphone():
            steps = (step for step in self._recording.steps() if step.spoken)
            spans = sorted((step.start_s, step.end_s or math.inf) for step in steps)
        else:
            pieces = range(int(max(0, from_s) // _PIECE_S), int(to_s // _PIECE_S) + 2)
            # No utterance may run on from the baseline into what is compared with it.
            edges_s = {*(piece * _PIECE_S for piece in pieces), *(self._stated or (0.0, WINDOW_S))}
            spans = list(itertools.pairwise(sorted(edges_s)))
        return [(start_s, end_s) for start_s, end_s in spans if start_s < to_s and end_s > from_s]
