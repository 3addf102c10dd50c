"""Reading the text that other programs saved, and making users’ words safe to write."""

import gzip
import re
import zlib
from pathlib import Path

from study.errors import StresslabError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d|")  # by Windows


def read_bytes(path: Path, largest_bytes: int) -> bytes:
    """Unpacked, if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > largest_bytes
            content = b"" if too_large else file.read(largest_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise StresslabError(f"{path} cannot be read ({error}); try another copy.") from error
    if too_large or len(content) > largest_bytes:
        raise StresslabError(f"{path} holds over {largest_bytes // 10**6:,} MB; split it.")
    return content


def decoded(content: bytes) -> str:
    """By its byte-order mark, or else as UTF-8, or else as Windows saves it."""
    from bs4 import UnicodeDammit  # slow to import, and the window does not need it to open

    encodings = "utf-8", "windows-1252"
    return (
        (UnicodeDammit(content, user_encodings=encodings).unicode_markup or "") if content else ""
    )


def as_text(cell: str) -> str:
    """The words in a form that a spreadsheet will not run as a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def as_typed(cell: str) -> str:
    """Undoes `as_text`."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def file_name(words: str) -> str:
    """One that any system takes, and that stays in its folder."""
    name = re.sub(r"[^\w .()+-]", "_", words).encode()[:180].decode(errors="ignore").strip(" .")
    return f"{name}_" if _RESERVED.fullmatch(name) else name
