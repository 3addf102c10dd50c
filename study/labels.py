"""A `labels.csv`: a row for each phase of a recording, or for each clip of speech."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from study.errors import StresslabError
from study.exchange.sheet import read_sheet
from study.exchange.tiers import FormatError
from study.formats.cells import CellError, numbers, seconds
from study.formats.channels import Label
from study.signals import Floats, Span

# The headings that may stand for each thing. The first that a table has is taken.
_FILE = "file", "filename", "recording", "path"
PERSON = "subject", "participant", "speaker", "person", "subject_id", "participant_id", "id", "code"
_START, _END = ("start_s", "start_time", "onset", "begin"), ("end_s", "end_time", "offset", "stop")
_TASK = "phase", "task", "step", "condition", "label"
STRESS, AROUSAL = ("stress",), ("arousalclassderived", "arousal")
SELF_REPORT = "self_report", "rating", "stress_rating", "self_reported_stress"
_WORDS = dict.fromkeys(("high", "yes", "true", "stress"), "1")
_WORDS |= dict.fromkeys(("low", "no", "false", "rest"), "0")


class Shares(NamedTuple):
    values: Floats  # from 0 to 1, and NaN where a cell is empty
    heading: str
    ends: Span


class LabelsTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            cells, self._decimal_comma = read_sheet(path)
            self._columns = _columns(cells)
            self.files = [path.parent / name.replace("\\", "/") for name in self._filled(_FILE)]
            if not self.files:
                raise FormatError("there are no rows under the header; fill it in, or remove it")
            self.tasks = self.words(_TASK)
            self.spans = self._spans()  # (0, 0) for a whole file
            self._refuse_overlaps()

    def has(self, names: Sequence[str]) -> bool:
        return bool((column := self._column(names)) and column[0].notna().any())

    def words(self, names: Sequence[str]) -> list[str]:
        column = self._column(names)
        return [word.strip() for word in column[0].fillna("")] if column else [""] * len(self.files)

    def people(self) -> list[str]:
        with self._explained():
            return self._filled(PERSON)

    def shares(self, names: Sequence[str], ends: Span | None = None) -> Shares:
        with self._explained():
            cells, heading = self._needed(names)
            named = cells.map(
                lambda cell: _WORDS.get(cell.strip().lower(), cell), na_action="ignore"
            )
            values = numbers(named, heading, decimal_comma=self._decimal_comma)
            if not len(known := values[~np.isnan(values)]):
                raise FormatError(
                    f"the column {heading.text} is empty; fill it in, or name another"
                )
            low, high = ends or _usual_range(known, heading, rated=names == SELF_REPORT)
            shares = (values - low) / (high - low)
            for line in cells.index[(shares < 0) | (shares > 1)]:
                raise FormatError(
                    f"{heading.text} is not from {low:g} to {high:g}; correct or empty it", line
                )
        return Shares(shares, heading.text, (low, high))

    def _column(self, names: Sequence[str]) -> tuple[pd.Series, Label] | None:
        keys = (Label.parse(name).name for name in names)
        return next((self._columns[key] for key in keys if key in self._columns), None)

    def _needed(self, names: Sequence[str]) -> tuple[pd.Series, Label]:
        if (column := self._column(names)) is None:
            raise FormatError(f"there is no {names[0]} column; add one")
        return column

    def _filled(self, names: Sequence[str]) -> list[str]:
        cells, heading = self._needed(names)
        for line in cells.index[cells.isna()]:
            raise FormatError(f"{heading.text} is empty; fill it in or remove the row", line)
        return [word.strip() for word in cells]

    def _spans(self) -> list[Span]:
        if not self._column([*_START, *_END]):
            return [(0.0, 0.0)] * len(self.files)
        length = None if self._column(_END) else self._column(["duration", "length"])
        columns = self._needed(_START), length or self._needed(_END)
        starts_s, ends_s = (self._seconds(*column) for column in columns)
        ends_s = ends_s + starts_s * (length is not None)
        for line in columns[0][0].index[~((starts_s >= 0) & (starts_s < ends_s) & (ends_s < 3e6))]:
            raise FormatError("the phase does not have a start before its end; correct it", line)
        return list(zip(starts_s.tolist(), ends_s.tolist(), strict=True))

    def _seconds(self, cells: pd.Series, heading: Label) -> Floats:
        """With no unit, a phase's times are seconds; and 3:05 is minutes and seconds."""
        with_hours = cells.str.replace(
            r"^\s*(\d+):(\d\d([.,]\d+)?)\s*$",
            lambda found: "{}:{:02}:{}".format(*divmod(int(found[1]), 60), found[2]),
            regex=True,
        )
        in_seconds = replace(heading, unit=heading.unit or "s")
        return seconds(with_hours, in_seconds, decimal_comma=self._decimal_comma)

    def _refuse_overlaps(self) -> None:
        phases = defaultdict(list)
        for row in zip(self.files, self.words(PERSON), self.spans, self.tasks, strict=True):
            phases[row[:2]].append(row[2:])
        for (file, _), own in phases.items():
            for (before, one), (after, other) in itertools.pairwise(sorted(own)):
                if not after[1]:
                    raise FormatError(
                        f"{file.name} has several rows but no times; add start_s and end_s"
                    )
                if after[0] < before[1] - 1:
                    raise FormatError(
                        f"{one} and {other} of {file.name} overlap; correct their times"
                    )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (FormatError, CellError) as error:
            line = error.row if isinstance(error, CellError) else error.line
            place = f", line {line}" if line else ""
            raise StresslabError(f"In {self.path}{place}, {error}.") from error


def _columns(cells: pd.DataFrame) -> dict[str, tuple[pd.Series, Label]]:
    """Under the first line that names a file column; a title may stand above it."""
    for line in cells.index[:100]:
        headings = {c: Label.parse(str(text)) for c, text in cells.loc[line].dropna().items()}
        if any(heading.name in _FILE for heading in headings.values()):
            return {h.name: (cells.loc[line + 1 :][c], h) for c, h in headings.items()}
    return {}


def _usual_range(values: Floats, heading: Label, *, rated: bool) -> Span:
    """By most of the labels, so that a code for a missing value is refused and not believed."""
    if set(values.tolist()) == {1, 2} and not rated:
        return 1, 2
    most = np.percentile(values, 90, method="lower" if len(values) > 10 else "higher")
    if values.max() <= 7 and (most > 1 or (rated and (values % 1 == 0).all())):
        raise FormatError(
            f"{heading.text} could run to 5, 7 or 10; give its range, or put it on 0 to 100"
        )
    return 0, next((top for top in (1, 10) if most <= top), 100)
