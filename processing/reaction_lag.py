"""How late one trace follows another."""

from collections.abc import Iterable

import numpy as np

from study.annotation.trace import FRAME_S
from study.signals import Floats

# A reaction's timing scatters by about half a second, so nothing quicker can be placed in time.
SCATTER = np.exp(-0.5 * (np.arange(-38, 39) * FRAME_S / 0.5) ** 2)


def movements(frames: Floats) -> Floats:
    """Lags are found from these and not from levels, since nothing moves outside a turn: a short
    turn then needs no guess about what lies beyond its ends."""
    steps = np.diff(frames)
    return np.where(np.isnan(steps), 0, steps)


def best_lag_s(
    pairs: Iterable[tuple[Floats, Floats]], earliest_s: float, latest_s: float
) -> float | None:
    """Each pair is a follower's and a leader's movements. None if they match at no such lag."""
    earliest, latest = round(earliest_s / FRAME_S), round(latest_s / FRAME_S)
    reach = max(-earliest, latest) + len(SCATTER) // 2
    match, margin = np.zeros(2 * reach + 1), np.zeros(reach)
    for follower, leader in pairs:
        match += np.correlate(np.concatenate([margin, follower, margin]), leader, "valid")
    allowed = np.convolve(match, SCATTER, "same")[reach + earliest : reach + latest + 1]
    return float((earliest + allowed.argmax()) * FRAME_S) if allowed.max() > 0 else None
