"""Reading the numbers and times in a table's cells, as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd

from study.clock import in_local_zone
from study.formats.channels import Label
from study.signals import Floats

_SECONDS_PER = {
    "s": 1.0,
    "sec": 1.0,
    "second": 1.0,
    "seconds": 1.0,
    "min": 60.0,
    "us": 1e-6,
    "µs": 1e-6,
    "ns": 1e-9,
}
_SECONDS_PER |= {"ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3}
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+"
_CLOCK = r"(?i)(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)\s*([ap]m)?"
_DAY_S = 86400.0


class CellError(ValueError):
    """Says what is wrong and how to fix it. `row` is the table's index of the cell, if one is."""

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem)
        self.row = row


def numbers(
    cells: pd.Series, label: Label, *, decimal_comma: bool, lenient: bool = False
) -> Floats:
    """NaN where a cell is empty, or holds words if `lenient`.

    `decimal_comma` says that a lone comma is surely not a group's.
    """
    with suppress(ValueError):  # most columns need none of what follows
        return cells.to_numpy(np.float64, na_value=np.nan)
    text = cells.astype("string").str.replace(r"[\s'’]|,+$", "", regex=True).str.replace("−", "-")
    text = text.mask(text.str.lower().isin(["", "-", "na", "n/a", "nan", "null"]))
    with_comma = text[text.str.contains(",", regex=False).fillna(False)]
    if with_comma.str.contains(r",.*\.").any():
        text = text.str.replace(",", "")
    elif len(with_comma):
        if not decimal_comma and with_comma.str.fullmatch(_GROUPED.format(mark=",")).all():
            raise CellError(
                f'"{with_comma.iloc[0]}" in {label.text} could be a decimal or thousands; save the'
                " numbers without thousands separators",
                with_comma.index[0],
            )
        grouped = text.str.contains(",") | text.str.fullmatch(_GROUPED.format(mark="."))
        text = text.mask(grouped.fillna(False), text.str.replace(".", "")).str.replace(",", ".")
    values = pd.to_numeric(text, errors="coerce")
    if not lenient:
        _refuse_unread(cells[values.isna() & text.notna()], f"in {label.text} is not a number")
    return values.to_numpy(np.float64, na_value=np.nan)


def counts(cells: pd.Series, label: Label, *, decimal_comma: bool) -> Floats:
    """A converter's raw counts, in which 32.452 can only have been a thousands separator."""
    values = numbers(cells, label, decimal_comma=decimal_comma)
    if (broken := np.isfinite(values) & (values != np.floor(values))).any():
        raise CellError(
            f'"{cells[broken].iloc[0]}" in {label.text} is not a whole count; save it without'
            " thousands separators or, if it is converted already, put the unit in the header",
            cells.index[broken][0],
        )
    return values


def seconds(cells: pd.Series, label: Label, *, decimal_comma: bool) -> Floats:
    """A time column as seconds, from any origin; NaN where a cell is empty."""
    filled = cells.dropna()
    if len(filled) and ":" in str(filled.iloc[0]):
        return _clock_seconds(cells, label)
    values = numbers(cells, label, decimal_comma=decimal_comma)
    if factor := _SECONDS_PER.get(label.unit.lower()) or _SECONDS_PER.get(label.name):
        return values * factor
    # Steps this small would mean over 10 kHz if they were milliseconds.
    if len(filled) < 2 or (np.nanmax(values) - np.nanmin(values)) / (len(filled) - 1) < 0.1:
        return values
    raise CellError(
        f'the column "{label.text}" has no unit; rename it {label.name}_s or {label.name}_ms'
    )


def dates(cells: pd.Series, label: Label) -> tuple[Floats, datetime]:
    """ISO dates as seconds since 1970, and the first as an aware date. It must have one.

    Dates with no offset are in this computer's time zone, as it was at the first of them.
    """
    text = cells.astype("str")
    first = str(cells.dropna().iloc[0]).strip()
    if "," in first:
        text = text.str.replace(",", ".")
    parsed = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    unread = parsed.isna() | (parsed.dt.year < 1900) | (parsed.dt.year > 2200)
    _refuse_unread(
        cells[unread & cells.notna()], f"in {label.text} is not a date like 2026-03-01 14:05:09.250"
    )
    start = parsed.dropna().iloc[0].floor("us").to_pydatetime()
    if not re.search(r":.*(Z|[+-]\d\d(:?\d\d)?)$", first):
        start = start.replace(tzinfo=None)
    since_s = (parsed - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return np.asarray(since_s, np.float64), in_local_zone(start)


def intervals_ms(cells: pd.Series, label: Label) -> Floats:
    values = numbers(cells, label, decimal_comma=True)
    present = values[~np.isnan(values)]
    if not len(present):
        return values
    # No beat lasts 10 ms or 10 s. So a small value is seconds, or 1,024 ms read as a decimal.
    if _SECONDS_PER.get(label.unit.lower()) == 1 and np.median(present) >= 10:
        raise CellError(f"{label.text} holds milliseconds, not seconds; rename it rr_ms")
    _refuse_unread(cells[values < 0], f"in {label.text} is not a beat interval")
    return np.where(values < 10, np.round(values * 1000, 6), values)


def _clock_seconds(cells: pd.Series, label: Label) -> Floats:
    """Only the time of day is read, so the order of day and month cannot be mistaken."""
    parts = cells.astype("string").str.extract(_CLOCK)
    _refuse_unread(
        cells[parts[0].isna() & cells.notna()], f"in {label.text} is not a time like 14:05:09.250"
    )
    hours, minutes, secs = (
        parts[i].str.replace(",", ".").astype("Float64").to_numpy(np.float64, na_value=np.nan)
        for i in range(3)
    )
    half_day = parts[3].str.lower().fillna("").to_numpy()
    hours = np.where(half_day == "", hours, hours % 12 + 12 * (half_day == "pm"))
    times_s = np.asarray(hours * 3600 + minutes * 60 + secs, np.float64)
    present = ~np.isnan(times_s)
    past_midnight = np.diff(times_s[present], prepend=0) < -_DAY_S / 2
    times_s[present] += _DAY_S * np.cumsum(past_midnight)
    return times_s


def _refuse_unread(cells: pd.Series, problem: str) -> None:
    if len(cells):
        shown = str(cells.iloc[0])[:40]
        raise CellError(f'"{shown}" {problem}; correct or empty that cell', cells.index[0])
