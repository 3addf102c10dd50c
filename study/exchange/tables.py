"""Turns and ratings in a table: CARMA's, NOVA's CSV, and any with named columns."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from study.annotation.trace import FRAME_S, Trace
from study.exchange.sheet import read_sheet
from study.exchange.tiers import (
    UNNAMED_ENDS,
    FormatError,
    Label,
    LabelTier,
    Tier,
    TraceTier,
    media_name,
    number,
)
from study.formats import channels
from study.formats.cells import CellError, numbers, seconds
from study.signals import Floats
from study.text import as_typed

_NAMES = {
    "time": "time t second seconds times timestamp",
    "start": "start begin onset starttime begintime",
    "end": "end offset stop endtime",
    "rater": "rater annotator",
    "value": "rating value score data",
    "media": "recording filename file multimediafile",
    "speaker": "speaker label",
    "text": "text",
    "turn": "turn",
    "low": "minimumvalue scalelow",
    "high": "maximumvalue scalehigh",
    "low_label": "lowerlabel",
    "high_label": "upperlabel",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_NOBODYS = "confidence conf frame index row sample mean average truth midpointvalue numberofsteps"
_NOT_DATA = r"(?i)%%+|total|sum|mean|average"  # CARMA's ruled line, and sums under the rows
_HEADER_WITHIN_ROWS = 100
_FIRST_POLL_S = 0.1  # a log that begins this soon begins with the sound


@dataclass(frozen=True)
class _Table:
    cells: pd.DataFrame  # columns are named by their role, or else by their heading
    headings: dict[str, channels.Label]
    decimal_comma: bool
    facts: dict[str, str]  # by role, from the rows above the header

    def numbers(self, column: str) -> Floats:
        return numbers(self.cells[column], self.headings[column], decimal_comma=self.decimal_comma)

    def seconds(self, column: str) -> Floats:
        heading = self.headings[column]
        cells = self.cells[column]
        if ":" in str(cells.iloc[0]):  # a place in a recording, 1:05, is minutes and seconds
            cells = cells.str.replace(r"^(\d):(\d\d[.,\d]*)$", r"0\1:\2", regex=True)
            cells = cells.str.replace(r"^(\d\d:\d\d[.,\d]*)$", r"0:\1", regex=True)
        times_s = seconds(cells, heading, decimal_comma=self.decimal_comma)
        for line in self.cells.index[np.isnan(times_s)]:
            raise FormatError(f"{heading.text} is empty; fill it in or remove the row", line)
        return times_s

    def words(self, role: str) -> pd.Series:
        if role not in self.cells:
            return pd.Series(self.facts.get(role, ""), self.cells.index)
        cells = self.cells[role].fillna("")
        return cells.map({word: as_typed(word.strip()) for word in cells.unique()})

    def fact(self, role: str) -> str:
        return str(self.words(role).iloc[0])

    def media(self) -> pd.Series:
        words = self.words("media")
        if "media" in self.headings and self.headings["media"].name == "recording":
            return words
        return words.map({word: media_name(word) for word in words.unique()})


def read(path: Path) -> list[Tier]:
    try:
        table = _table(*read_sheet(path))
        return list(_traces(table) if "time" in table.cells else _labels(table))
    except CellError as error:
        raise FormatError(str(error), error.row) from error


def _table(cells: pd.DataFrame, decimal_comma: bool) -> _Table:
    facts: dict[str, str] = {}
    for place, row in enumerate(cells.iloc[:_HEADER_WITHIN_ROWS].fillna("").to_numpy().tolist()):
        if len(row) > 1 and _is_number(row[1]) and _is_number(row[0]):
            return _named(cells.iloc[place:], _nova_headings(cells.iloc[place:]), decimal_comma, {})
        roles = [_ROLE_OF.get(channels.Label.parse(cell).name) for cell in row]
        if {"start", "end"} <= set(roles) or ("time" in roles and sum(map(bool, row)) > 1):
            return _named(cells.iloc[place + 1 :], row, decimal_comma, facts)
        if roles[0] and len(row) > 1:
            facts[roles[0]] = row[1].strip()
    raise FormatError(
        "there is no header that Stresslab knows; ratings need a time_s column and one for each"
        " rater, and turns need start_s and end_s"
    )


def _is_number(cell: str) -> bool:
    with suppress(FormatError):
        number(cell)
        return True
    return False


def _nova_headings(cells: pd.DataFrame) -> list[str]:
    """NOVA's CSV has no header. A trace has up to three columns, all of them numbers."""
    cells = cells.dropna(axis=1, how="all")
    if cells.shape[1] == 2 or (
        cells.shape[1] == 3 and all(map(_is_number, cells.iloc[:100, 2].dropna()))
    ):
        return ["time_s", "value", "confidence"]
    if cells.shape[1] > 4 or (cells.shape[1] == 4 and _cannot_be_labels(cells)):
        raise FormatError("there is no header; add one, such as time_s and the raters’ names")
    return ["start_s", "end_s", "speaker", "confidence"]


