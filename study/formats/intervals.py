"""Placing beat intervals in time."""

import itertools

import numpy as np
import pandas as pd

from study.formats.cells import CellError
from study.formats.source import LONGEST_RECORDING_S
from study.signals import Floats

_MOST_JITTER_S = 1.0  # of a packet's arrival
_MOST_EQUAL_BEATS = 8  # a value that is held for longer has stuck


def beat_times_s(values_ms: Floats, stamps_s: Floats | None = None) -> Floats:
    """When each interval ends. With no stamps, the first one starts the recording."""
    ends_s = np.cumsum(values_ms) / 1000
    if len(ends_s) and ends_s[-1] > LONGEST_RECORDING_S:
        raise CellError("the intervals add up to over 31 days; check that they are milliseconds")
    if stamps_s is None or not len(ends_s):
        return ends_s
    # Straps stamp several intervals at once: the last of them ends at the stamp.
    stamps_s = np.nan_to_num(np.fmax.accumulate(stamps_s))
    last_of_stamp = np.searchsorted(stamps_s, stamps_s, side="right") - 1
    return rising(stamps_s - (ends_s[last_of_stamp] - ends_s))


def beats_near(values_ms: Floats, arrivals_s: Floats) -> Floats:
    """Spaced by the intervals, and moved back to their arrival where beats were lost."""
    ends_s = np.cumsum(np.nan_to_num(values_ms, posinf=0).clip(0)) / 1000
    delays_s = pd.Series(arrivals_s - ends_s).rolling(15, center=True, min_periods=1).median()
    return rising(ends_s + np.array([*itertools.accumulate(delays_s.tolist(), _steady)]))


def _steady(held_s: float, delay_s: float) -> float:
    return delay_s if abs(delay_s - held_s) > _MOST_JITTER_S else held_s


def rising(times_s: Floats) -> Floats:
    """A time before the start, or not after the one before it, follows on by a microsecond."""
    nudges_s = np.arange(len(times_s)) * 1e-6
    floors_s = np.maximum.accumulate(times_s.clip(0) - nudges_s)
    return np.where(floors_s == times_s - nudges_s, times_s, floors_s + nudges_s)


def is_held(values_ms: Floats, stamps_s: Floats) -> bool:
    """Whether each interval is repeated until the next beat, as a logger's rows do."""
    if len(values_ms) < 3:
        return False
    overfull = values_ms[1:].sum() / 1000 > 1.3 * (stamps_s[-1] - stamps_s[0])
    return bool(overfull and np.mean(np.diff(values_ms) == 0) > 0.25)


def unheld(changes_ms: Floats, changes_s: Floats) -> tuple[Floats, Floats]:
    """The times and values of the beats, from each new value of a held column and its time.

    Equal beats in a row show as no change, but as a longer wait for the next one.
    """
    waits_ms = 1000 * np.diff(changes_s) - changes_ms[1:]
    repeats = np.round(waits_ms / changes_ms[:-1].clip(1)).clip(0) * (changes_ms[1:] > 0)
    counts = np.r_[np.where(repeats < _MOST_EQUAL_BEATS, repeats + 1, 1), 1].astype(int)
    counts[changes_ms <= 0] = 0
    values_ms = np.repeat(changes_ms, counts)
    places = np.arange(len(values_ms)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(changes_s, counts) + places * values_ms / 1000, values_ms
