"""Whether the body has settled, after section III-E of the WEMAC paper (Miranda et al. 2022).

As there, levels are taken every 10 s, and two of three signals must stay inside a 90% interval for
more than four windows. There, each window is held to the one before it, which a heart that falls
steadily after effort passes. Here all five are held to the one before the first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from processing.breathing import find_breaths
from processing.heart import measure_heart
from processing.units import in_celsius, in_microsiemens
from study.recording import Recording
from study.signals import Floats, Signal

CHECK_EVERY_S = 10.0
STEADY_WINDOWS = 5
_Z_FOR_90_PERCENT = 1.645
_MOST_SIGNALS = 3


@dataclass(frozen=True)
class Steadiness:
    windows: dict[str, int]  # for each signal, how many of the last have been steady

    @property
    def settled(self) -> bool:
        steady = sum(count >= STEADY_WINDOWS for count in self.windows.values())
        return steady >= max(1, math.ceil(2 * len(self.windows) / _MOST_SIGNALS))


@dataclass(frozen=True)
class _Sign:
    channels: tuple[str, ...]  # any one will do
    values: Callable[[Recording, float], Floats]  # of the window that ends then; none if unusable
    # The interval is never narrower than noise, nor so wide that a real change fits in it.
    tolerances: Callable[[float], tuple[float, float]]


def _levels(signal: Signal | None, least: float) -> Floats:
    """A sensor that is off the skin is very steady, and must not count."""
    if not signal:
        return np.empty(0)
    enough = len(signal) * signal.stream.period_s >= CHECK_EVERY_S / 2 or not signal.stream.rate_hz
    return signal.values if enough and signal.values.min() > least else np.empty(0)


def _conductances_us(recording: Recording, end_s: float) -> Floats:
    return _levels(in_microsiemens(recording.read("eda", end_s - CHECK_EVERY_S, end_s)), 0.03)


def _temperatures_c(recording: Recording, end_s: float) -> Floats:
    return _levels(in_celsius(recording.read("temp", end_s - CHECK_EVERY_S, end_s)), 25)


def _heart_rates(recording: Recording, end_s: float) -> Floats:
    if {"ecg", "rr"} & set(recording.streams()):
        window = measure_heart(recording, end_s - CHECK_EVERY_S, end_s)
        if not window.problem:
            return 60_000 / window.intervals.lengths_ms
    return np.empty(0)


def _device_rates(recording: Recording, end_s: float) -> Floats:
    return _levels(recording.read("hr", end_s - CHECK_EVERY_S, end_s), 30)


def _breathing_rates(recording: Recording, end_s: float) -> Floats:
    breaths = find_breaths(recording.read("resp", end_s - 3 * CHECK_EVERY_S, end_s))
    return 60_000 / breaths.intervals.lengths_ms if breaths else np.empty(0)


def _heart(recording: Recording) -> _Sign:
    """A wristband finds few beats, so there its own rate is taken."""
    streams = recording.streams()
    by_device = (
        "hr" in streams and "ecg" not in streams and ("bvp" in streams or "rr" not in streams)
    )
    rates = _device_rates if by_device else _heart_rates
    return _Sign(("ecg", "rr", "hr"), rates, lambda bpm: (0.04 * bpm, 0.1 * bpm))


# After the heart, in the order in which they are taken.
_OTHERS = {
    "skin conductance": _Sign(("eda",), _conductances_us, lambda us: (0.05 * us, 0.1 * us)),
    "temperature": _Sign(("temp",), _temperatures_c, lambda _: (0.05, 0.2)),
    "breathing": _Sign(("resp",), _breathing_rates, lambda rate: (0.12 * rate, 0.25 * rate)),
}


def steadiness(recording: Recording, start_s: float, time_s: float) -> Steadiness:
    """Of a rest that began at `start_s`. It reads nothing after `time_s`."""
    signs = {"heart rate": _heart(recording), **_OTHERS}
    at_hand = [
        name for name, sign in signs.items() if set(sign.channels) & set(recording.streams())
    ]
    count = min(STEADY_WINDOWS, math.floor((time_s - start_s) / CHECK_EVERY_S + 1e-6))
    ends_s = [time_s - CHECK_EVERY_S * back for back in range(count + 1)]
    return Steadiness(
        {name: _steady_windows(signs[name], recording, ends_s) for name in at_hand[:_MOST_SIGNALS]}
    )


def _steady_windows(sign: _Sign, recording: Recording, ends_s: list[float]) -> int:
    """How far back lies the earliest window whose interval holds the level of every later one."""
    later: list[float] = []
    steady = 0
    for end_s in ends_s:
        if not len(values := sign.values(recording, end_s)):
            break
        level = float(values.mean())
        tolerance = np.clip(_Z_FOR_90_PERCENT * values.std(), *sign.tolerances(level))
        if all(abs(other - level) <= tolerance for other in later):
            steady = len(later)
        later.append(level)
    return steady
