"""Each step's heart, breathing, skin and predicted stress, and their change from baseline."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from processing.baselines import WINDOW_S, Rest, rests_before
from processing.features.body import GROUP_OF, Window
from processing.intervals import Intervals
from study.errors import StresslabError
from study.events import EXCLUDED, Step
from study.scores import Score
from study.session.corrected import CorrectedSession
from study.signals import Floats, Span, heart_channels
from workflows.analysis.device_rate import DeviceRate, goes_by_device
from workflows.analysis.records import StepFigures
from workflows.deviations import coverage
from workflows.score import is_sound_alone

_SHORTEST_S = 10.0
_OF_THE_SKIN = "eda_tonic_us", "eda_responses_per_min", "temp_mean_c"
_INSIDE_S = 0.9 * WINDOW_S  # scores come every 5 s, so a step of a minute holds no whole one
_UTTERANCE_TAIL_S = 0.5


class _Body(NamedTuple):
    heart_rate_bpm: float | None
    rmssd_ms: float | None
    breaths_per_min: float | None
    conductance_us: float | None
    responses_per_min: float | None
    temperature_c: float | None
    beats_corrected_share: float | None


def step_figures(session: CorrectedSession, scores: Sequence[Score]) -> list[StepFigures]:
    measurer, end_s = _Measurer(session), session.end_s()
    rests = rests_before(session, math.inf, "silent", None)
    predictions = _Predictions(scores, rests, by_utterance=is_sound_alone(session))
    rows = []
    for step, shares in coverage(session):
        stretches = _less(step.stretches(end_s), session.excluded())
        step_end_s = end_s if step.end_s is None else step.end_s
        own = measurer.body(stretches)
        # The latest baseline that has begun; for a step before them all, the first.
        begun = [rest for rest in rests if rest.stretches[0][0] < step_end_s]
        resting = [measurer.body(rest.stretches) for rest in begun]
        resting = resting or _borrowed(session) or [measurer.body(r.stretches) for r in rests[::-1]]
        changes = [
            _change(value, [body[index] for body in resting])
            for index, value in enumerate(own[:-1])
        ]
        rows.append(
            StepFigures(
                name=step.name,
                title=step.title or step.name,
                kind=step.kind,
                attempt=step.attempt,
                condition=step.condition,
                start_s=round(step.start_s, 3),
                end_s=round(step_end_s, 3),
                outcome=step.outcome or "unfinished",
                ratings=step.ratings,
                label=step.label,
                is_baseline=_is_baseline(step, rests),
                coverage=shares,
                **own._asdict(),
                heart_rate_change_bpm=changes[0],
                rmssd_change_ms=changes[1],
                breaths_change_per_min=changes[2],
                conductance_change_us=changes[3],
                responses_change_per_min=changes[4],
                temperature_change_c=changes[5],
                predicted_stress=predictions.during(stretches),
            )
        )
    return rows


def _borrowed(session: CorrectedSession) -> list[_Body]:
    if (borrowed := session.borrowed_baseline()) is None:
        return []
    known = borrowed.features.get
    heart = known("hr_mean_bpm") or known("pulse_rate_bpm"), known("hrv_rmssd_ms")
    return [_Body._make([*heart, known("resp_rate_per_min"), *map(known, _OF_THE_SKIN), None])]


def _is_baseline(step: Step, rests: list[Rest]) -> bool:
    at_rest = step.baseline or step.label == 0 or step.condition == "rest"
    starts_one = any(rest.stretches[0][0] == step.start_s for rest in rests)
    return bool(at_rest) and starts_one and step.outcome != EXCLUDED


def _change(value: float | None, resting: list[float | None]) -> float | None:
    baseline = next((known for known in resting if known is not None), None)
    return None if value is None or baseline is None else round(value - baseline, 2)


class _Measurer:
    """A minute at a time, as the scorer judges a signal. No minute is measured twice."""

    def __init__(self, session: CorrectedSession) -> None:
        self._session, self._window = session, cache(partial(Window, session))
        self._heart = next(iter(heart_channels(session.streams())), "")
        self._device = DeviceRate(session) if goes_by_device(session.streams()) else None

    def body(self, stretches: Sequence[Span]) -> _Body:
        heart_rate_bpm = rmssd_ms = corrected = None
        minutes, trusted = self._minutes(stretches, self._heart), {}
        with suppress(StresslabError):  # an ECG with too few samples a second
            trusted = {span: w.heart for span, w in minutes.items() if not w.heart.problem}
        if trusted:
            beats = Intervals.joined([heart.intervals for heart in trusted.values()])
            heart_rate_bpm, rmssd_ms = beats.heart_rate_bpm(), beats.rmssd_ms() or None
            found = sum(heart.found for heart in trusted.values())
            fixed_s = np.unique(self._session.beat_fixes().removed_s)  # the added are among them
            by_hand = sum(int(np.ptp(fixed_s.searchsorted(span))) for span in trusted)
            corrected = round(min(1, (found - len(beats) + by_hand) / found), 4)
        if self._heart == "bvp":  # its rate can be followed in many a minute whose beats cannot
            heart_rate_bpm = self._mean_feature(stretches, "pulse_rate_bpm")
        elif self._device:
            given = (self._device.bpm(*span) for span in self._minutes(stretches, "hr"))
            heart_rate_bpm = _mean([bpm for bpm in given if bpm is not None])
        windows = self._minutes(stretches, "resp").values()
        breaths = Intervals.joined([w.breaths.intervals for w in windows if w.breaths])
        per_min = 60 * len(breaths) / breaths.covered_s() if len(breaths) else None
        skin = (self._mean_feature(stretches, name) for name in _OF_THE_SKIN)
        figures = heart_rate_bpm, rmssd_ms, per_min, *skin
        rates = (None if figure is None else round(figure, 2) for figure in figures)
        return _Body._make([*rates, corrected])

    def _mean_feature(self, stretches: Sequence[Span], name: str) -> float | None:
        windows = self._minutes(stretches, GROUP_OF[name].channels[0]).values()
        values = (float(window.values([name])[0]) for window in windows)
        return _mean([value for value in values if not math.isnan(value)])

    def _minutes(self, stretches: Sequence[Span], name: str) -> dict[Span, Window]:
        kept = _less(stretches, self._session.excluded(name))
        spans = Rest(tuple((a, b) for a, b in kept if b - a >= _SHORTEST_S)).minutes()
        return {span: self._window(*span) for span in spans}


class _Predictions:
    """A baseline compared with itself is calm by definition, so its own scores do not count."""

    def __init__(self, scores: Sequence[Score], rests: list[Rest], *, by_utterance: bool) -> None:
        given = [(score.time_s, score.stress) for score in scores if score.stress is not None]
        self._ends_s, self._stress = np.reshape(given, (-1, 2)).T
        self._length_s = _UTTERANCE_TAIL_S if by_utterance else WINDOW_S
        self._by_utterance = by_utterance
        resting = [span for rest in rests for span in rest.stretches]
        self._free = self._inside_s(resting) <= 0.1 * self._length_s

    def during(self, stretches: Sequence[Span]) -> float | None:
        inside_s = self._inside_s(stretches) * self._free
        if self._by_utterance:
            chosen = inside_s > self._length_s / 2
        elif sum(end_s - start_s for start_s, end_s in stretches) < WINDOW_S:
            # The first score that holds most of a short step, if the step fills half its minute.
            chosen = inside_s >= max(WINDOW_S / 2, inside_s.max(initial=0) - 1e-6)
            chosen &= chosen.cumsum() == 1
        else:
            chosen = inside_s >= _INSIDE_S
        mean = _mean(self._stress[chosen].tolist())
        return None if mean is None else round(mean, 1)

    def _inside_s(self, spans: Sequence[Span]) -> Floats:
        inside_s, starts_s = np.zeros(len(self._ends_s)), self._ends_s - self._length_s
        for span in spans:
            inside_s += self._ends_s.clip(*span) - starts_s.clip(*span)
        return inside_s


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None


def _less(stretches: Sequence[Span], holes: Sequence[Span]) -> list[Span]:
    """The holes are in order, and do not overlap."""
    edges_s = [np.clip([a, *np.ravel(holes), b], a, b).reshape(-1, 2) for a, b in stretches]
    return [(a, b) for pairs in edges_s for a, b in pairs.tolist() if a < b]
