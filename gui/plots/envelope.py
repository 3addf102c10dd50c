"""Thinning a signal for drawing, without losing a peak or closing a gap."""

import numpy as np

from study.signals import Floats


def envelope(times_s: Floats, values: Floats, bin_s: float) -> tuple[Floats, Floats]:
    """The least and greatest value in each bin, as two points. Sparse samples pass unchanged."""
    if len(times_s) < 2:
        return times_s, values
    bins = np.floor(times_s / bin_s)
    starts = np.r_[0, np.flatnonzero(np.diff(bins)) + 1]
    if len(times_s) <= 3 * len(starts):
        return times_s, values
    least, greatest = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    # In the order they came, so that a slope stays a slope and does not turn into a saw.
    lasts = np.r_[starts[1:], len(times_s)] - 1
    rising = values[lasts] >= values[starts]
    pairs = np.stack([np.where(rising, least, greatest), np.where(rising, greatest, least)], axis=1)
    return times_s[np.column_stack([starts, lasts]).ravel()], pairs.reshape(-1, *values.shape[1:])


def joined_to_next(times_s: Floats, longest_step_s: float) -> np.ndarray:
    """pyqtgraph's `connect` array: no line is drawn across a gap."""
    return np.diff(times_s, append=np.inf) <= longest_step_s
