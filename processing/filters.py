"""Filtering a stretch without shifting it in time."""

from functools import lru_cache, partial

import numpy as np
from scipy import signal

from study.signals import Floats, Signal


class ZeroPhase:
    """`sosfiltfilt` with mirrored ends. It keeps the start-up state that SciPy would solve for
    again on each call, which takes as long as filtering a minute of ECG."""

    def __init__(self, sections: Floats) -> None:
        self._sections = sections
        self._settled = signal.sosfilt_zi(sections)

    def __call__(self, values: Floats, mirrored: int) -> Floats:
        passed = np.concatenate([values[mirrored:0:-1], values, values[-2 : -mirrored - 2 : -1]])
        for _ in range(2):
            passed = signal.sosfilt(self._sections, passed, zi=self._settled * passed[0])[0][::-1]
        return passed[mirrored:-mirrored]


def evenly(stretch: Signal) -> Floats:
    """From its first sample to its last at its own rate, with straight lines across any gap."""
    if not stretch.gaps():
        return stretch.values
    grid_s = np.arange(stretch.times_s[0], stretch.times_s[-1], stretch.stream.period_s)
    return on_grid(grid_s, stretch.times_s, stretch.values)


def on_grid(grid_s: Floats, times_s: Floats, values: Floats) -> Floats:
    return np.asarray(np.apply_along_axis(partial(np.interp, grid_s, times_s), 0, values))


def low_passed(stretch: Signal, cutoff_hz: float, grid_s: Floats) -> Floats:
    """Through a 1 s Hamming-window FIR filter that is 6 dB down at the cut-off, at these times."""
    values, rate_hz = evenly(stretch), stretch.stream.rate_hz or 1
    times_s = np.linspace(stretch.times_s[0], stretch.times_s[-1], len(values))
    if cutoff_hz < 0.45 * rate_hz:  # a slower signal has nothing above it
        taps = _taps(cutoff_hz, rate_hz)
        padded = np.pad(values, len(taps) // 2, "reflect", reflect_type="odd")
        values = signal.convolve(padded, taps, "valid")
    return np.interp(grid_s, times_s, values)


@lru_cache
def _taps(cutoff_hz: float, rate_hz: float) -> Floats:
    return np.asarray(signal.firwin(int(rate_hz) // 2 * 2 + 1, cutoff_hz, fs=rate_hz))