def _cannot_be_labels(cells: pd.DataFrame) -> bool:
    """Whether four columns of numbers are ratings over time, and not numbered labels."""
    first = cells.iloc[:100].fillna("")
    return all(map(_is_number, first.iloc[:, 2])) and any(
        number(end) < number(start) for start, end in first.iloc[:, :2].to_numpy()
    )


def _named(
    cells: pd.DataFrame, row: list[str], decimal_comma: bool, facts: dict[str, str]
) -> _Table:
    headings: dict[str, channels.Label] = {}
    places = []
    cells = cells[~cells.iloc[:, 0].fillna("").str.fullmatch(_NOT_DATA)]
    units = cells.iloc[:1].fillna("").to_numpy().ravel().tolist()
    if any(map(str.isdigit, "".join(units))):
        units = []
    cells = cells.iloc[1 if units else 0 :]
    for place, text in enumerate([*row, *[""] * cells.shape[1]][: cells.shape[1]]):
        heading = channels.Label.parse(text, units[place].strip("[]() ") if units else "")
        if heading.name in _NOBODYS.split():
            continue
        if (name := _ROLE_OF.get(heading.name, heading.text)) in headings:
            raise FormatError(f'two columns stand for "{name}"; rename or remove one')
        if name:
            headings[name] = heading
            places.append(place)
        elif place and len(stray := cells.iloc[:, place].dropna()):
            problem = "there are more cells than headings; if commas are decimals, use semicolons"
            raise FormatError(problem, stray.index[0])
    if cells.empty:
        raise FormatError("there are no rows under the header; check the export")
    return _Table(
        cells.iloc[:, places].set_axis(list(headings), axis=1), headings, decimal_comma, facts
    )


def _labels(table: _Table) -> Iterator[LabelTier]:
    times_s = (table.seconds(role).tolist() for role in ("start", "end"))
    words = (table.words(role).tolist() for role in ("speaker", "text"))
    labels = list(map(Label._make, zip(*times_s, *words, strict=True)))
    media = table.media()
    for name, rows in media.groupby(media, sort=False).indices.items():
        yield LabelTier("turns", [labels[row] for row in rows], str(name))


def _traces(table: _Table) -> Iterator[TraceTier]:
    times_s, ends = table.seconds("time"), None
    if table.fact("low") and table.fact("high"):
        ends = number(table.fact("low")), number(table.fact("high"))
    end_labels = (
        table.fact("low_label") or UNNAMED_ENDS[0],
        table.fact("high_label") or UNNAMED_ENDS[1],
    )
    # CARMA, and only CARMA, stamps each rating with the end of the stretch that it stands for.
    stamps_ends = table.headings["time"].name == "second" and ends is not None
    columns = [str(column) for column in table.cells if column not in _NAMES]
    if len(columns) > 1 or "value" in table.cells:  # a column of remarks is nobody's ratings
        columns = [c for c in columns if any(map(_is_number, table.cells[c].dropna()))]
    if "value" in table.cells:
        if columns and not (ends or "rater" in table.cells):
            names = f"{table.headings['value'].text} or {columns[0]}"
            raise FormatError(f"either {names} could hold the ratings; remove the other column")
        columns = ["value"]
    if not columns:
        raise FormatError("there are times but no ratings; add a column for each rater")
    keys = {"media": table.media(), **{r: table.words(r) for r in ("speaker", "rater")}}
    groups = pd.DataFrame(keys).groupby(list(keys), sort=False).indices
    for column in columns:
        values = table.numbers(column)
        for key, rows in groups.items():
            assert isinstance(key, tuple) and isinstance(rows, np.ndarray)
            media, speaker, rater = key
            if "turn" in table.cells:
                rows = rows[np.argsort(times_s[rows], kind="stable")]
            for line in table.cells.index[rows][1:][np.diff(times_s[rows]) < 0]:
                raise FormatError("time runs backwards; sort the rows by time", line)
            trace = _trace(times_s[rows], values[rows], stamps_ends)
            rater = rater if column == "value" else column
            yield TraceTier("", trace, rater, ends, end_labels, media, speaker)


def _trace(times_s: Floats, values: Floats, stamps_ends: bool) -> Trace:
    """Rows left out of an even series are unrated. In a log of movements, the last value holds."""
    steps_s = np.diff(times_s)
    step_s = float(np.median(steps_s[steps_s > 0])) if steps_s.any() else FRAME_S
    if stamps_ends:
        step_s = step_s if len(steps_s) else float(times_s[0])
        times_s = times_s - step_s
    if np.count_nonzero(np.abs(steps_s - step_s) < 0.02 * step_s) > 0.8 * len(steps_s):
        gaps = np.flatnonzero(steps_s > 1.5 * step_s) + 1
        times_s = np.insert(times_s, gaps, times_s[gaps - 1] + step_s)
        values = np.insert(values, gaps, np.nan)
    elif 0 < times_s[0] < _FIRST_POLL_S:
        times_s = np.append(0.0, times_s[1:])
    return Trace.until(times_s[-1] + step_s, times_s, values)
