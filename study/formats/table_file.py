"""One table: its columns as understood from the first rows, and then all its rows."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from study.formats.cells import CellError, numbers
from study.formats.delimited import Delimited, located
from study.formats.heading import find_heading
from study.formats.row_rates import paced_by_rows
from study.formats.source import (
    CHANNEL_CHOICES,
    IGNORED,
    OTHER,
    Batch,
    Column,
    NeedsOverrideError,
    NotARecordingError,
    Overrides,
    Series,
    Source,
    override_of,
    unique,
)
from study.formats.stamps import TimeColumn
from study.formats.table_columns import ColumnReader, Rows, TableColumn
from study.formats.vest import vest_column

_NAME_THEM = "it needs a time_s column with channels such as ecg, or an rr_ms column"


class TableFile:
    def __init__(self, path: Path, overrides: Overrides, source: Source) -> None:
        self._path, self._source, self._file = path, source, Delimited(path)
        if (heading := find_heading(self._file.filled_lines())) is None:
            raise NotARecordingError(f"{path} has no header that Stresslab knows; {_NAME_THEM}.")
        self._heading, self._timed = heading, heading.time_index is not None
        self._decimal_comma = heading.decimal_comma or heading.separator == ";"
        self.origin_s: float | None = None
        self.started_at: datetime | None = None
        self.delay_s = 0.0
        batches = self._rows()
        if (first := next(batches, None)) is None:
            raise CellError("there are no rows under the header; check the export")
        share, rows = first
        # A small table is read only once.
        self._whole = [first, *batches] if share == 1 else None
        if self._timed and self.origin_s is None:
            raise CellError("the time column is empty; check the export")
        columns = self._named(rows, overrides, whole=self._whole is not None)
        if not self._timed:
            columns = paced_by_rows(columns, rows, overrides)
        self.columns = self._surveyed(columns, rows, batches)
        self._ask_for_the_rest(overrides)
        if unplaced := self._unplaced():
            names = ", ".join(column.series.key for column in unplaced)
            source.note(f"These columns of {path.name} have no times, and are left out: {names}.")
            self.columns = [column for column in self.columns if column not in unplaced]

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        wanted = [column for column in self.columns if column.series.key in keys]
        readers = {column.series.key: ColumnReader(column) for column in wanted}
        with located(self._path):
            for share, rows in itertools.chain(self._whole or self._rows(), [(1.0, None)]):
                if rows:
                    for column in wanted:
                        self._note_words(column, rows)
                pieces = {key: reader.read(rows) for key, reader in readers.items()}
                yield share, {key: (t + self.delay_s, v) for key, (t, v) in pieces.items()}

    def _rows(self) -> Iterator[tuple[float, Rows]]:
        heading, index, count = self._heading, self._heading.time_index, 0
        clock = TimeColumn(heading.labels[index or 0], decimal_comma=self._decimal_comma)
        for share, cells in self._file.rows(
            heading.lines,
            heading.separator,
            len(heading.labels),
            decimal_comma=heading.decimal_comma,
            missing_is_empty=self._timed,
        ):
            if index is None:
                places = np.arange(count, count := count + len(cells), dtype=np.float64)
            else:
                places = clock.read(cells[index])
                self.origin_s, self.started_at = clock.origin_s, clock.started_at
            yield share, Rows(cells, places)

    def _named(self, rows: Rows, overrides: Overrides, *, whole: bool) -> list[TableColumn]:
        labels, columns, skipped = self._heading.labels, [], []
        for index, key in enumerate(unique(label.text for label in labels)):
            label, cells = replace(labels[index], text=key), rows.cells[index].dropna()
            wish = override_of(key, overrides)
            channel = wish.channel if wish.channel in CHANNEL_CHOICES else label.channel or OTHER
            if index == self._heading.time_index or (cells.empty and not labels[index].text):
                continue
            values = numbers(cells, label, decimal_comma=True, lenient=True)
            if channel == OTHER and (np.isnan(values).mean() > 0.5 if len(cells) else whole):
                skipped.append(key)
                continue
            series = Series(key, channel, "ms" if channel == "rr" else label.unit, None)
            vest = vest_column(label)
            # With a unit in its heading, it has been converted already.
            counts = bool(vest) and label.unit.lower() in ("", "counts", "raw", "samples")
            if vest and counts:
                series = replace(series, unit=vest.unit, scale=vest.scale)
            columns.append(TableColumn(index, label, series, self._decimal_comma, counts=counts))
        if skipped:
            names = ", ".join(skipped)
            self._source.note(f"These columns of {self._path.name} hold no numbers: {names}.")
        if not columns:
            raise NotARecordingError(f"{self._path} has no column of numbers; {_NAME_THEM}.")
        return columns

    def _surveyed(
        self, columns: list[TableColumn], rows: Rows, later: Iterator[tuple[float, Rows]]
    ) -> list[TableColumn]:
        """Each by the first batch in which it has values: a sensor may be put on late."""
        done = {c.index: c for c in columns if c.series.channel == IGNORED}
        rest = iter(self._whole[1:]) if self._whole else later
        for batch in itertools.chain([rows], (batch for _, batch in rest)):
            for column in columns:
                ready = column.series.channel == OTHER or batch.cells[column.index].count() > 1
                if column.index not in done and ready:
                    done[column.index] = column.surveyed(batch, timed=self._timed)
            if len(done) == len(columns):
                break
        return [done.get(c.index) or c.surveyed(rows, timed=self._timed) for c in columns]

    def _unplaced(self) -> list[TableColumn]:
        return [
            column
            for column in self.columns
            if not column.places_per_s and column.series.channel not in ("rr", IGNORED)
        ]

    def _ask_for_the_rest(self, overrides: Overrides) -> None:
        kept = [column for column in self.columns if column.series.channel != IGNORED]
        named = [
            column
            for column in kept
            if column.series.channel != OTHER
            or column.counts
            or override_of(column.series.key, overrides).channel
        ]
        beats = any(column.series.channel == "rr" for column in kept)
        if kept and not named and self._timed:
            found = ", ".join(column.series.key for column in kept[:8])
            problem = (
                f"has no channel that Stresslab knows (found: {found}); name its columns, such as"
                " ecg or resp, or if it holds annotators’ ratings, add it under Annotation or with"
                " `stresslab ratings import`"
            )
        elif kept and not named:
            problem = f"has no header that Stresslab knows; {_NAME_THEM}"
        elif any(column in named for column in self._unplaced()) and not beats:
            problem = (
                "has no time column, so its sampling rate is unknown; add a time_s column, or give"
                " the rate when you import it"
            )
        else:
            return
        shown = [
            Column(s.key, s.channel, s.unit, s.rate_hz) for s in (c.series for c in self.columns)
        ]
        raise NeedsOverrideError(f"{self._path} {problem}.", shown)

    def _note_words(self, column: TableColumn, rows: Rows) -> None:
        cells = rows.cells[column.index]
        if column.series.channel == OTHER and not pd.api.types.is_numeric_dtype(cells):
            words = cells.astype("string").str.contains(r"(?i)^(?!nan?$|n/a$|null$).*[a-df-z]")
            if words.any():
                name = self._path.name
                self._source.note(f"The words in {column.series.key} of {name} are left out.")
