"""Tables: a time column with named channels, a column of beat intervals, or the vest's counts."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from study.errors import StresslabError
from study.formats.channels import Label
from study.formats.delimited import filled_lines, located
from study.formats.heading import find_heading
from study.formats.source import (
    Batch,
    Overrides,
    Source,
)
from study.formats.table_file import TableFile
from study.formats.vest import vest_column


class TableSource(Source):
    format = "Table"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        """A folder's vest tables are one recording if no signal is in two of them."""
        folders: dict[Path, dict[Path, list[str]]] = {}
        for file in files if len(files) > 1 else ():
            if names := _vest_names(file):
                folders.setdefault(file.parent, {})[file] = names
        groups = []
        for tables in folders.values():
            names = [name for names in tables.values() for name in names]
            if len(names) == len(set(names)):
                groups.append(tuple(tables))
        grouped = {file for group in groups for file in group}
        return [*groups, *((file,) for file in files if file not in grouped)]

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        self._tables = []
        for path in paths:
            with located(path):
                self._tables.append(TableFile(path, overrides, self))
        columns = [column for table in self._tables for column in table.columns]
        if any(column.counts for column in columns):
            self.format = "Vest table"
        self._line_up()
        self.understand([column.series for column in columns], overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        each = (table.batches(keys) for table in self._tables)
        for batches in itertools.zip_longest(*each, fillvalue=(1.0, {})):
            pieces = {key: piece for _, pieces in batches for key, piece in pieces.items()}
            yield min(share for share, _ in batches), pieces

    def _line_up(self) -> None:
        origins_s = [table.origin_s for table in self._tables if table.origin_s is not None]
        if 0 < len(origins_s) < len(self._tables):
            raise StresslabError(
                f"Only some of the tables beside {self.files[0]} have a time column, so they cannot"
                " be lined up; give it to all of them or to none."
            )
        if len(self._tables) > 1 and not origins_s:
            self.note("The tables have no time column, so they are taken to start together.")
        for table in self._tables:
            table.delay_s = (table.origin_s or 0) - min(origins_s, default=0)
        self.started_at = min(self._tables, key=lambda table: table.delay_s).started_at


def _vest_names(path: Path) -> list[str]:
    """Those of its columns, if it is a text table with none but the vest's."""
    if (heading := find_heading(dict(enumerate(filled_lines(path)[:20])))) is None:
        return []
    labels: list[Label] = [
        label for i, label in enumerate(heading.labels) if i != heading.time_index and label.text
    ]
    return [label.name for label in labels] if all(map(vest_column, labels)) else []
