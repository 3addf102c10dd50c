"""The rate and the beats of an optical pulse, which a moving hand swamps for seconds at a time.

The filters are those of WEMAC's section IV-A (Miranda et al. 2022). The rate is followed through
the spectra of overlapping frames, so a few clear seconds in a minute are enough for it. Beats are
then sought at that rate, and only runs of like beats count as clean.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

from processing.dropouts import unchanging
from processing.filters import ZeroPhase, low_passed
from processing.intervals import Intervals, normal_intervals
from processing.units import LOWEST_PULSE_HZ
from study.recording import BeatFixes
from study.signals import Floats, Indices, Mask, Signal

RATE_HZ = 32
_FRAME, _HOP = 8 * RATE_HZ, 2 * RATE_HZ
_WANDER = ZeroPhase(signal.butter(2, 0.5, fs=RATE_HZ, output="sos"))

_PADDED, _BINS = 40 * RATE_HZ, slice(26, 131)  # 39 to 195 beats a minute, 1.5 apart
_RATES_BPM = 60 * np.fft.rfftfreq(_PADDED, 1 / RATE_HZ)[_BINS]
_TAPER = signal.get_window(("tukey", 0.5), _FRAME)
_TONE_BINS = 5.7  # how many of them a pure tone spreads over
_CHANGE_COSTS = 0.002 * (_RATES_BPM[:, np.newaxis] - _RATES_BPM) ** 2
# Noise alone seldom gets past this, and under it one rate in three is far off.
_LEAST_CLARITY = 0.25
_CLEAR_FRAME = 0.35
_FLAT_FOR_S, _LEAST_MEASURED = 1.0, 0.4
_IN_BAND, _LEAST_SIZE = 0.3, 1e-4  # less is only what the filters let through of hum or drift
_LIKE = 0.9
_SHORTEST_RUN = 4


@dataclass(frozen=True)
class Beats:
    """Each stands at the steepest part of its wave's rise."""

    times_s: Floats
    heights: Floats
    rises_s: Floats
    clean: Mask


