"""Reading what is left of a session whose file was cut short, as by a copy that broke off."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from study.session.schema import TABLES

# Far more than the rows on one page, so a run this long means that the table has ended.
_MOST_UNREADABLE_IN_A_ROW = 5000


def read_file_header(path: Path) -> bytes:
    """Empty while the session has a write-ahead log, in which a newer header may be."""
    log = path.with_name(f"{path.name}-wal")
    # Closing a file also drops this process's locks on it, so leave one that is in use alone.
    with suppress(FileNotFoundError):
        if log.stat().st_size:
            return b""
    with path.open("rb") as file:
        return file.read(100)


def missing_bytes(file_header: bytes, size: int) -> int:
    """How much shorter the file is than SQLite's own header says."""
    if not file_header.startswith(b"SQLite format 3\0"):
        return 0
    return max(0, _page_bytes(file_header) * int.from_bytes(file_header[28:32]) - size)


def salvage(path: Path, file_header: bytes) -> sqlite3.Connection:
    """A temporary database with every whole record. The file itself is not touched."""
    rescued = sqlite3.connect("")
    rescued.executescript(TABLES)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder) / "cut"))
        # Half a page would be read as if the rest were zeros.
        os.truncate(copy, (size := copy.stat().st_size) - size % _page_bytes(file_header))
        with closing(sqlite3.connect(copy)) as damaged:
            damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a short file
            for pragma in ("application_id", "user_version"):
                value = damaged.execute(f"PRAGMA {pragma}").fetchone()[0]
                rescued.execute(f"PRAGMA {pragma} = {value}")
            names = rescued.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'table'"
            ).fetchall()
            for (table,) in names:
                _copy_rows(damaged, rescued, table)
    rescued.execute("DELETE FROM streams WHERE id NOT IN (SELECT stream FROM chunks)")
    return rescued


def repair(path: Path) -> None:
    """Make a file that was cut short writable again. The damaged one stays beside it."""
    if missing_bytes(file_header := read_file_header(path), path.stat().st_size):
        draft = path.with_name(f"{path.name}.repaired")
        with closing(salvage(path, file_header)) as rescued, closing(sqlite3.connect(draft)) as db:
            rescued.commit()
            rescued.backup(db)
        shutil.copyfile(path, path.with_name(f"{path.name}.damaged"))
        draft.replace(path)


def _page_bytes(file_header: bytes) -> int:
    return max(512, int.from_bytes(file_header[16:18]))


def _copy_rows(damaged: sqlite3.Connection, rescued: sqlite3.Connection, table: str) -> None:
    row_id = unreadable = 0
    while unreadable < _MOST_UNREADABLE_IN_A_ROW:
        row_id += 1
        try:
            row = damaged.execute(f"SELECT * FROM {table} WHERE rowid = ?", (row_id,)).fetchone()
        except sqlite3.DatabaseError:
            unreadable += 1
            continue
        if row is None:
            return
        unreadable = 0
        rescued.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
