"""Reading the text that other programs saved, and making users’ words safe to write."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from study.errors import StresslabError

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d|")  # by Windows


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read or unpack the file into a sentence."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise StresslabError(f"{path} cannot be read ({error}); try another copy.") from error


def refuse_past(path: Path, size_bytes: float, largest_bytes: int) -> None:
    if size_bytes > largest_bytes:
        raise StresslabError(f"{path} holds over {largest_bytes // 10**6:,} MB; split it.")


def read_bytes(path: Path, largest_bytes: int) -> bytes:
    """Unpacked, if its name ends in .gz."""
    with reading(path), gzip.open(path) if is_packed(path) else path.open("rb") as file:
        refuse_past(path, path.stat().st_size, largest_bytes)
        content = file.read(largest_bytes + 1)
    refuse_past(path, len(content), largest_bytes)
    return content


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def decoded(content: bytes) -> str:
    """By its byte-order mark, or else as UTF-8, or else as Windows saves it."""
    return (_decoding(content).unicode_markup or "") if content else ""


def encoding_of(content: bytes) -> str:
    """The one that `decoded` would use."""
    return (content and _decoding(content).original_encoding) or "utf-8"


def _decoding(content: bytes) -> UnicodeDammit:
    from bs4 import UnicodeDammit  # slow to import, and the window does not need it to open

    return UnicodeDammit(content, user_encodings=("utf-8", "windows-1252"))


def as_text(cell: str) -> str:
    """The words in a form that a spreadsheet will not run as a formula."""
    if _SIGNED_NUMBER.fullmatch(cell):
        return cell
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def as_typed(cell: str) -> str:
    """Undoes `as_text`."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def file_name(words: str) -> str:
    """One that any system takes, and that stays in its folder."""
    name = re.sub(r"[^\w .()+-]", "_", words).encode()[:180].decode(errors="ignore").strip(" .")
    stem, dot, endings = name.partition(".")
    return f"{stem}_{dot}{endings}" if _RESERVED.fullmatch(stem.rstrip()) else name
