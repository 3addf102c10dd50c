"""Breaths in a belt's or a vest's stretch signal, after Khodadad et al. (2018).

As there, a breath is a peak and a trough between zero crossings of the band-passed signal, and one
much shallower than the rest is not counted. The band ends at 1 Hz and not at 3, to lose the pulse.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from processing.filters import ZeroPhase
from processing.intervals import Intervals
from study.signals import Floats, Indices, Signal

_RATE_HZ = 25
_BAND = ZeroPhase(signal.butter(2, (0.05, 1), "band", fs=_RATE_HZ, output="sos"))
_SHALLOWEST_SHARE = 0.3
_BRIDGED_GAP_S = 0.5  # too short to hide a breath


@dataclass(frozen=True)
class Breaths:
    """Each from one peak to the next. None of them spans a gap."""

    intervals: Intervals
    depths: Floats  # in the signal's own unit
    inhaling_s: Floats
    exhaling_s: Floats

    @property
    def per_min(self) -> float:
        return 60_000 / float(self.intervals.lengths_ms.mean())


def find_breaths(resp: Signal) -> Breaths | None:
    """None with fewer than two whole breaths, or if the belt lies loose."""
    if len(resp) < 2 or np.ptp(resp.times_s) < 10 or np.ptp(resp.values) == 0:
        return None
    grid_s = np.arange(resp.times_s[0], resp.times_s[-1], 1 / _RATE_HZ)
    width = round((resp.stream.rate_hz or 0) / _RATE_HZ) | 1
    even = np.interp(grid_s, resp.times_s, ndimage.uniform_filter1d(resp.values, width))
    wave = _BAND(even, mirrored=len(even) - 1)
    # A loose belt gives noise, which changes from one sample to the next.
    if wave.std() < 1.2 * np.diff(resp.values).std():
        return None
    extremes = _deep_enough(wave, _extremes(wave))
    if len(extremes) < 5:
        return None
    extremes = extremes[int(wave[extremes[0]] < wave[extremes[1]]) :]
    peaks, troughs = extremes[::2], extremes[1::2][: (len(extremes) - 1) // 2]
    gaps_s = resp.times_s[:-1][
        np.diff(resp.times_s) > max(_BRIDGED_GAP_S, resp.stream.longest_step_s)
    ]
    whole = np.diff(gaps_s.searchsorted(peaks_s := grid_s[peaks])) == 0
    if whole.sum() < 2:
        return None
    return Breaths(
        Intervals.among(1000 * np.diff(peaks_s), whole),
        (wave[peaks[1:]] - wave[troughs])[whole],
        (peaks_s[1:] - grid_s[troughs])[whole],
        (grid_s[troughs] - peaks_s[:-1])[whole],
    )


def _extremes(wave: Floats) -> Indices:
    """Peaks and troughs in turn."""
    crossings = np.flatnonzero(np.diff(wave > 0)) + 1
    halves = zip(crossings[:-1].tolist(), crossings[1:].tolist(), strict=True)
    return np.array([first + np.abs(wave[first:stop]).argmax() for first, stop in halves], np.intp)


def _deep_enough(wave: Floats, extremes: Indices) -> Indices:
    while len(extremes) > 2:
        swings = np.abs(np.diff(wave[extremes]))
        if swings.min() >= _SHALLOWEST_SHARE * np.percentile(swings, 60):
            break
        extremes = np.delete(extremes, [swings.argmin(), swings.argmin() + 1])
    return extremes
