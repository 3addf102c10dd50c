"""The practice: a hum whose true level is known, and the lag with which someone follows it."""

from collections.abc import Sequence

import numpy as np

from acquisition import sounds
from processing.reaction_lag import best_lag_s, movements
from study.annotation.trace import FRAME_S, TAIL_S, Trace, frame_count
from study.annotation.track_files import Clip
from study.signals import Floats

# Stored practices are judged against this curve, so it is part of the project's format.
_TIMES_S = (0, 1.5, 2.1, 4, 4.8, 6.5, 7.1, 9.5, 10, 11.5, 12.5, 14.5, 15.1, 17)
_LEVELS = (0.5, 0.5, 0.85, 0.85, 0.15, 0.15, 0.6, 0.6, 1, 1, 0.3, 0.3, 0.7, 0.7)
LENGTH_S = float(_TIMES_S[-1])
_LEAST_CORRELATION = 0.6
_RATE_HZ = 8000  # enough for a hum, and quick to make


def true_levels(times_s: Floats | Sequence[float]) -> Floats:
    """From 0 to 1."""
    return np.interp(times_s, _TIMES_S, _LEVELS)


def true_frames() -> Floats:
    return true_levels(np.arange(0.5, frame_count(LENGTH_S)) * FRAME_S)


def practice_clip() -> Clip:
    times_s = np.linspace(0, LENGTH_S, round(LENGTH_S * _RATE_HZ), endpoint=False)
    return Clip(sounds.hum(true_levels(times_s), _RATE_HZ), _RATE_HZ)


def practice_lag_s(trace: Trace) -> float | None:
    """None if the trace does not follow the hum."""
    if trace.is_empty:
        return None
    truth, followed = true_frames(), trace.frames(frame_count(LENGTH_S + TAIL_S))
    padded = np.pad(truth, (0, len(followed) - len(truth)), "edge")
    if (lag_s := best_lag_s([(movements(followed), movements(padded))], 0, TAIL_S)) is None:
        return None
    earlier = followed[round(lag_s / FRAME_S) :][: len(truth)]
    rated = ~np.isnan(earlier)
    if rated.mean() < 0.7 or np.ptp(earlier[rated]) == 0:
        return None
    follows = np.corrcoef(earlier[rated], truth[rated])[0, 1] >= _LEAST_CORRELATION
    return round(lag_s, 2) if follows else None
