"""The only changes that a finished session ever gets: redaction, and losing a retired model."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import numpy as np

from study.copying import checksum, note_checksum, noted_checksum, replacing
from study.errors import StresslabError
from study.session.reader import Session
from study.session.schema import LONGEST_CHUNK_S

RETIRED = "The model that made these scores was retired."


def redact_audio(path: Path, start_s: float, end_s: float) -> None:
    """The stretch becomes a gap in every audio stream."""
    with redacting(path, start_s, end_s):
        pass


def redacting(path: Path, start_s: float, end_s: float) -> AbstractContextManager[None]:
    """The slow part is done on entering, and the file changes only if the block ends well."""

    def cut(db: sqlite3.Connection) -> None:
        for name, span in spans.items():
            _cut_out(db, name, *span)
        same = "FROM events WHERE time_s = ? AND kind = 'redaction' AND details = ?"
        db.execute(f"DELETE {same}", (start_s, details))
        db.execute("INSERT INTO events VALUES (NULL, ?, 'redaction', ?)", (start_s, details))

    with Session(path) as session:
        spans = {
            name: [session.as_placed(name, time_s) for time_s in (start_s, end_s)]
            for name, stream in session.streams().items()
            if stream.channel == "audio"
        }
    details = json.dumps({"end_s": end_s})
    return _rewriting(path, cut)


def forget_model(path: Path) -> None:
    details = json.dumps(
        {"summary": RETIRED, "wrist_summary": RETIRED, "shipped": False, "json": None}
    )
    query = "UPDATE events SET details = ? WHERE kind = 'model'"
    with _rewriting(path, lambda db: db.execute(query, [details])):
        pass


def _cut_out(db: sqlite3.Connection, name: str, start_s: float, end_s: float) -> None:
    stream, dtype = db.execute("SELECT id, dtype FROM streams WHERE name = ?", [name]).fetchone()
    touched = "FROM chunks WHERE stream = ? AND first_s >= ? AND first_s <= ? AND last_s >= ?"
    span = stream, start_s - LONGEST_CHUNK_S, end_s, start_s
    at_the_edges = f"SELECT * {touched} AND (first_s < ? OR last_s > ?)"
    rows = db.execute(at_the_edges, (*span, start_s, end_s)).fetchall()
    db.execute(f"DELETE {touched}", span)
    for _, _, first_s, last_s, arrival_s, *_, blob in rows:
        samples = np.frombuffer(blob, dtype)
        times_s = np.linspace(first_s, last_s, len(samples))
        for kept in filter(np.any, (times_s < start_s, times_s > end_s)):
            db.execute(
                "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, NULL, NULL, NULL, ?)",
                (stream, *times_s[kept][[0, -1]], arrival_s, samples[kept].tobytes()),
            )
    db.execute("DELETE FROM streams WHERE id NOT IN (SELECT stream FROM chunks)")


@contextmanager
def _rewriting(path: Path, change: Callable[[sqlite3.Connection], object]) -> Iterator[None]:
    """Whole or not at all, with no trace of the old bytes. Equal files come out equal."""
    was_sound = (noted := noted_checksum(path)) and noted == checksum(path)
    try:
        with replacing(path) as draft:
            with closing(sqlite3.connect(shutil.copyfile(path, draft))) as db:
                with db:
                    change(db)
                db.execute("VACUUM")
            yield
    except sqlite3.Error as error:
        raise StresslabError(f"{path} cannot be rewritten ({error}); check its disk.") from error
    if was_sound:
        note_checksum(path, checksum(path))
