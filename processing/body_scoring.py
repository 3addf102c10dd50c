"""Scoring the minute of the body's signals that ends at a given time."""

import math
from collections.abc import Sequence

import numpy as np

from processing.baselines import SHORTEST_BASELINE_S, WINDOW_S, Rest, rests_before
from processing.features.body import GROUP_OF, Window, modalities_of, of_the_heart, suffices
from processing.features.waves import RESTING, waves_of
from processing.heart import measure_heart
from processing.heart_features import FEATURES, changes_from_baseline
from processing.heart_model import HeartModel
from processing.intervals import Intervals
from processing.learning.model import Estimator
from processing.movement import is_active, is_limb_exercising, is_on_a_limb
from processing.panel import ratio
from processing.reasons import Reason
from study.errors import StresslabError
from study.recording import Recording
from study.scores import SCORE_INTERVAL_S, Score
from study.signals import Floats, Samples, Span

# After exercise there is no score until the window is clear of it and half a minute more. From
# then on, scores return when the heart rate is back near baseline, or after five minutes at most.
_SHORTEST_SETTLING_S = WINDOW_S + 30
_LONGEST_SETTLING_S = 300.0
_SETTLING_PER_S = 2.0  # of exercise, so that crossing a room costs less than a run
_REMEMBERED_S = _LONGEST_SETTLING_S + (_LONGEST_SETTLING_S - _SHORTEST_SETTLING_S) / _SETTLING_PER_S
_SETTLED_WITHIN = 1.05
_LIMB_BLOCK_S = 20.0
# A heart that varied at rest never turns this even: the sensor is repeating itself.
_STUCK_MS = 0.7


def score_times(after_s: float, until_s: float) -> list[float]:
    """The moments that get a score, later than `after_s` and no later than `until_s`."""
    first = math.floor(after_s / SCORE_INTERVAL_S)
    last = math.floor(until_s / SCORE_INTERVAL_S + 1e-6)  # a length may be rounded a hair short
    return [k * SCORE_INTERVAL_S for k in range(max(first, 0) + 1, last + 1)]


def measure_baseline(recording: Recording, rest: Rest) -> Intervals | None:
    """The trusted intervals of a rest, judged a minute at a time; None if there are too few."""
    windows = (measure_heart(recording, *span) for span in _still_minutes(recording, rest))
    intervals = Intervals.joined([window.intervals for window in windows if not window.problem])
    return intervals if intervals.covered_s() >= 0.75 * SHORTEST_BASELINE_S else None


def check_features(model: HeartModel | Estimator) -> None:
    heart = isinstance(model, HeartModel)
    names = model.weights.features if isinstance(model, HeartModel) else model.features
    if unknown := set(names) - set(FEATURES if heart else GROUP_OF):
        raise StresslabError(
            f"The model reads {', '.join(sorted(unknown))}, which this Stresslab does not"
            " compute; update, or choose another model."
        )


