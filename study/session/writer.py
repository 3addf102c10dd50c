"""Appending to a session file. Only the recorder does this."""

import json
import math
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from study.clock import ClockSegment
from study.clock_fit import PACKET, fit_clock
from study.events import Event
from study.field import Package
from study.scores import Score, Vitals
from study.session.schema import APPLICATION_ID, FORMAT_VERSION, LONGEST_CHUNK_S, TABLES, Header
from study.signals import Chunk

Row = Event | Score | Vitals | ClockSegment | Package
NamedChunk = tuple[str, Chunk]

_TABLE_OF = {Event: "events", Score: "scores", Vitals: "vitals", ClockSegment: "clock_segments"}
_TABLE_OF[Package] = "packages"
_READERS_PATIENCE_S = 5.0


def create_session(path: Path, header: Header, started_at: datetime) -> None:
    """Make an empty session. Raises FileExistsError rather than touch a file that is there."""
    path.touch(exist_ok=False)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"BEGIN; PRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; {TABLES}"
        )
        db.execute("INSERT INTO header VALUES (?)", (json.dumps(asdict(header)),))
        _insert_row(db, ClockSegment(0, started_at))
        db.commit()


def consolidate(path: Path) -> bool:
    """Fold the write-ahead log into the session, so that it is one file that can be copied.

    Returns False, changing nothing, while another program has it open or it cannot be written.
    """
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=0)) as db:
        return bool(db.execute("PRAGMA journal_mode = DELETE").fetchone()[0] == "delete")
    return False


class SessionWriter:
    def __init__(self, path: Path, *, draft: bool = False) -> None:
        """A draft is thrown away after a crash, so it needs no log and no syncing."""
        self._path = path
        self._db = sqlite3.connect(path)
        self._db.execute(f"PRAGMA journal_mode = {'OFF' if draft else 'WAL'}")
        self._db.execute(f"PRAGMA synchronous = {'OFF' if draft else 'FULL'}")
        self._db.execute("PRAGMA fullfsync = ON")  # macOS's plain sync stops at the drive's cache

    def append(self, chunks: Iterable[NamedChunk] = (), rows: Iterable[Row] = ()) -> None:
        """Save all of these in one commit, or none of them."""
        by_stream: dict[str, list[Chunk]] = {}
        for name, chunk in chunks:
            by_stream.setdefault(name, []).append(chunk)
        with self._db:
            for name, of_stream in by_stream.items():
                self._insert_chunks(name, of_stream)
            for row in rows:
                _insert_row(self._db, row)

    def fit_clocks(self) -> None:
        """With every packet in, each device's samples can be placed better than they were live."""
        query = (
            "SELECT first_s, last_s, arrival_s, run_s, device_ns FROM chunks"
            " WHERE stream = ? AND run_s IS NOT NULL ORDER BY first_s"
        )
        with self._db:
            for (stream_id,) in self._db.execute("SELECT id FROM streams").fetchall():
                packets = np.fromiter(self._db.execute(query, (stream_id,)), PACKET)
                if len(packets):
                    knots = fit_clock(packets).astype("<f8").tobytes()
                    self._db.execute(
                        "INSERT INTO clock_fits VALUES (NULL, ?, ?)", (stream_id, knots)
                    )

    def checkpoint(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self._db.execute("PRAGMA wal_checkpoint(FULL)")
        self._db.close()
        deadline_s = time.monotonic() + _READERS_PATIENCE_S
        while not consolidate(self._path) and time.monotonic() < deadline_s:
            time.sleep(0.02)

    def _insert_chunks(self, name: str, chunks: list[Chunk]) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO streams VALUES (NULL, ?, ?, ?)",
            (name, chunks[0].samples.dtype.str, json.dumps(asdict(chunks[0].stream))),
        )
        query = "SELECT id, dtype FROM streams WHERE name = ?"
        stream_id, dtype = self._db.execute(query, (name,)).fetchone()
        self._db.executemany(
            "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    stream_id,
                    piece.first_s,
                    piece.last_s,
                    piece.arrival_s,
                    *(vars(piece.timing).values() if piece.timing else (None,) * 3),
                    piece.samples.astype(dtype, casting="safe", copy=False).tobytes(),
                )
                for whole in joined(chunks)
                for piece in _short_pieces(whole)
            ),
        )


def _insert_row(db: sqlite3.Connection, row: Row) -> None:
    if isinstance(row, ClockSegment):
        values = [row.start_s, row.started_at.isoformat(timespec="milliseconds")]
    elif isinstance(row, Package):
        values = list(vars(row).values())
    else:
        *values, details = asdict(row).values()
        values.append(json.dumps(details))
    db.execute(f"INSERT INTO {_TABLE_OF[type(row)]} VALUES (NULL{', ?' * len(values)})", values)


def joined(chunks: list[Chunk]) -> Iterator[Chunk]:
    """Join seamless neighbours that carry no device timing: fewer rows, and nothing raw is lost."""
    runs: list[list[Chunk]] = []
    for chunk in chunks:
        if runs and _is_exact(chunk) and _follows(runs[-1][-1], chunk):
            runs[-1].append(chunk)
        elif len(chunk.samples):
            runs.append([chunk])
    for run in runs:
        samples = np.concatenate([chunk.samples for chunk in run])
        yield replace(run[-1], samples=samples, first_s=run[0].first_s)


def _is_exact(chunk: Chunk) -> bool:
    """Whether the chunk's times follow from its first one and the stream's rate alone."""
    if chunk.timing or chunk.stream.rate_hz is None:
        return False
    span_s = (len(chunk.samples) - 1) * chunk.stream.period_s
    return abs(chunk.last_s - chunk.first_s - span_s) < 1e-7


def _follows(before: Chunk, after: Chunk) -> bool:
    step_s = after.first_s - before.last_s
    return _is_exact(before) and abs(step_s - after.stream.period_s) < 1e-7


def _short_pieces(chunk: Chunk) -> Iterator[Chunk]:
    span_s, count = chunk.last_s - chunk.first_s, len(chunk.samples)
    if span_s <= LONGEST_CHUNK_S:
        yield chunk
        return
    size = max(1, math.floor(LONGEST_CHUNK_S * (count - 1) / span_s))
    for first in range(0, count, size):
        yield chunk.part(first, min(count, first + size))
