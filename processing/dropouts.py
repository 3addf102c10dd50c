"""Stretches in which a sensor sends samples, but nothing that it has measured."""

import numpy as np

from study.signals import Mask, Signal


def unchanging(signal: Signal, for_s: float, among: Mask | None = None) -> Mask:
    """Which samples lie in a run of equal values that lasts at least this long."""
    repeats = np.flatnonzero(signal.values[1:] == signal.values[:-1])
    if among is not None:
        repeats = repeats[among[repeats]]
    found, least = np.zeros(len(signal), bool), for_s * (signal.stream.rate_hz or 0)
    if len(repeats) + 1 < least:
        return found
    firsts = repeats[np.diff(repeats, prepend=-2) > 1]
    lasts = repeats[np.diff(repeats, append=len(signal) + 1) > 1] + 1
    lasting = lasts - firsts + 1 >= least
    for first, last in zip(firsts[lasting], lasts[lasting], strict=True):
        found[first : last + 1] = True
    return found


def without(signal: Signal, dropped: Mask) -> Signal:
    if not dropped.any():
        return signal
    return Signal(signal.stream, signal.times_s[~dropped], signal.values[~dropped])
