"""Getting what has been captured onto the disk, and holding it for as long as the disk is full."""

import shutil
import sqlite3
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from study.events import Event
from study.session.writer import NamedChunk, Row, SessionWriter

_CHECKPOINT_S = 1.0


class Saver:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = SessionWriter(path)
        self.rows: deque[Row] = deque()  # any thread may add to it
        self._held_chunks: list[NamedChunk] = []
        self._held_rows: list[Row] = []
        self._tidied_at = self._retry_at = 0.0
        self.failure: str | None = None
        self.free_bytes = shutil.disk_usage(path.parent).free

    def commit(self, chunks: list[NamedChunk], now_s: float) -> bool:
        """Whether all that was given, now and before, is saved."""
        self._held_chunks += chunks
        self._held_rows += [self.rows.popleft() for _ in range(len(self.rows))]
        if time.monotonic() < self._retry_at:
            return False
        started = time.monotonic()
        try:
            self._writer.append(self._held_chunks, self._held_rows)
        except sqlite3.OperationalError as error:
            if self.failure is None:
                self.rows.append(Event(now_s, "disk_full", {"message": str(error)}))
            self.failure = str(error)
            # Each try takes longer as more is held, and must leave time for everything else.
            self._retry_at = time.monotonic() + max(0.5, 5 * (time.monotonic() - started))
        else:
            if self.failure:
                self.rows.append(Event(now_s, "disk_recovered"))
            self._held_chunks, self._held_rows, self.failure = [], [], None
        if time.monotonic() - self._tidied_at >= _CHECKPOINT_S:
            self._tidied_at = time.monotonic()
            with suppress(sqlite3.OperationalError, OSError):  # a commit reports what is wrong
                self.free_bytes = shutil.disk_usage(self._path.parent).free
                self._writer.checkpoint()
        return self.failure is None

    def fit_clocks(self) -> None:
        with suppress(sqlite3.OperationalError):  # with no room for them, the live times serve
            self._writer.fit_clocks()

    def close(self) -> None:
        """Makes the session one file, which needs room too."""
        while True:
            with suppress(sqlite3.OperationalError):
                return self._writer.close()
            time.sleep(1)