class Pulse:
    """Of a stretch that is not empty."""

    def __init__(self, bvp: Signal, fixes: BeatFixes | None = None) -> None:
        self.times_s = np.arange(bvp.times_s[0], bvp.times_s[-1], 1 / RATE_HZ)
        self._bvp, self._fixes = bvp, fixes

    @cached_property
    def wave(self) -> Floats:
        """Turned so that it rises faster than it falls, as blood volume does and light does not."""
        smooth = low_passed(self._bvp, 3.5, self.times_s)
        wave = smooth - _WANDER(smooth, min(len(smooth) - 2, 3 * RATE_HZ))
        return wave if np.mean(levelled(np.gradient(wave)) ** 3) >= 0 else -wave

    @cached_property
    def measured(self) -> Mask:
        """False in a gap or a flat stretch, and for the second in which the filters feel it."""
        bvp = self._bvp
        live_s = np.r_[-np.inf, bvp.times_s[~unchanging(bvp, _FLAT_FOR_S)], np.inf]
        after = live_s.searchsorted(self.times_s, side="right")
        lost = live_s[after] - live_s[after - 1] > 0.2
        return np.asarray(~ndimage.maximum_filter1d(lost, RATE_HZ + 1), np.bool_)

    @cached_property
    def clarity(self) -> float:
        """From about 0.17 for noise to 1 for a pure tone. What is lost counts as none."""
        return float(np.sqrt(np.mean(self._track[1] ** 2))) if self._is_followable else 0.0

    @property
    def is_clear(self) -> bool:
        """Enough to trust the rate of a few seconds, where noise reaches more than in a minute."""
        return self.clarity > _CLEAR_FRAME

    @property
    def rate_bpm(self) -> float | None:
        if self.clarity < _LEAST_CLARITY:
            return None
        rates_bpm, clarities = self._track
        return float(np.average(rates_bpm, weights=clarities**2))

    @cached_property
    def beats(self) -> Beats:
        if self.rate_bpm is None:
            return Beats(np.empty(0), np.empty(0), np.empty(0), np.empty(0, bool))
        wave, slope, period = self.wave, np.gradient(self.wave), 60 * RATE_HZ / self.rate_bpm
        at = signal.find_peaks(slope, 0, distance=0.6 * period)[0]
        before, here, after = (slope[at + step] for step in (-1, 0, 1))
        between = (before - after) / np.minimum(2 * (before - 2 * here + after), -1e-300)
        times_s = self.times_s[at] + between / RATE_HZ
        shapes = wave.take(at[:, np.newaxis] + _around(period), mode="clip")
        middle = round(0.3 * period)
        feet, crests = shapes[:, : middle + 1].argmin(axis=1), shapes[:, middle:].argmax(axis=1)
        heights = shapes[:, middle:].max(axis=1) - shapes[:, : middle + 1].min(axis=1)
        clean = self._clean(at, shapes, heights)
        return Beats(times_s, heights, (middle + crests - feet) / RATE_HZ, clean)

    @cached_property
    def corrected(self) -> tuple[Floats, Mask]:
        """The beats' times and which are clean, after an analyst's fixes."""
        times_s, clean = self.beats.times_s, self.beats.clean
        if self._fixes:
            times_s, clean = self._fixes.applied(self._bvp, times_s, (clean, True))
        return times_s, clean

    @cached_property
    def intervals(self) -> Intervals:
        times_s, clean = self.corrected
        return normal_intervals(1000 * np.diff(times_s), clean[1:] & clean[:-1])

    @cached_property
    def _is_followable(self) -> bool:
        enough = (self._bvp.stream.rate_hz or 0) >= LOWEST_PULSE_HZ and len(self.times_s) >= _FRAME
        if not enough or self.measured.mean() < _LEAST_MEASURED:
            return False
        return bool(
            np.median(np.abs(self.wave[self.measured])) > _LEAST_SIZE * np.ptp(self._bvp.values)
        )

    @cached_property
    def _track(self) -> tuple[Floats, Floats]:
        """For each frame, the rate on the best smooth path, and its share of the frame's power."""
        # Movement is slower and louder than the pulse, so slow waves and loud seconds are evened.
        evened = np.pad(levelled(self.wave[2:] - 0.7 * self.wave[:-2]), 1) * self.measured
        frames, measured = (
            sliding_window_view(values, _FRAME)[::-_HOP][::-1] for values in (evened, self.measured)
        )
        whole = np.abs(np.fft.rfft(frames * _TAPER, _PADDED)) ** 2
        power = whole[:, _BINS]
        power *= power.sum(axis=1, keepdims=True) > _IN_BAND * whole.sum(axis=1, keepdims=True)
        shares = _TONE_BINS * power / (power.sum(axis=1, keepdims=True) + 1e-12)
        shares *= measured.mean(axis=1)[:, np.newaxis]
        path = _best_path(shares**2)
        # At the lowest rate there is no peak, only the side of something slower.
        return _RATES_BPM[path], shares[np.arange(len(path)), path] * (path > 0)

    def _clean(self, at: Indices, shapes: Floats, heights: Floats) -> Mask:
        rates_bpm, clarities = self._track
        middles = len(self.times_s) - _FRAME / 2 - _HOP * np.arange(len(clarities))[::-1]
        clear = np.interp(at, middles, clarities) > _CLEAR_FRAME
        clear &= self.measured[at]
        if clear.sum() < _SHORTEST_RUN:
            return np.zeros(len(at), bool)
        shapes = shapes - shapes.mean(axis=1, keepdims=True)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-300
        typical = np.median(shapes[clear], axis=0)
        like = clear & (shapes @ typical > _LIKE * np.linalg.norm(typical))
        like &= np.abs(np.log(heights / np.median(heights[clear]) + 1e-9)) < np.log(2.5)
        periods = 60 * RATE_HZ / np.interp(at[1:], middles, rates_bpm)
        sound = like[1:] & like[:-1] & (np.abs(np.diff(at) / periods - 1) < 0.25)
        in_run = ndimage.binary_opening(sound, np.ones(_SHORTEST_RUN - 1))
        return np.asarray(np.r_[in_run, False] | np.r_[False, in_run], np.bool_)


def levelled(wave: Floats) -> Floats:
    """With every second equally loud."""
    power = ndimage.uniform_filter1d(wave**2, RATE_HZ).clip(0)
    return np.asarray(wave / np.sqrt(power + 1e-6 * power.mean() + 1e-300), np.float64)


def _around(period: float) -> Indices:
    return np.arange(-round(0.3 * period), round(0.5 * period) + 1)


def _best_path(gains: Floats) -> Indices:
    """Viterbi's, with a cost for each change of rate."""
    totals, came_from = gains[0], []
    for row in gains[1:]:
        reached = totals - _CHANGE_COSTS
        came_from.append(reached.argmax(axis=1))
        totals = row + reached[np.arange(len(row)), came_from[-1]]
    path = [totals.argmax()]
    for step in reversed(came_from):
        path.append(step[path[-1]])
    return np.array(path[::-1])
