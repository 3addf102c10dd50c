"""Tables that describe their own columns, and how they are written."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from study.formats.bids_layout import MISSING, escaped
from study.text import as_text

Row = Mapping[str, Any]  # a column that it lacks is missing


class Column(NamedTuple):
    meaning: str
    unit: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    about: str
    columns: dict[str, Column]

    def without(self, *names: str) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if name not in names}


_DICTIONARY = Table(
    "dictionary",
    "A row for each column of each table. In all of them, an empty cell is missing.",
    {
        "table": Column("The name of the table’s file, without its ending"),
        "column": Column("The column’s name"),
        "unit": Column("Its unit; empty for words, counts and ratios"),
        "meaning": Column("What it holds"),
        "rows": Column("What a row of that table stands for"),
    },
)


@contextmanager
def writing(path: Path, table: Table) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Gives a function that adds rows. A file that ends in .tsv is written as BIDS wants it."""
    is_bids = path.suffix == ".tsv"
    cell = _tsv_cell if is_bids else _csv_cell
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        # With its own line ending, the CSV dialect quotes a lone carriage return as well.
        writer = csv.writer(file, "excel-tab", lineterminator="\n") if is_bids else csv.writer(file)
        writer.writerow(table.columns)
        yield lambda rows: writer.writerows([cell(r.get(c)) for c in table.columns] for r in rows)


@contextmanager
def writing_all(
    folder: Path, tables: Iterable[Table], suffix: str
) -> Iterator[Callable[[Mapping[str, Iterable[Row]]], None]]:
    """Gives a function that adds rows to the tables that it names."""
    with ExitStack() as stack:
        adders = {
            t.name: stack.enter_context(writing(folder / (t.name + suffix), t)) for t in tables
        }

        def add(found: Mapping[str, Iterable[Row]]) -> None:
            for name, rows in found.items():
                adders[name](rows)

        yield add


def write_csv(folder: Path, table: Table, rows: Iterable[Row]) -> None:
    with writing(folder / f"{table.name}.csv", table) as add:
        add(rows)


def write_dictionary(folder: Path, tables: Iterable[Table]) -> None:
    rows = (
        {"table": table.name, "column": name, "rows": table.about, **column._asdict()}
        for table in (*tables, _DICTIONARY)
        for name, column in table.columns.items()
    )
    write_csv(folder, _DICTIONARY, rows)


def _csv_cell(value: object) -> str:
    if isinstance(value, str):
        return as_text(value)
    return (
        f"{value + 0:.10g}" if isinstance(value, float) and math.isfinite(value) else _plain(value)
    )


def _tsv_cell(value: object) -> str:
    return (escaped(value) if isinstance(value, str) else _plain(value)) or MISSING


def _plain(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return str(int(value) if isinstance(value, bool) else value)
