"""SQLite files that are opened for one short transaction at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from study.documents import saving_in
from study.errors import StresslabError
from study.sqlite_files import sqlite_uri

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"SLAN")
_REVISION = """CREATE TABLE IF NOT EXISTS revision (id INTEGER PRIMARY KEY, number INTEGER);
INSERT OR IGNORE INTO revision VALUES (1, 0);"""


class Database:
    """No connection is kept, so any thread may use it, and at rest it is one whole file."""

    def __init__(self, path: Path, tables: str) -> None:
        self.path = path
        with saving_in(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self.reading("rwc") as db:
            if not db.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                db.executescript(
                    f"BEGIN IMMEDIATE; {_REVISION} {tables}"
                    f" PRAGMA application_id = {_APPLICATION_ID};"
                    f" PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
                )
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise StresslabError(f"{path} does not hold Stresslab’s ratings; restore a copy.")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise StresslabError(f"{path} was saved by a newer Stresslab; update to open it.")

    def revision(self) -> int:
        """Grows with every change."""
        with self.reading() as db:
            return int(db.execute("SELECT number FROM revision").fetchone()[0])

    @contextmanager
    def reading(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        address = sqlite_uri(self.path, mode)
        try:
            with closing(
                sqlite3.connect(address, timeout=15, isolation_level=None, uri=True)
            ) as db:
                yield db
        except sqlite3.Error as error:
            raise StresslabError(
                f"{self.path} cannot be used ({error}); check its disk, or restore a copy."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is on the disk when the block ends, or none of it."""
        with self.reading() as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            if db.total_changes:
                db.execute("UPDATE revision SET number = number + 1")
            db.execute("COMMIT")
