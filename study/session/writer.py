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

from study.events import Event
from study.scores import Score, Vitals
from study.session.schema import APPLICATION_ID, FORMAT_VERSION, LONGEST_CHUNK_S, TABLES, Header
from study.signals import Chunk

Row = Event | Score | Vitals
NamedChunk = tuple[str, Chunk]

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
        db.execute(
            "INSERT INTO clock_segments VALUES (NULL, 0, ?)",
            (started_at.isoformat(timespec="milliseconds"),),
        )
        db.commit()


def consolidate(path: Path) -> bool:
    """Fold the write-ahead log into the session, so that it is one file that can be copied.

    Returns False, changing nothing, while another program has it open or it cannot be written.
    """
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=0)) as db:
        return bool(db.execute("PRAGMA journal_mode = DELETE").fetchone()[0] == "delete")
    return False


class SessionWriter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._db = sqlite3.connect(path)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")

    def append(self, chunks: Iterable[NamedChunk] = (), rows: Iterable[Row] = ()) -> None:
        """Save all of these in one commit, or none of them."""
        by_stream: dict[str, list[Chunk]] = {}
        for name, chunk in chunks:
            by_stream.setdefault(name, []).append(chunk)
        with self._db:
            for name, of_stream in by_stream.items():
                self._insert_chunks(name, of_stream)
            for row in rows:
                self._insert_row(row)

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
            "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (
                (
                    stream_id,
                    piece.first_s,
                    piece.last_s,
                    piece.arrival_s,
                    piece.device_ns,
                    piece.samples.astype(dtype, casting="safe", copy=False).tobytes(),
                )
                for joined in _joined(chunks)
                for piece in _short_pieces(joined)
            ),
        )

    def _insert_row(self, row: Row) -> None:
        match row:
            case Event():
                self._db.execute(
                    "INSERT INTO events VALUES (NULL, ?, ?, ?)",
                    (row.time_s, row.kind, json.dumps(row.details)),
                )
            case Score():
                *fields, modalities = asdict(row).values()
                self._db.execute(
                    "INSERT INTO scores VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (*fields, json.dumps(modalities)),
                )
            case Vitals():
                *fields, verdicts = asdict(row).values()
                self._db.execute(
                    "INSERT INTO vitals VALUES (NULL, ?, ?, ?, ?, ?)",
                    (*fields, json.dumps(verdicts)),
                )


def _joined(chunks: list[Chunk]) -> Iterator[Chunk]:
    """Join seamless neighbours that carry no device stamp: fewer rows, and nothing raw is lost."""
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
    if chunk.device_ns is not None or chunk.stream.rate_hz is None:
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
    step_s = span_s / (count - 1)
    size = max(1, math.floor(LONGEST_CHUNK_S / step_s))
    for first in range(0, count, size):
        samples = chunk.samples[first : first + size]
        first_s = chunk.first_s + first * step_s
        last_s = first_s + (len(samples) - 1) * step_s
        yield replace(chunk, samples=samples, first_s=first_s, last_s=last_s)
