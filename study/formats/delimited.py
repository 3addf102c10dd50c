"""The rows of a text table or workbook, a batch at a time."""

import csv
import gzip
import io
import itertools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from study.errors import StresslabError
from study.formats.cells import CellError
from study.formats.source import BATCH_SAMPLES
from study.text import encoding_of, is_packed, reading, refuse_past

LARGEST_TABLE_BYTES = 10_000_000_000
MOST_COLUMNS = 1000
_START_BYTES = 200_000
_FIRST_LINES = 200
_NOT_ASCII = bytes(range(128, 256))


class _Lines(io.TextIOWrapper):
    def read(self, size: int | None = -1) -> str:
        text = super().read(size)
        if len(text) > _START_BYTES and "\n" not in text:  # pandas would hold all of it
            raise CellError("a row has over 200,000 characters; check the export")
        return text


class Delimited:
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """Given the content, the path only names it."""
        self.path = path
        self._content = _workbook_as_text(path) if path.suffix.lower()[:4] == ".xls" else content
        with self._open() as (file, _):
            start = file.read(_START_BYTES)
        # The last character may have been cut in two.
        self._encoding = encoding_of(start.rstrip(_NOT_ASCII))
        text = start.decode(self._encoding, "replace").removeprefix("\ufeff")
        lines = itertools.islice(io.StringIO(text, newline=None), _FIRST_LINES)
        self._first_lines = [line.rstrip("\n")[:100_000] for line in lines]

    def filled_lines(self) -> dict[int, str]:
        """The first few that are not empty, by their number from 1."""
        return {n: line for n, line in enumerate(self._first_lines, 1) if line.strip(' \t,;|"')}

    def rows(
        self,
        skipped: int,
        separator: str,
        width: int,
        *,
        decimal_comma: bool = False,
        missing_is_empty: bool = True,
    ) -> Iterator[tuple[float, pd.DataFrame]]:
        """The share read so far, and the next rows that are not empty, indexed by line.

        Where rows count the time, one that says "NaN" must not pass for an empty one.
        """
        if width > MOST_COLUMNS:
            raise CellError(f"there are over {MOST_COLUMNS:,} columns; split it")
        with self._open() as (file, share), _Lines(file, self._encoding, "replace") as text:
            for _ in range(skipped):
                text.readline()
            with _parsing():
                batches = pd.read_csv(
                    text,
                    sep=separator,
                    names=range(width + 1),
                    index_col=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=max(2, BATCH_SAMPLES // max(2, width)),
                    low_memory=False,
                    decimal="," if decimal_comma else ".",
                    keep_default_na=missing_is_empty,
                    na_values=[""],
                )
            while True:
                with _parsing():
                    if (cells := next(batches, None)) is None:
                        return
                # A packed file is judged by how it has unpacked so far.
                refuse_past(self.path, file.tell() / share(), LARGEST_TABLE_BYTES)
                cells.index += skipped + 1
                if (spilled := cells[width].first_valid_index()) is not None:
                    raise CellError(
                        "there are more cells than headings; if commas are decimals, use"
                        " semicolons",
                        int(str(spilled)),
                    )
                del cells[width]
                if cells[0].hasnans:
                    cells = cells.dropna(how="all")
                if len(cells):
                    yield share(), cells

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        """The unpacked bytes, and a function that gives the share of them that has been read."""
        path, content = self.path, self._content
        with reading(path), path.open("rb") if content is None else io.BytesIO(content) as raw:
            size = path.stat().st_size if content is None else len(content)
            refuse_past(path, size, LARGEST_TABLE_BYTES)
            file = gzip.GzipFile(fileobj=raw) if is_packed(path) else raw
            yield file, lambda: max(1, raw.tell()) / max(1, size)


@contextmanager
def located(path: Path) -> Iterator[None]:
    """Says in which file, and on which line, a cell is wrong."""
    try:
        yield
    except CellError as error:
        place = "" if error.row is None else f", line {error.row}"
        raise StresslabError(f"In {path}{place}, {error}.") from error


def filled_lines(path: Path) -> list[str]:
    """A text file's first few. One that cannot be read has none; opening it says why."""
    try:
        return (
            [] if ".xls" in path.suffix.lower() else list(Delimited(path).filled_lines().values())
        )
    except StresslabError:
        return []


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about long rows, which are refused
            yield
    except pd.errors.ParserError as error:
        cause = str(error).strip().rpartition(": ")[2]
        raise CellError(f"the rows do not match the header ({cause}); even them out") from error


def _workbook_as_text(path: Path) -> bytes:
    from study.exchange.sheet import excel_rows
    from study.exchange.tiers import FormatError

    if path.suffix.lower() == ".xls":
        raise StresslabError(f"{path} is in Excel’s old format; save it as .xlsx or CSV.")
    text = io.StringIO()
    try:
        csv.writer(text, delimiter="\t").writerows(excel_rows(path))
    except FormatError as error:
        raise StresslabError(f"In {path}, {error}.") from error
    return text.getvalue().encode()
