"""From the time stamps on a file's rows to a rate and evenly spaced times."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from study.formats.cells import CellError, dates, numbers, seconds
from study.formats.channels import Label
from study.formats.source import LONGEST_RECORDING_S, Piece
from study.signals import Floats

_DAY_S = 86400
_HELD_BACK = 2000  # samples; more than share a stamp in any device's packet


class TimeColumn:
    """Reads a table's times, batch after batch, as seconds from the first."""

    def __init__(self, label: Label, *, decimal_comma: bool) -> None:
        self._label, self._decimal_comma = label, decimal_comma
        self.started_at: datetime | None = None
        self.origin_s: float | None = None  # the first time, as the file counts it
        self._last_s = 0.0

    def read(self, cells: pd.Series) -> Floats:
        """NaN where a cell is empty."""
        if (first := cells.first_valid_index()) is None:
            return np.full(len(cells), np.nan)
        times_s = self._seconds(cells, str(cells[first]))
        if not (present := np.isfinite(times_s)).any():
            return np.full(len(cells), np.nan)
        if self.origin_s is None:
            self.origin_s = float(times_s[present][0])
        times_s = np.where(present, (times_s - self.origin_s).round(6), np.nan)
        known_s = times_s[present]
        if (back := np.diff(known_s, prepend=self._last_s) < 0).any():
            problem = "time runs backwards; sort the rows by time"
            raise CellError(problem, cells.index[present][back][0])
        if known_s[-1] > LONGEST_RECORDING_S:
            raise CellError("the times span over 31 days; check the time column's unit")
        self._last_s = known_s[-1]
        return times_s

    def _seconds(self, cells: pd.Series, first: str) -> Floats:
        if re.match(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d", first):
            times_s, start = dates(cells, self._label)
            self.started_at = self.started_at or start
            return times_s
        if not self._label.unit and ":" not in first:
            self._label = replace(self._label, unit=self._evident_unit(cells))
        times_s = seconds(cells, self._label, decimal_comma=self._decimal_comma)
        if ":" not in first:
            if not self._label.unit and self._label.name not in ("ms", "milliseconds"):
                self._label = replace(self._label, unit="s")  # settled by the first rows
        elif self.origin_s is not None:  # a clock, which may have passed midnight since
            behind_s = self.origin_s + self._last_s - times_s[np.isfinite(times_s)][0]
            times_s += _DAY_S * np.floor(behind_s / _DAY_S + 0.5).clip(0)
        return times_s

    def _evident_unit(self, cells: pd.Series) -> str:
        first = numbers(cells.dropna()[:100], self._label, decimal_comma=self._decimal_comma)
        step = (
            (first[-1] - first[0]) / (len(first) - 1)
            if np.isfinite(first).all() and len(first) > 1
            else 1
        )
        if 36_500 < first[0] < 73_000 and step < 9e-4:
            raise CellError(
                f'the column "{self._label.text}" could be seconds, or days as Excel counts them;'
                " rename it time_s, or format it as times"
            )
        # Unix milliseconds. Nanoseconds since a device started would take far larger steps.
        return "ms" if 1e12 < first[0] < 4e12 and step < 500 else ""


@dataclass(frozen=True)
class Pace:
    rate_hz: float
    longest_step_s: float  # a longer one is a gap
    rounding_s: float  # how far a stamp may be from its sample's true time

    @classmethod
    def of(cls, stamps_s: Floats) -> Pace | None:
        """The plainest rate that the stamps allow. None if they do not advance."""
        steps_s = np.diff(stamps_s)
        if not (steps_s > 0).any():
            return None
        longest_s = 1.5 * float(np.percentile(steps_s[steps_s > 0], 90, method="lower"))
        within_s = steps_s[(steps_s >= 0) & (steps_s <= longest_s)]
        rate_hz = float(len(within_s) / within_s.sum())
        rounding_s = min(float(np.ptp(within_s)), 1 / rate_hz) + 1e-6
        runs = 1 + len(steps_s) - len(within_s)  # the ends of each add their rounding
        doubt_hz = rate_hz * rounding_s * (2 * runs**0.5 - 1) / within_s.sum()
        plain = (round(rate_hz, decimals) for decimals in range(12))
        plainest = next((r for r in plain if r and abs(r - rate_hz) <= doubt_hz), rate_hz)
        return cls(float(f"{plainest:.6g}"), longest_s, rounding_s)


class Evener:
    """Evens out the rounding and jitter of stamps between gaps, batch after batch."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._held: Piece | None = None  # starts with the last sample given, at its even time
        self._given, self._resume_s = 0, 0.0

    def __call__(self, stamps_s: Floats, samples: NDArray[Any], *, last: bool) -> Piece:
        if self._held is not None:
            stamps_s = np.concatenate([self._held[0], stamps_s])
            samples = np.concatenate([self._held[1], samples])
        stop = len(stamps_s) if last else len(stamps_s) - _HELD_BACK
        if stop <= self._given:
            self._held = stamps_s, samples
            return stamps_s[:0], samples[:0]
        times_s = self._even(stamps_s)
        piece = times_s[self._given : stop], samples[self._given : stop]
        self._held = stamps_s[stop - 1 :].copy(), samples[stop - 1 :].copy()
        self._given, self._resume_s = 1, times_s[stop - 1]
        return piece

    def _even(self, stamps_s: Floats) -> Floats:
        pace, count = self._pace, len(stamps_s)
        firsts = np.r_[0, np.flatnonzero(np.diff(stamps_s) > pace.longest_step_s) + 1]
        lasts = np.r_[firsts[1:], count] - 1
        starts_s, ends_s = stamps_s[firsts], stamps_s[lasts]
        if self._given:
            starts_s[0] = self._resume_s
        # A run keeps to the rate exactly, unless its stamps show that the clock did not.
        exact_s = starts_s + (lasts - firsts) / pace.rate_hz
        fits = (np.abs(exact_s - ends_s) <= pace.rounding_s) | (ends_s <= starts_s)
        fits &= exact_s < np.r_[starts_s[1:], np.inf]
        knots = np.column_stack([firsts, lasts]).ravel()
        knots_s = np.column_stack([starts_s, np.where(fits, exact_s, ends_s)]).ravel()
        return np.asarray(np.interp(np.arange(count, dtype=np.float64), knots, knots_s))
