"""Scoring a recording. Live, replayed and offline scores all come from `Scorer.score_at`."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from processing.heart import HEART_CHANNELS, HeartWindow, measure_heart
from processing.heart_features import FEATURES, changes_from_baseline
from processing.heart_model import HeartModel
from processing.intervals import Intervals
from processing.movement import is_active
from processing.reasons import Reason
from study.errors import StresslabError
from study.recording import Recording
from study.scores import SCORE_INTERVAL_S, Score
from study.signals import Span

WINDOW_S = 60.0
SHORTEST_BASELINE_S = 20.0
SCORED_CHANNELS = (*HEART_CHANNELS, "acc")

# After exercise there is no score until the window is clear of it and half a minute more. From
# then on, scores return when the heart rate is back near baseline, or after five minutes.
_SHORTEST_SETTLING_S = WINDOW_S + 30
_LONGEST_SETTLING_S = 300.0
_SETTLED_WITHIN = 1.05
# A heart that varied at rest never turns this even: the sensor is repeating itself.
_STUCK_MS = 0.7


def score_times(after_s: float, until_s: float) -> list[float]:
    """The moments that get a score, later than `after_s` and no later than `until_s`."""
    first = math.floor(after_s / SCORE_INTERVAL_S)
    last = math.floor(until_s / SCORE_INTERVAL_S + 1e-6)  # a length may be rounded a hair short
    return [k * SCORE_INTERVAL_S for k in range(max(first, 0) + 1, last + 1)]


def measure_baseline(recording: Recording, stretches: list[Span]) -> Intervals | None:
    """The trusted intervals of a rest, judged a minute at a time; None if there are too few."""
    parts = []
    for start_s, end_s in stretches:
        edges_s = np.linspace(start_s, end_s, max(1, round((end_s - start_s) / WINDOW_S)) + 1)
        for first_s, last_s in pairwise(edges_s):
            window = measure_heart(recording, first_s, last_s)
            if not window.problem and not _shaken(recording, first_s, last_s):
                parts.append(window.intervals)
    intervals = Intervals.joined(parts)
    return intervals if intervals.covered_s() >= 0.75 * SHORTEST_BASELINE_S else None


@dataclass(frozen=True)
class _Rest:
    """A stretch of rest, less its pauses."""

    stretches: tuple[Span, ...]

    @property
    def end_s(self) -> float:
        return self.stretches[-1][1]


class Scorer:
    """A score depends only on what the recording holds before its time; the rest is a cache."""

    def __init__(
        self, recording: Recording, model: HeartModel, baseline: Span | None = None
    ) -> None:
        if unknown := set(model.weights.features) - set(FEATURES):
            raise StresslabError(
                f"The model reads {', '.join(sorted(unknown))}, which this Stresslab does not"
                " compute; update, or choose another model."
            )
        self._recording = recording
        self._weights = model.weights
        self._fixed_baseline = baseline or (None if recording.guided else (0.0, WINDOW_S))
        self._windows: dict[float, HeartWindow] = {}
        self._shaken: dict[float, bool] = {}
        self._baselines: dict[_Rest, Intervals | None] = {}

    def forget_after(self, time_s: float) -> None:
        """Call this when samples from `time_s` on have arrived since they were last read."""
        self._windows = {t: window for t, window in self._windows.items() if t <= time_s}
        self._shaken = {t: shaken for t, shaken in self._shaken.items() if t <= time_s}
        self._baselines = {r: b for r, b in self._baselines.items() if r.end_s <= time_s}

    def score_at(self, time_s: float) -> Score:
        self._drop_cache_before(time_s - _LONGEST_SETTLING_S - WINDOW_S)
        baseline = self.baseline_at(time_s)
        if self._moving(time_s, baseline):
            return Score(time_s, reason=Reason.MOVING)
        window = self._window(time_s)
        if self._warming_up(time_s):
            return Score(time_s, reason=Reason.WARMING_UP)
        if window.problem:
            return Score(time_s, reason=window.problem)
        if baseline is None:
            tried = any(rest.end_s <= time_s for rest in self._rests())
            return Score(time_s, reason=Reason.POOR_BASELINE if tried else Reason.NO_BASELINE)
        if window.intervals.rmssd_ms() < _STUCK_MS < baseline.rmssd_ms() / 5:
            return Score(time_s, reason=Reason.FLAT)
        changes = changes_from_baseline(self._weights.features, window.intervals, baseline)
        stress, low, high = self._weights.predict(changes)
        return Score(time_s, stress, low, high, modalities={"heart": stress})

    def baseline_at(self, time_s: float) -> Intervals | None:
        """The latest usable baseline that has ended by this time."""
        ended = [rest for rest in self._rests() if rest.end_s <= time_s]
        return next(filter(None, map(self._baseline, reversed(ended))), None)

    def _rests(self) -> list[_Rest]:
        if self._fixed_baseline:
            return [_Rest((self._fixed_baseline,))]
        rests = []
        for step in self._recording.steps():
            # One that was ended early serves; one that was broken off to start over does not.
            if step.baseline == "silent" and step.outcome in ("completed", "skipped"):
                rests.append(_Rest(tuple(step.stretches(math.inf))))
        return rests

    def _baseline(self, rest: _Rest) -> Intervals | None:
        if rest not in self._baselines:
            self._baselines[rest] = measure_baseline(self._recording, list(rest.stretches))
        return self._baselines[rest]

    def _window(self, time_s: float) -> HeartWindow:
        if time_s not in self._windows:
            self._windows[time_s] = measure_heart(self._recording, time_s - WINDOW_S, time_s)
        return self._windows[time_s]

    def _warming_up(self, time_s: float) -> bool:
        names = [name for name in HEART_CHANNELS if name in self._recording.streams()]
        first_s = min((self._recording.extent(name)[0] for name in names), default=math.inf)
        return time_s < WINDOW_S or 0 < time_s - first_s < WINDOW_S - 10

    def _moving(self, time_s: float, baseline: Intervals | None) -> bool:
        since_s = time_s - _LONGEST_SETTLING_S
        ends_s = [
            min(step.end_s or time_s, time_s)
            for step in self._recording.steps()
            if step.condition == "exercise" and step.start_s < time_s
        ]
        # Two shaken blocks in a row: standing up or reaching for something is shorter.
        ends_s += [
            t
            for t in score_times(since_s, time_s)
            if self._block_shaken(t) and self._block_shaken(t - SCORE_INTERVAL_S)
        ]
        if (ended_s := max(ends_s, default=-math.inf)) <= since_s:
            return False
        if time_s < ended_s + _SHORTEST_SETTLING_S:
            return True
        if baseline is None:
            return False
        settled_bpm = _SETTLED_WITHIN * baseline.heart_rate_bpm()
        windows = map(self._window, score_times(ended_s + _SHORTEST_SETTLING_S - 1e-3, time_s))
        return all(w.problem or w.intervals.heart_rate_bpm() > settled_bpm for w in windows)

    def _block_shaken(self, end_s: float) -> bool:
        if end_s not in self._shaken:
            self._shaken[end_s] = _shaken(self._recording, end_s - SCORE_INTERVAL_S, end_s)
        return self._shaken[end_s]

    def _drop_cache_before(self, time_s: float) -> None:
        self._windows = {t: window for t, window in self._windows.items() if t >= time_s}
        self._shaken = {t: shaken for t, shaken in self._shaken.items() if t >= time_s}


def _shaken(recording: Recording, start_s: float, end_s: float) -> bool:
    return "acc" in recording.streams() and is_active(recording.read("acc", start_s, end_s))
