"""Text tables: a time column with named channels, or a column of beat intervals."""

import csv
import io
import itertools
import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from study.errors import StresslabError
from study.formats.cells import CellError, intervals_ms, numbers, seconds
from study.formats.channels import Column, Label, signals_from
from study.recording import LoadedRecording
from study.signals import Floats
from study.text import decoded, read_bytes

LARGEST_TABLE_BYTES = 1_000_000_000
LONGEST_RECORDING_S = 31 * 86400
_HEADER_WITHIN_LINES = 100
_UNIT = re.compile(r"([\[(]?[A-Za-zµ°%/^²:.]{1,14}2?[\])]? *)?")
_TIME_NAMES = {"time", "t", "timestamp", "elapsedtime", "elapsed", "datetime", "seconds", "times"}


@dataclass(frozen=True)
class _Heading:
    line: int  # counted from 1, as an editor shows it
    separator: str
    labels: list[Label]

    @property
    def time_index(self) -> int | None:
        return next((i for i, label in enumerate(self.labels) if label.name in _TIME_NAMES), None)

    @property
    def channels(self) -> dict[int, str]:
        found = {i: label.channel_and_axis() for i, label in enumerate(self.labels)}
        return {i: pair[0] for i, pair in found.items() if pair}


def read_table(path: Path) -> LoadedRecording:
    text = decoded(read_bytes(path, LARGEST_TABLE_BYTES))
    heading = _find_heading(path, text)
    try:
        columns = _columns(*_take_units(_cells(text, heading), heading))
    except CellError as error:
        place = "" if error.row is None else f", line {heading.line + 1 + error.row}"
        raise StresslabError(f"In {path}{place}, {error}.") from error
    return LoadedRecording(path, signals_from(path, columns))


def _find_heading(path: Path, text: str) -> _Heading:
    """The first line that names the columns; titles and notes may stand above it."""
    lines = itertools.islice(io.StringIO(text[:100_000], newline=None), _HEADER_WITHIN_LINES)
    untimed, intervals_only = False, None
    for number, line in enumerate(lines, start=1):
        # A semicolon wins a tie, so that a lone column may hold decimal commas.
        splits = {mark: next(csv.reader([line], delimiter=mark)) for mark in ";\t,|"}
        separator = max(splits, key=lambda mark: len(splits[mark]))
        heading = _Heading(number, separator, [Label.parse(cell) for cell in splits[separator]])
        channels = set(heading.channels.values())
        if channels and heading.time_index is not None:
            return heading
        if "rr" in channels:
            intervals_only = heading  # the last such line, since a title may mention RR too
        untimed |= bool(channels)
    if intervals_only:
        return intervals_only
    if untimed:
        raise StresslabError(
            f"{path} has no time column, so its sampling rate is unknown; add a time_s column."
        )
    raise StresslabError(
        f"{path} has no header that Stresslab knows; it needs a time_s column with channels such"
        " as ecg, or an rr_ms column."
    )


def _cells(text: str, heading: _Heading) -> pd.DataFrame:
    """The rows under the heading, indexed by their distance from it."""
    width = len(heading.labels)
    try:
        with warnings.catch_warnings(action="ignore"):  # about mixed cells, which are read later
            cells = pd.read_csv(
                io.StringIO(text, newline=None),
                sep=heading.separator,
                skiprows=heading.line,
                names=range(width + 1),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise CellError(f"the rows do not match the header ({error}); even them out") from error
    if len(spilled := cells[width].dropna()):
        problem = "there are more cells than headings; if commas are decimals, use semicolons"
        raise CellError(problem, spilled.index[0])
    if (cells := cells.dropna(how="all")).empty:
        raise CellError("there are no rows under the header; check the export")
    return cells


def _take_units(cells: pd.DataFrame, heading: _Heading) -> tuple[pd.DataFrame, _Heading]:
    """Some programs put the units in a row of their own, under the names."""
    first = ["" if pd.isna(cell) else str(cell) for cell in cells.iloc[0]]
    if not all(map(_UNIT.fullmatch, first)):
        return cells, heading
    labels = [
        replace(label, unit=label.unit or unit.strip("[]() "))
        for label, unit in zip(heading.labels, first, strict=False)
    ]
    return cells.iloc[1:], replace(heading, labels=labels)


def _columns(cells: pd.DataFrame, heading: _Heading) -> list[Column]:
    labels, channels = heading.labels, heading.channels
    decimal_comma = heading.separator == ";"
    times_s = None
    if (index := heading.time_index) is not None:
        times_s = seconds(cells[index], labels[index], decimal_comma=decimal_comma)
        times_s = _from_zero(times_s, cells.index)
    columns = []
    for index, channel in channels.items():
        if channel == "rr":
            columns.append(_interval_column(intervals_ms(cells[index], labels[index]), times_s))
        elif times_s is not None:
            values = numbers(cells[index], labels[index], decimal_comma=decimal_comma)
            if (untimed := np.isnan(times_s) & ~np.isnan(values)).any():
                raise CellError("a row has values but no time; fill it in", cells.index[untimed][0])
            columns.append(_sampled_column(labels[index], times_s, values))
    return columns


def _from_zero(times_s: Floats, rows: pd.Index) -> Floats:
    present = np.isfinite(times_s)
    known_s = times_s[present]
    if not len(known_s):
        raise CellError("the time column is empty; check the export")
    if (back := np.diff(known_s) < 0).any():
        raise CellError("time runs backwards; sort the rows by time", rows[present][1:][back][0])
    if known_s[-1] - known_s[0] > LONGEST_RECORDING_S:
        raise CellError("the times span over 31 days; check the time column's unit")
    return np.asarray(np.where(present, np.round(times_s - known_s[0], 6), np.nan), np.float64)


def _interval_column(values_ms: Floats, times_s: Floats | None) -> Column:
    present = np.isfinite(values_ms) & (values_ms > 0)
    ends_s = np.cumsum(values_ms[present]) / 1000
    if len(ends_s) and ends_s[-1] > LONGEST_RECORDING_S:
        raise CellError("the intervals add up to over 31 days; check that they are milliseconds")
    if times_s is not None and len(ends_s):
        # Straps stamp several intervals at once: the last of them ends at the stamp.
        stamps_s = pd.Series(times_s[present]).ffill().fillna(0).to_numpy()
        last_of_stamp = np.searchsorted(stamps_s, stamps_s, side="right") - 1
        ends_s = np.maximum.accumulate(stamps_s - (ends_s[last_of_stamp] - ends_s))
    return Column(Label.parse("rr", "ms"), None, ends_s, values_ms[present])


def _sampled_column(label: Label, times_s: Floats, values: Floats) -> Column:
    """Find the rate, and even out the rounding of the time stamps between gaps."""
    present = np.isfinite(values)
    if present.sum() >= 2:
        times_s, values = times_s[present], values[present]
    steps_s = np.diff(times_s)
    if not (steps_s > 0).any():
        raise CellError("the times do not advance, so the sampling rate is unknown; check them")
    breaks = steps_s > 1.5 * np.percentile(steps_s[steps_s > 0], 90, method="lower")
    rate_hz = float(f"{(~breaks).sum() / steps_s[~breaks].sum():.6g}")
    ends = np.flatnonzero(np.r_[True, breaks] | np.r_[breaks, True])
    return Column(label, rate_hz, np.interp(np.arange(len(times_s)), ends, times_s[ends]), values)
