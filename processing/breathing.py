"""Breathing rate from a belt's or a vest's stretch signal."""

import numpy as np
from scipy import ndimage, signal

from processing.filters import ZeroPhase
from study.signals import Signal

_RATE_HZ = 10
_BAND = ZeroPhase(signal.butter(2, (0.07, 0.8), "band", fs=_RATE_HZ, output="sos"))


def breaths_per_min(resp: Signal) -> float | None:
    """From the typical time between breaths; None with fewer than three in the latest run."""
    if not len(resp):
        return None
    resp = resp.runs()[-1]
    grid_s = np.arange(resp.times_s[0], resp.times_s[-1], 1 / _RATE_HZ)
    if len(grid_s) < 10 * _RATE_HZ or np.ptp(resp.values) == 0:
        return None
    width = max(1, round((resp.stream.rate_hz or 0) / _RATE_HZ))
    even = np.interp(grid_s, resp.times_s, ndimage.uniform_filter1d(resp.values, width))
    wave = _BAND(even, mirrored=len(even) - 1)
    # A belt that lies loose gives noise, which changes from one sample to the next.
    if wave.std() < 1.2 * np.diff(resp.values).std():
        return None
    peaks = signal.find_peaks(wave, prominence=0.9 * wave.std())[0]
    return 60 * _RATE_HZ / float(np.median(np.diff(peaks))) if len(peaks) >= 3 else None
