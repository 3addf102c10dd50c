"""Measuring a stretch of heart signal, or saying why it cannot be trusted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy import ndimage

from processing.beats import LOWEST_RATE_HZ, Candidates, clearest_candidates, find_candidates
from processing.dropouts import unchanging, without
from processing.intervals import LONGEST_MS, Intervals, normal_intervals
from processing.pulse import Pulse
from processing.reasons import Reason
from study.errors import StresslabError
from study.recording import BeatFixes, Recording
from study.signals import Floats, Mask, Signal, heart_channels

MOST_LOST_SHARE = 0.21  # 10 s of a minute, and the beats at the edges of that gap
_LEAST_NORMAL_SHARE = 0.6
_LEAST_PULSE_SHARE = 0.4  # a hand is seldom still for a whole minute
_TYPICAL_LIKENESS = 0.8
_FLAT_FOR_S = 1.5
_CLIPPED_FOR_S = 0.01
_BRIDGED_GAP_S = 0.02  # too short to hide a beat
_FILTER_RINGING_S = 0.08
_BY_HAND = 1e6  # the contrast of a beat that an analyst added


@dataclass(frozen=True)
class HeartWindow:
    intervals: Intervals
    problem: Reason | None = None
    found: int = 0  # intervals, with those that were not normal


def measure_heart(recording: Recording, start_s: float, end_s: float) -> HeartWindow:
    """From the best source of beats that there is. Reads only that stretch."""
    started = heart_channels(recording.streams_by(end_s))
    for name in started:
        if len(signal := recording.read(name, start_s, end_s)):
            if name == "rr":
                return _from_intervals(signal, end_s - start_s)
            if name == "bvp":
                return _from_pulse(signal, end_s - start_s, recording.beat_fixes())
            _check_rate(recording)
            return _from_ecg(signal, end_s - start_s, recording.beat_fixes())
    return HeartWindow(Intervals.joined(), Reason.MISSING if started else Reason.NO_HEART_SIGNAL)


def beat_times(recording: Recording) -> Iterator[Floats]:
    """Every beat, premature ones included, a minute at a time. Hiss yields none.

    Of a pulse, only the clean ones are known to be beats.
    """
    if not (names := heart_channels(recording.streams())):
        raise StresslabError(
            f"{recording.path} has no ECG, beat intervals or pulse; give a recording that has one."
        )
    if (name := names[0]) == "rr":
        yield recording.read("rr").times_s
        return
    if name == "ecg":
        _check_rate(recording)
    polarity, last_beat_s = 0, -math.inf
    for start_s in np.arange(*recording.extent(name), 60.0):
        signal = recording.read(name, start_s - 8, start_s + 68)
        if name == "ecg":
            times_s, polarity = _standing_out(signal, polarity, recording.beat_fixes())
        else:
            times_s = _clean_pulses_s(signal, recording.beat_fixes())
        # Neighbouring minutes may place a beat at their border a hair apart.
        own = (times_s > max(start_s - 0.1, last_beat_s + 0.1)) & (times_s < start_s + 60)
        if len(times_s := times_s[own]):
            last_beat_s = times_s[-1]
            yield times_s


def beats_between(recording: Recording, start_s: float, end_s: float) -> Floats:
    """Those that the features start from, in the minute around this stretch."""
    if (name := heart_channels(recording.streams())[0]) == "rr":
        return recording.read("rr", start_s, end_s).times_s
    middle_s = (start_s + end_s) / 2
    signal = recording.read(name, middle_s - 30, middle_s + 30)
    if name == "ecg":
        _check_rate(recording)
        ecg = without(signal, unchanging(signal, _FLAT_FOR_S))
        times_s = _fixed(find_candidates(ecg), recording.beat_fixes(), ecg).times_s
    else:
        times_s = _clean_pulses_s(signal, recording.beat_fixes())
    return times_s[slice(*times_s.searchsorted([start_s, end_s]))]


def _standing_out(ecg: Signal, polarity: int, fixes: BeatFixes) -> tuple[Floats, int]:
    ecg = without(ecg, unchanging(ecg, _FLAT_FOR_S))
    beats = _fixed(clearest_candidates(ecg, polarity), fixes, ecg)
    stands_out = (_running_median(beats.contrast) > 3) | (_running_median(beats.likeness) > 0.9)
    stands_out |= beats.contrast == _BY_HAND
    nearest = np.searchsorted(ecg.times_s, beats.times_s).clip(max=len(ecg) - 1)
    recorded = ecg.times_s[nearest] - beats.times_s < _BRIDGED_GAP_S
    return beats.times_s[stands_out & recorded], beats.polarity


def _clean_pulses_s(bvp: Signal, fixes: BeatFixes) -> Floats:
    if not bvp:
        return np.empty(0)
    times_s, clean = Pulse(bvp, fixes).corrected
    return times_s[clean]


def _fixed(beats: Candidates, fixes: BeatFixes, ecg: Signal) -> Candidates:
    times_s, contrast, likeness = fixes.applied(
        ecg, beats.times_s, (beats.contrast, _BY_HAND), (beats.likeness, 1)
    )
    return Candidates(times_s, contrast, likeness, beats.polarity)


def _check_rate(recording: Recording) -> None:
    if (rate_hz := recording.streams()["ecg"].rate_hz or 0) < LOWEST_RATE_HZ:
        raise StresslabError(
            f"The ECG in {recording.path} has {rate_hz:g} samples a second, and beats need at least"
            f" {LOWEST_RATE_HZ}; check the unit of its times."
        )


def _from_intervals(rr: Signal, span_s: float) -> HeartWindow:
    starts_s = rr.times_s - rr.values / 1000
    # Straps report intervals with no stamp of their own, so only a large hole shows a loss.
    after_loss = starts_s - np.r_[starts_s[0], rr.times_s[:-1]] > 1.5
    measured = rr.values < LONGEST_MS
    lost_s = {Reason.MISSING: span_s - float(rr.values[measured].sum()) / 1000}
    return _judged(rr.values, measured & ~after_loss, lost_s, span_s)


def _from_pulse(bvp: Signal, span_s: float, fixes: BeatFixes) -> HeartWindow:
    pulse, problem = Pulse(bvp, fixes), None
    if pulse.intervals.covered_s() < _LEAST_PULSE_SHARE * span_s:
        is_lost = _present_s(bvp) < (1 - MOST_LOST_SHARE) * span_s
        problem = Reason.MISSING if is_lost else Reason.NO_PULSE
    return HeartWindow(pulse.intervals, problem, max(0, len(pulse.corrected[0]) - 1))


def _from_ecg(ecg: Signal, span_s: float, fixes: BeatFixes) -> HeartWindow:
    flat = unchanging(ecg, _FLAT_FOR_S)
    lost_s = {Reason.MISSING: span_s - _present_s(ecg)}
    lost_s[Reason.FLAT] = flat.sum() * ecg.stream.period_s
    ecg = without(ecg, flat)
    clipped_s = ecg.times_s[_clipped(ecg)]
    lost_s[Reason.CLIPPED] = len(np.unique(np.floor(clipped_s)))

    beats = _fixed(find_candidates(ecg), fixes, ecg)
    starts_s, ends_s = beats.times_s[:-1], beats.times_s[1:]
    broken = np.flatnonzero(np.diff(ecg.times_s) > _BRIDGED_GAP_S + ecg.stream.period_s)
    gaps_begun = np.searchsorted(ecg.times_s[broken], ends_s + _FILTER_RINGING_S)
    gaps_over = np.searchsorted(ecg.times_s[broken + 1], starts_s - _FILTER_RINGING_S)
    whole = gaps_begun == gaps_over
    unclipped = np.searchsorted(clipped_s, starts_s - 0.1) == np.searchsorted(clipped_s, ends_s)
    clean = _clean(beats)
    clean = clean[:-1] & clean[1:] & (ends_s - starts_s < LONGEST_MS / 1000)
    noisy_s = (ends_s - starts_s)[whole & unclipped & ~clean].sum()
    lost_s[Reason.NOISY] = noisy_s if len(starts_s) else span_s - sum(lost_s.values())
    typical = beats.likeness > _TYPICAL_LIKENESS  # not a ventricular beat, nor a spike of noise
    measured = whole & unclipped & clean & typical[:-1] & typical[1:]
    return _judged((ends_s - starts_s) * 1000, measured, lost_s, span_s)


def _judged(
    lengths_ms: Floats, measured: Mask, lost_s: dict[Reason, float], span_s: float
) -> HeartWindow:
    intervals = normal_intervals(lengths_ms, measured)
    worst, problem = max(lost_s, key=lost_s.__getitem__), None
    if sum(lost_s.values()) > MOST_LOST_SHARE * span_s:
        problem = worst
    elif len(intervals) < _LEAST_NORMAL_SHARE * measured.sum() or _erratic(lengths_ms[measured]):
        problem = Reason.IRREGULAR
    elif intervals.covered_s() < span_s / 4:
        problem = worst if lost_s[worst] > 3 else Reason.IRREGULAR
    return HeartWindow(intervals, problem, len(lengths_ms))


def _erratic(lengths_ms: Floats) -> bool:
    """A slow heart may swing by a sixth with each breath, but a quick one is steady."""
    if len(lengths_ms) < 20:
        return False
    usual_s = median(lengths_ms.tolist()) / 1000
    return bool(median(np.abs(np.diff(lengths_ms)).tolist()) > 160 * usual_s**2)


def _present_s(signal: Signal) -> float:
    steps_s = np.diff(signal.times_s)
    return float(
        np.where(steps_s > signal.stream.longest_step_s, signal.stream.period_s, steps_s).sum()
    )


def _clipped(ecg: Signal) -> Mask:
    if not len(ecg):
        return np.zeros(0, bool)
    at_limit = (ecg.values == ecg.values.max()) | (ecg.values == ecg.values.min())
    return unchanging(ecg, _CLIPPED_FOR_S, among=at_limit)


def _clean(beats: Candidates) -> Mask:
    """An oddly shaped beat is noise unless it stands well out and its neighbours are sound."""
    neighbours = (_running_median(beats.likeness) > 0.88) & (_running_median(beats.contrast) > 2.2)
    return neighbours & ((beats.likeness > _TYPICAL_LIKENESS) | (beats.contrast > 5))


def _running_median(values: Floats) -> Floats:
    medians: Floats = ndimage.median_filter(values, 7, mode="mirror") if len(values) else values
    return medians