class BodyScorer:
    def __init__(
        self, recording: Recording, baseline: Span | None = None, window_s: float = WINDOW_S
    ) -> None:
        self._recording, self._stated, self._window_s = recording, baseline, window_s
        self._windows: dict[float, Window] = {}
        self._shaken: dict[float, bool] = {}
        self._baselines: dict[Rest, Intervals | None] = {}
        self._resting_values: dict[tuple[Rest, tuple[str, ...]], Floats] = {}

    def forget_after(self, time_s: float) -> None:
        """Call this when samples from `time_s` on have arrived since they were last read."""
        self._windows = {t: window for t, window in self._windows.items() if t <= time_s}
        self._shaken = {t: shaken for t, shaken in self._shaken.items() if t <= time_s}
        self._baselines = {r: b for r, b in self._baselines.items() if r.end_s <= time_s}
        self._resting_values = {
            k: v for k, v in self._resting_values.items() if k[0].end_s <= time_s
        }

    def score_at(self, time_s: float, model: HeartModel | Estimator) -> Score:
        if isinstance(model, HeartModel):
            found = self._withheld(time_s) or self._by_heart(time_s, model)
        else:
            found = self._by_features(time_s, model)
        if isinstance(found, Reason):
            return Score(time_s, reason=found)
        return Score(time_s, *found, modalities={"body": found[0]})

    def features_at(self, time_s: float, names: Sequence[str]) -> Floats | Reason:
        if reason := self._withheld(time_s):
            return reason
        values = self._window(time_s).values(names)
        if (heart := of_the_heart(names)).any() and self._heart_problem(time_s) == Reason.FLAT:
            values[heart] = np.nan
        return values

    def waves_at(self, time_s: float, resting: Floats) -> Samples:
        return waves_of(self._window(time_s), resting)

    def resting_features(self, time_s: float, names: Sequence[str]) -> Floats:
        """Speaking changes the heart and the breath, so a spoken task is compared with speaking."""
        middle_s, rests = time_s - self._window_s / 2, self._rests(time_s)
        steps = (
            s for s in self._recording.steps() if s.start_s <= middle_s < (s.end_s or math.inf)
        )
        if any(step.spoken for step in steps):
            rests = rests_before(self._recording, time_s, "speaking", self._stated) + rests
        found = []
        for rest in rests:
            if (key := (rest, tuple(names))) not in self._resting_values:
                self._resting_values[key] = mean_features(self._recording, rest, names)
            found.append(self._resting_values[key])
            if suffices(names, found[-1]):
                return found[-1]
        if borrowed := self._recording.borrowed_baseline():
            return np.array([borrowed.features.get(name, np.nan) for name in names])
        return found[0] if found else np.full(len(names), np.nan)

    def baseline_at(self, time_s: float) -> Intervals | None:
        """The latest usable baseline that has ended by this time, or else a borrowed one."""
        own = next(filter(None, map(self._baseline, self._rests(time_s))), None)
        if not own and (borrowed := self._recording.borrowed_baseline()) and borrowed.intervals:
            return Intervals(*np.array(borrowed.intervals, float))
        return own

    def _withheld(self, time_s: float) -> Reason | None:
        self._drop_cache_before(time_s - _REMEMBERED_S)
        if self._moving(time_s):
            return Reason.MOVING
        return Reason.WARMING_UP if self._warming_up(time_s) else None

    def _by_heart(self, time_s: float, model: HeartModel) -> tuple[float, float, float] | Reason:
        if problem := self._heart_problem(time_s):
            return problem
        if (baseline := self.baseline_at(time_s)) is None:
            return self._why_no_baseline(time_s)
        now, weights = self._window(time_s).heart.intervals, model.weights
        return weights.predict(changes_from_baseline(weights.features, now, baseline))

    def _heart_problem(self, time_s: float) -> Reason | None:
        if (heart := self._window(time_s).heart).problem or heart.intervals.rmssd_ms() >= _STUCK_MS:
            return heart.problem
        baseline = self.baseline_at(time_s)
        return Reason.FLAT if baseline and baseline.rmssd_ms() / 5 > _STUCK_MS else None

    def _by_features(self, time_s: float, model: Estimator) -> tuple[float, float, float] | Reason:
        if isinstance(now := self._by_members(time_s, model), Reason):
            return now
        found = (self._by_members(time_s - lag_s, model) for lag_s in model.lags_s)
        earlier = [now * np.nan if isinstance(each, Reason) else each for each in found]
        return model.as_score(float(model.joined(now, earlier)[0]))

    def _by_members(self, time_s: float, model: Estimator) -> Floats | Reason:
        if isinstance(values := self.features_at(time_s, model.features), Reason):
            return values
        if not suffices(model.features, values):
            return self._problem(time_s, modalities_of(model.features)) or Reason.MISSING
        if model.relative:
            values = values - self.resting_features(time_s, model.features)
        if not suffices(model.features, values):
            return self._why_no_baseline(time_s)
        if not model.reads_waves:
            return model.by_member(values[np.newaxis])
        waves = self.waves_at(time_s, self.resting_features(time_s, RESTING))
        return model.by_member(values[np.newaxis], waves[np.newaxis])

    def _problem(self, time_s: float, modalities: set[str]) -> Reason | None:
        window = self._window(time_s)
        if modalities & {"pulse", "eda"} and window.is_off_the_skin:
            return Reason.OFF_THE_SKIN
        if "heart" in modalities:
            return self._heart_problem(time_s)
        return Reason.NO_PULSE if "pulse" in modalities and window.pulse else None

    def _why_no_baseline(self, time_s: float) -> Reason:
        tried = self._rests(time_s) or self._recording.borrowed_baseline()
        return Reason.POOR_BASELINE if tried else Reason.NO_BASELINE

    def _rests(self, time_s: float) -> list[Rest]:
        return rests_before(self._recording, time_s, "silent", self._stated)

    def _baseline(self, rest: Rest) -> Intervals | None:
        if rest not in self._baselines:
            self._baselines[rest] = measure_baseline(self._recording, rest)
        return self._baselines[rest]

    def _window(self, time_s: float) -> Window:
        if time_s not in self._windows:
            self._windows[time_s] = Window(self._recording, time_s - self._window_s, time_s)
        return self._windows[time_s]

    def _warming_up(self, time_s: float) -> bool:
        streams = self._recording.streams()
        names = streams.keys() & {"ecg", "rr", "bvp", "eda"}
        first_s = min((self._recording.extent(name)[0] for name in names), default=math.inf)
        return time_s < self._window_s or 0 < time_s - first_s < self._window_s - 10

    def _moving(self, time_s: float) -> bool:
        ends_s = [
            min(step.end_s or time_s, time_s)
            for step in self._recording.steps()
            if step.condition == "exercise" and step.start_s < time_s
        ]
        ends_s = [end_s for end_s in ends_s if end_s > time_s - _LONGEST_SETTLING_S]
        shaken_s = list(filter(self._in_exercise, score_times(time_s - _REMEMBERED_S, time_s)))
        settling_s = _SHORTEST_SETTLING_S + _SETTLING_PER_S * SCORE_INTERVAL_S * len(shaken_s)
        ends_s += [t for t in shaken_s if t > time_s - min(settling_s, _LONGEST_SETTLING_S)]
        if (ended_s := max(ends_s, default=None)) is None:
            return False
        if time_s < ended_s + _SHORTEST_SETTLING_S:
            return True
        if (baseline := self.baseline_at(time_s)) is None:
            return False
        settled_bpm = _SETTLED_WITHIN * baseline.heart_rate_bpm()
        times_s = score_times(ended_s + _SHORTEST_SETTLING_S - 1e-3, time_s)
        windows = (self._window(end_s).heart for end_s in times_s)
        return all(w.problem or w.intervals.heart_rate_bpm() > settled_bpm for w in windows)

    def _in_exercise(self, time_s: float) -> bool:
        """Two shaken blocks in a row: standing up or reaching for something is shorter."""
        if time_s not in self._shaken:
            streams = self._recording.streams_by(time_s)
            on_limb = "acc" in streams and is_on_a_limb(streams)
            block_s = _LIMB_BLOCK_S if on_limb else SCORE_INTERVAL_S
            self._shaken[time_s] = all(
                _shaken(self._recording, end_s - block_s, end_s)
                for end_s in (time_s, time_s - block_s)
            )
        return self._shaken[time_s]

    def _drop_cache_before(self, time_s: float) -> None:
        self._windows = {t: window for t, window in self._windows.items() if t >= time_s}
        self._shaken = {t: shaken for t, shaken in self._shaken.items() if t >= time_s}


def _still_minutes(recording: Recording, rest: Rest) -> list[Span]:
    return [span for span in rest.minutes() if not _shaken(recording, *span)]


def mean_features(recording: Recording, rest: Rest, names: Sequence[str]) -> Floats:
    spans = (
        span for span in _still_minutes(recording, rest) if np.ptp(span) >= SHORTEST_BASELINE_S
    )
    rows = np.reshape([Window(recording, *span).values(names) for span in spans], (-1, len(names)))
    return ratio(np.nansum(rows, axis=0), np.sum(~np.isnan(rows), axis=0))


def _shaken(recording: Recording, start_s: float, end_s: float) -> bool:
    if "acc" not in (streams := recording.streams_by(end_s)):
        return False
    judge = is_limb_exercising if is_on_a_limb(streams) else is_active
    return judge(recording.read("acc", start_s, end_s))
