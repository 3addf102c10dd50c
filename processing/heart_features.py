"""What a heart model may read: how a window differs from the person's own baseline."""

import math
from collections.abc import Callable, Iterable
from statistics import median

import numpy as np

from processing.intervals import Intervals

# Variability this small is mostly timing error; adding it also keeps a steady heart finite.
_TIMING_NOISE_MS = 5.0
_ENOUGH_PAIRS = 30


def _heart_rate(window: Intervals, baseline: Intervals) -> float:
    return math.log(window.heart_rate_bpm() / baseline.heart_rate_bpm())


def _rmssd(window: Intervals, baseline: Intervals) -> float:
    return math.log(
        (window.rmssd_ms() + _TIMING_NOISE_MS) / (baseline.rmssd_ms() + _TIMING_NOISE_MS)
    )


def _quicker_swings(window: Intervals, baseline: Intervals) -> float:
    """How much sooner the heart rate turns around, which follows quicker breathing.

    Slower swings count only a little: speaking slows them too, and is no sign of calm.
    """
    (usual, usual_pairs), (now, pairs) = _smoothness(baseline), _smoothness(window)
    # Many small gaps leave few unbroken runs, and a correlation from those is mostly chance.
    trust = min(1.0, min(pairs, usual_pairs) / _ENOUGH_PAIRS) ** 2
    return trust * max(-0.1, usual - now)


def _smoothness(intervals: Intervals) -> tuple[float, int]:
    """The correlation of each change in interval with the next, and how many pairs it rests on."""
    changes_ms = intervals.changes_ms
    paired = ~np.isnan(changes_ms[1:] * changes_ms[:-1])
    if not paired.any():
        return 0.0, 0
    limit_ms = 3 * median(np.abs(changes_ms[~np.isnan(changes_ms)]).tolist()) + _TIMING_NOISE_MS
    changes_ms = np.clip(changes_ms, -limit_ms, limit_ms)
    these, following = changes_ms[:-1][paired], changes_ms[1:][paired]
    power = np.mean(these**2 + following**2) / 2
    return float(np.mean(these * following) / (power + _TIMING_NOISE_MS**2)), len(these)


FEATURES: dict[str, Callable[[Intervals, Intervals], float]] = {
    "heart_rate": _heart_rate,
    "rmssd": _rmssd,
    "quicker_swings": _quicker_swings,
}


def changes_from_baseline(
    names: Iterable[str], window: Intervals, baseline: Intervals
) -> list[float]:
    return [FEATURES[name](window, baseline) for name in names]
