"""The cells of a CSV or Excel file, as text."""

import csv
import io
import zipfile
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd

from study.exchange.tiers import LARGEST_FILE_BYTES, FormatError, text_of
from study.text import read_bytes

_MOST_COLUMNS, _MOST_CELLS = 1000, 50_000_000


def read_sheet(path: Path) -> tuple[pd.DataFrame, bool]:
    """Indexed by line, without empty rows and columns; and whether a comma is surely a decimal."""
    separator = ";"
    if path.suffix.lower() == ".xlsx":
        rows = excel_rows(path)
    else:
        text = text_of(path)
        try:
            rows = _split(text, separator := _separator(text))
        except csv.Error as error:
            raise FormatError(f"the rows cannot be told apart ({error}); save it again") from error
    filled = {line: row for line, row in enumerate(rows, start=1) if "".join(row).strip()}
    if not filled:
        raise FormatError("there is nothing; check the export")
    width = max(map(len, filled.values()))
    if width > _MOST_COLUMNS or width * len(filled) > _MOST_CELLS:
        raise FormatError("there are over 1,000 columns or 50 million cells; split it")
    even = [row + [""] * (width - len(row)) for row in filled.values()]
    cells = pd.DataFrame(even, index=list(filled), dtype=object)
    return cells.mask(cells == "").dropna(axis=1, how="all"), separator == ";"


def _split(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _separator(text: str) -> str:
    """The first that splits most of the last lines alike. Titles stand at the top."""
    ending = "\n".join([line for line in text[-20_000:].splitlines() if line.strip()][-50:])
    for separator in ";\t,| ":
        widths = Counter(map(len, _split(ending, separator)))
        if widths[1] <= widths.total() / 2:
            return separator
    return ","


def excel_rows(path: Path) -> list[list[str]]:
    import openpyxl  # slow to import, and seldom needed

    content = io.BytesIO(read_bytes(path, LARGEST_FILE_BYTES))
    try:
        if sum(m.file_size for m in zipfile.ZipFile(content).infolist()) > LARGEST_FILE_BYTES:
            raise OverflowError
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
        tables = (
            [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
            for sheet in sheets
        )
        filled = [rows for rows in tables if any(map(any, rows))]
    except OverflowError as error:
        raise FormatError("there is over 200 MB once unpacked; split it") from error
    except (zipfile.BadZipFile, ParseError, KeyError, ValueError, OSError) as error:
        raise FormatError("there is no Excel workbook that opens; save it again") from error
    if len(filled) > 1:
        raise FormatError("several sheets have content; save the one to be read by itself")
    return filled[0] if filled else []
