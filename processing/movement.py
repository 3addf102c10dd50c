"""Telling exercise from sitting or speaking, by an accelerometer on the trunk or the wrist."""

from collections.abc import Mapping

import numpy as np

from study.signals import Floats, Signal, Stream

_PER_G = {"g": 1.0, "mg": 1000.0, "m/s^2": 9.81, "m/s2": 9.81, "m/s²": 9.81}
# Walking shakes the chest by 0.15 g or more; talking and shifting in a chair by about 0.02 g.
_ACTIVE_G = 0.07
# A gesture is larger than that, and a hand on a handlebar shakes less. But exercise never lets up,
# and it repeats itself.
_UNCEASING_G, _RHYTHMIC = 0.03, 0.3
_STRIDES_S, _RHYTHM_HZ = (0.75, 2.8), (0.6, 5)


def is_on_a_limb(streams: Mapping[str, Stream]) -> bool:
    """Whether the accelerometer's device senses the skin or the pulse, and nothing of the chest."""
    beside = {s.channel for s in streams.values() if s.device == streams["acc"].device}
    return bool(beside & {"bvp", "eda"}) and not beside & {"ecg", "resp"}


def is_active(acc: Signal) -> bool:
    """Whether most seconds of this short stretch are shaken. One change of posture is not."""
    return bool(len(seconds_g := shaking_g(acc)) and np.median(seconds_g) > _ACTIVE_G)


def is_limb_exercising(acc: Signal) -> bool:
    """It takes some 20 s to tell."""
    seconds_g = shaking_g(acc)
    unceasing = len(seconds_g) >= 15 and np.mean(seconds_g > _UNCEASING_G) >= 0.8
    return bool(unceasing and rhythm(acc) > _RHYTHMIC)


def shaking_g(acc: Signal) -> Floats:
    """For each whole second."""
    return np.asarray(np.sqrt(_by_second(acc).var(axis=1).sum(axis=1)), np.float64)


def rhythm(acc: Signal) -> float:
    """The highest autocorrelation a stride or a turn of the pedals apart, from 0 to 1."""
    seconds, rate_hz = _by_second(acc), max(2, round(acc.stream.rate_hz or 0))
    lags = np.arange(*(round(rate_hz * lag_s) for lag_s in _STRIDES_S))
    if (count := len(seconds) * rate_hz) <= 2 * lags[-1]:
        return 0.0
    # Every second counts the same, so that one wipe of the brow does not hide the rest.
    sizes = shaking_g(acc).clip(0.005)[:, np.newaxis, np.newaxis]
    values = (seconds - seconds.mean(axis=1, keepdims=True)) / sizes
    power = np.sum(np.abs(np.fft.rfft(values.reshape(count, -1), 2 * count, axis=0)) ** 2, axis=1)
    hz = np.fft.rfftfreq(2 * count, 1 / rate_hz)
    alike = np.fft.irfft(power * (hz == hz.clip(*_RHYTHM_HZ)))
    return float(np.max(alike[lags] / (alike[0] + 1e-12) / (1 - lags / count)))


def in_g(acc: Signal) -> Floats:
    """With no unit given, gravity itself is the measure."""
    gravity = float(np.linalg.norm(acc.values.mean(axis=0)))
    return acc.values / _PER_G.get(acc.stream.unit.lower(), max(gravity, 1.0))


def _by_second(acc: Signal) -> Floats:
    """Shaped (seconds, samples, axes)."""
    per_second = max(2, round(acc.stream.rate_hz or 0))
    if not (seconds := len(acc) // per_second):
        return np.zeros((0, per_second, 1))
    return in_g(acc)[: seconds * per_second].reshape(seconds, per_second, -1)
