"""What one column of a table is, judged by its first rows, and how the rest of it is read."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from study.formats.cells import CellError, counts, intervals_ms, numbers
from study.formats.channels import Label
from study.formats.intervals import beat_times_s, is_held, rising, unheld
from study.formats.source import OTHER, Piece, Series
from study.formats.stamps import Evener, Pace
from study.signals import DEVICE_RATES, Floats

NOTHING: Piece = np.empty(0), np.empty(0)


class Rows(NamedTuple):
    cells: pd.DataFrame
    places: Floats  # each row's time in seconds or, with no time column, its number from 0


@dataclass(frozen=True)
class TableColumn:
    index: int
    label: Label
    series: Series
    decimal_comma: bool
    places_per_s: float | None = 1.0  # None if the rows say nothing of time
    pace: Pace | None = None
    counts: bool = False  # in the vest's raw counts
    held: bool = False

    def present(self, rows: Rows) -> tuple[Floats, Floats]:
        """The times and values of the cells that have one."""
        cells, channel = rows.cells[self.index], self.series.channel
        if channel == "rr" and not self.counts:
            values = intervals_ms(cells, self.label)
        elif self.counts and self.series.scale != 1:
            values = counts(cells, self.label, decimal_comma=self.decimal_comma)
        else:
            lenient = channel == OTHER
            values = numbers(cells, self.label, decimal_comma=self.decimal_comma, lenient=lenient)
        present = np.isfinite(values)
        if channel in DEVICE_RATES and self.counts:
            present &= values > 0  # the vest's way of saying that it does not know
        if channel not in ("rr", OTHER) and (untimed := present & np.isnan(rows.places)).any():
            raise CellError("a row has values but no time; fill it in", cells.index[untimed][0])
        if channel == OTHER:
            present &= np.isfinite(rows.places)
        times_s = rows.places / (self.places_per_s or 1)
        return (times_s, values) if present.all() else (times_s[present], values[present])

    def surveyed(self, rows: Rows, *, timed: bool) -> TableColumn:
        """With the rate that these rows show, or the way in which they hold beats."""
        times_s, values = self.present(rows)
        if self.series.channel == "rr":
            values_ms = values * self.series.scale
            held = bool(self.places_per_s) and is_held(values_ms, times_s)
            return replace(
                self, held=held, places_per_s=self.places_per_s if timed or held else None
            )
        if not timed or (self.series.channel == OTHER and not _is_regular(times_s, rows)):
            return self
        pace = Pace.of(times_s) or Pace.of(rows.places[np.isfinite(rows.places)])
        if pace is None:
            raise CellError("the times do not advance, so the sampling rate is unknown; check them")
        return replace(self, series=replace(self.series, rate_hz=pace.rate_hz), pace=pace)


class ColumnReader:
    """Takes each batch of rows in turn."""

    def __init__(self, column: TableColumn) -> None:
        self._column = column
        self._even = Evener(column.pace) if column.pace else None
        self._beats, self._earliest_s = [NOTHING], 0.0

    def read(self, rows: Rows | None) -> Piece:
        """None ends the table."""
        column = self._column
        times_s, values = NOTHING if rows is None else column.present(rows)
        if self._even:
            return self._even(times_s, values, last=rows is None)
        if column.series.channel != "rr":
            if len(times_s) and not column.series.rate_hz:  # several rows may share a stamp
                times_s = rising(times_s.clip(self._earliest_s))
                self._earliest_s = times_s[-1] + 1e-6
            return times_s, values
        # Beats are few, and where one stands depends on those after it.
        self._beats.append(_changes(times_s, values) if column.held else (times_s, values))
        if rows is not None:
            return NOTHING
        times_s, values = map(np.concatenate, zip(*self._beats, strict=True))
        scale = column.series.scale
        if column.held:
            times_s, values = _changes(times_s, values)
            times_s, values_ms = unheld(values * scale, times_s)
            return times_s, values_ms / scale
        stamps_s = times_s[values > 0] if column.places_per_s else None
        return beat_times_s(values[values > 0] * scale, stamps_s), values[values > 0]


def _changes(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    changed = (np.diff(values, prepend=np.nan) != 0) & np.isfinite(times_s)
    return times_s[changed], values[changed]


def _is_regular(times_s: Floats, rows: Rows) -> bool:
    """Codes typed beside some rows must keep their own times."""
    if len(times_s) > 0.9 * len(rows.places):
        return True
    strides = np.diff(np.searchsorted(rows.places[np.isfinite(rows.places)], times_s))
    return len(strides) > 10 and bool(np.mean(np.abs(strides - np.median(strides)) <= 1) > 0.9)
