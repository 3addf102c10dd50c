"""Taking a person's speech, or a stretch of it, out of an annotation project for good."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from study.annotation.database import Database
from study.annotation.entries import ENTRY_TABLES
from study.annotation.project import open_database
from study.annotation.records import Track, Turn, codes_of
from study.annotation.track_files import TrackFiles
from study.signals import Span

_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Share:
    """What one project file holds of one person."""

    file: Path
    tracks: list[Track]  # that are theirs alone
    turns: list[Turn]  # in those, and in recordings that they share
    jobs: list[str]
    ratings: int
    packs: list[str]  # in words

    def remove(self) -> None:
        own = {track.id for track in self.tracks}
        for track_id in own:
            _files(self.file, track_id).remove()
        for track_id in {turn.track for turn in self.turns} - own:
            spans = [(t.start_s, t.end_s) for t in self.turns if t.track == track_id]
            _files(self.file, track_id).silence(spans)
        with _deleting(open_database(self.file)) as db:
            _delete(db, "entries", "job", self.jobs)
            _delete(db, "jobs", "id", self.jobs)
            _delete(db, "turns", "id", [turn.id for turn in self.turns])
            _delete(db, "tracks", "id", own)


def share_of(file: Path, code: str) -> Share:
    code = code.casefold()
    with open_database(file).reading() as db:
        tracks = {row[0]: Track._make(row) for row in db.execute("SELECT * FROM tracks")}
        own = [track for track in tracks.values() if code in codes_of(track)]
        every = (Turn._make(row[:-1]) for row in db.execute("SELECT * FROM turns"))
        turns = [turn for turn in every if code in codes_of(tracks[turn.track], turn.speaker)]
        ids = [json.dumps([turn.id for turn in turns])]
        jobs = [job for (job,) in db.execute(f"SELECT id FROM jobs WHERE turn {_AMONG}", ids)]
        rated = f"SELECT count(DISTINCT job) FROM entries WHERE job {_AMONG}"
        (ratings,) = db.execute(rated, [json.dumps(jobs)]).fetchone()
        packs = db.execute(
            "SELECT name, date(made_at) FROM packs JOIN annotators ON annotators.id = annotator"
            f" WHERE annotator IN (SELECT annotator FROM jobs WHERE packed AND turn {_AMONG})",
            ids,
        ).fetchall()
    said = [f"Pack for {name}, made on {day}" for name, day in packs]
    return Share(file, own, turns, jobs, ratings, said)


def forget_ratings(log_file: Path, jobs: Collection[str]) -> None:
    with _deleting(Database(log_file, ENTRY_TABLES)) as db:
        _delete(db, "entries", "job", jobs)


def redact_turns(file: Path, session_name: str, span: Span) -> None:
    """Its sound is silenced, and each turn that it touches is dropped and loses its words."""
    with _deleting(open_database(file)) as db:
        query = "SELECT id, session_start_s, length_s FROM tracks WHERE session = ?"
        for track_id, offset_s, length_s in db.execute(query, [session_name]).fetchall():
            start_s, end_s = span[0] - offset_s, span[1] - offset_s
            if start_s < length_s and end_s > 0:
                _files(file, track_id).silence([(start_s, end_s)])
                db.execute(
                    "UPDATE turns SET dropped = 1, text = ''"
                    " WHERE track = ? AND start_s < ? AND end_s > ?",
                    (track_id, end_s, start_s),
                )


def _files(project_file: Path, track_id: str) -> TrackFiles:
    return TrackFiles(project_file.with_name("audio"), track_id)


def _delete(db: sqlite3.Connection, table: str, column: str, ids: Collection[str]) -> None:
    db.execute(f"DELETE FROM {table} WHERE {column} {_AMONG}", [json.dumps(list(ids))])


@contextmanager
def _deleting(database: Database) -> Iterator[sqlite3.Connection]:
    with database.writing() as db:
        yield db
    with database.reading() as db:
        db.execute("VACUUM")  # or the old bytes would stay in the file's spare room
