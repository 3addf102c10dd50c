"""The append-only log of what annotators did, and the ratings that follow from it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from study.annotation.database import Database
from study.annotation.records import new_id
from study.annotation.trace import NO_TRACE, Trace

Kind = Literal["take", "imported", "score", "flag", "undo"]

ENTRY_TABLES = """
CREATE TABLE IF NOT EXISTS entries (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, made_ms INTEGER NOT NULL, kind TEXT NOT NULL,
    score REAL, text TEXT NOT NULL, trace BLOB);
CREATE INDEX IF NOT EXISTS entries_by_job ON entries (job, kind, id);
CREATE INDEX IF NOT EXISTS undone ON entries (text) WHERE kind = 'undo';
CREATE VIEW IF NOT EXISTS standing AS SELECT * FROM entries
    WHERE kind != 'undo' AND id NOT IN (SELECT text FROM entries WHERE kind = 'undo');
CREATE VIEW IF NOT EXISTS done AS SELECT job FROM standing WHERE kind != 'take';
"""


class Entry(NamedTuple):
    id: str
    job: str
    made_ms: int
    kind: Kind
    score: float | None = None
    text: str = ""  # a flag's reason, or the id of the entry that is undone
    trace: Trace | None = None


@dataclass
class Rating:
    trace: Trace = NO_TRACE
    score: float | None = None
    flag: str = ""


def now_ms(after: Iterable[Entry] = ()) -> int:
    """Entries keep their order even if the computer's clock is put back."""
    return max([time.time_ns() // 10**6, *(entry.made_ms + 1 for entry in after)])


def undoing(entries: Iterable[Entry]) -> list[Entry]:
    return [Entry(new_id(), entry.job, now_ms(), "undo", text=entry.id) for entry in entries]


def rating_from(standing: Iterable[Entry]) -> Rating:
    rating = Rating()
    for entry in standing:
        if entry.trace is None:
            rating.score, rating.flag = entry.score, entry.text
        else:
            first = rating.trace is NO_TRACE
            rating.trace = entry.trace if first else entry.trace.over(rating.trace)
    return rating


class EntryLog:
    """Entries have unique ids, so logs from several computers can be joined in any order."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, entries: Sequence[Entry]) -> int:
        """Returns how many were new."""
        with self._database.writing() as db:
            return insert_entries(db, entries)

    def everything(self) -> list[Entry]:
        return self._select("entries")

    def standing(self, job: str) -> list[Entry]:
        """What has not been undone, oldest first."""
        return self._select("standing WHERE job = ?", job)

    def standing_by_job(self, jobs: Sequence[str] | None = None) -> dict[str, list[Entry]]:
        chosen = "standing WHERE job IN (SELECT value FROM json_each(?))", json.dumps(jobs)
        by_job: dict[str, list[Entry]] = {}
        for entry in self._select("standing") if jobs is None else self._select(*chosen):
            by_job.setdefault(entry.job, []).append(entry)
        return by_job

    def done_among(self, jobs: Sequence[str]) -> set[str]:
        query = "SELECT job FROM done WHERE job IN (SELECT value FROM json_each(?))"
        with self._database.reading() as db:
            return {job for (job,) in db.execute(query, [json.dumps(jobs)])}

    def _select(self, source: str, *parameters: str) -> list[Entry]:
        with self._database.reading() as db:
            rows = db.execute(f"SELECT * FROM {source} ORDER BY made_ms, id", parameters).fetchall()
        return [Entry._make((*row[:-1], row[-1] and _unpacked(row[-1]))) for row in rows]


def insert_entries(db: sqlite3.Connection, entries: Sequence[Entry]) -> int:
    rows = [(*entry[:-1], entry.trace and _packed(entry.trace)) for entry in entries]
    return db.executemany("INSERT OR IGNORE INTO entries VALUES (?,?,?,?,?,?,?)", rows).rowcount


def _packed(trace: Trace) -> bytes:
    return np.array([trace.times_s, trace.values], "<f8").tobytes()


def _unpacked(blob: bytes) -> Trace:
    numbers = np.frombuffer(blob, "<f8")
    return Trace(numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :])
