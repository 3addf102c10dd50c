"""Skin conductance and temperature, and whether their sensor touches the skin.

The filters are those of WEMAC's section IV-A (Miranda et al. 2022). The tonic level is the curve
that a 12 s ruler traces from below, which unlike a high-pass filter does not ring after a response.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from processing.dropouts import without
from processing.filters import low_passed
from processing.units import in_celsius, in_microsiemens
from study.signals import Floats, Mask, Signal

RATE_HZ = 10
_OPEN_CIRCUIT_US = 0.01  # the driest wrists give ten times this
COLDEST_SKIN_C, _WARMEST_SKIN_C = 24.0, 43.0

_LONGEST_SLIP_S, _TONIC_S = 3, 12
_LEAST_RESPONSE_US, _LEAST_CLIMB_US_PER_S = 0.01, 0.002
_RISES_S = 1, 6


@dataclass(frozen=True)
class Responses:
    peaks_s: Floats
    amplitudes_us: Floats
    rises_s: Floats


def is_skin_warm(temp: Signal) -> bool:
    return bool(COLDEST_SKIN_C <= np.median(in_celsius(temp).values) < _WARMEST_SKIN_C)


def touching(eda_us: Signal) -> Mask:
    """Which samples come from skin. A reading that never moves at all comes from none."""
    is_stuck = len(eda_us) * eda_us.stream.period_s > 30 and np.ptp(eda_us.values) == 0
    return (eda_us.values > _OPEN_CIRCUIT_US) & (not is_stuck)


def smoothed(stretch: Signal) -> tuple[Floats, Floats]:
    """Times and values at 10 Hz."""
    times_s = np.arange(stretch.times_s[0], stretch.times_s[-1], 1 / RATE_HZ)
    averaged = ndimage.uniform_filter1d(low_passed(stretch, 2, times_s), RATE_HZ, mode="nearest")
    return times_s, ndimage.median_filter(averaged, RATE_HZ // 2, mode="nearest")


class Conductance:
    """Of some seconds of samples that touch the skin, in µS."""

    def __init__(self, eda_us: Signal) -> None:
        self.times_s, self.level = smoothed(eda_us)

    @cached_property
    def tonic(self) -> Floats:
        under = ndimage.grey_opening(self._bridged, _TONIC_S * RATE_HZ + 1, mode="nearest")
        return np.asarray(ndimage.uniform_filter1d(under, 4 * RATE_HZ + 1, mode="nearest"))

    @property
    def phasic(self) -> Floats:
        return self._bridged - self.tonic

    @cached_property
    def responses(self) -> Responses:
        """From trough to peak. A quicker rise is a knock, and a slower one is the level."""
        climbing = np.diff(self._bridged) > _LEAST_CLIMB_US_PER_S / RATE_HZ
        troughs, peaks = np.flatnonzero(np.diff(np.r_[False, climbing, False])).reshape(-1, 2).T
        amplitudes_us = self._bridged[peaks] - self._bridged[troughs]
        rises_s = (peaks - troughs) / RATE_HZ
        real = (amplitudes_us > _LEAST_RESPONSE_US) & (rises_s == rises_s.clip(*_RISES_S))
        return Responses(self.times_s[peaks][real], amplitudes_us[real], rises_s[real])

    @cached_property
    def _bridged(self) -> Floats:
        """A band that slips makes a dip, whose far side would pass for a response."""
        width = _LONGEST_SLIP_S * RATE_HZ + 1
        return np.asarray(ndimage.grey_closing(self.level, width, mode="nearest"))


def conductance_of(eda: Signal, least_s: float = 10) -> Conductance | None:
    """None unless its unit is known, and it touches the skin for this long."""
    if not (eda_us := in_microsiemens(eda)):
        return None
    on = touching(eda_us)
    return Conductance(without(eda_us, ~on)) if on.sum() * eda.stream.period_s >= least_s else None
