"""Taking a person's speech, or a stretch of it, out of an annotation project for good."""

import itertools
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from study.annotation.database import Database
from study.annotation.entries import ENTRY_TABLES
from study.annotation.project import open_database
from study.annotation.records import Track, Turn, codes_of
from study.annotation.track_files import TrackFiles
from study.participant import without_code
from study.signals import Span

_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Share:
    """What one project file holds of one person."""

    file: Path
    code: str = ""
    tracks: Sequence[Track] = ()  # that are theirs alone
    shared: Mapping[Track, list[Span]] = field(default_factory=dict)  # each with what to silence
    turns: Sequence[Turn] = ()  # in both kinds
    jobs: Sequence[str] = ()
    ratings: int = 0
    packs: Sequence[str] = ()  # in words

    def remove(self) -> None:
        for track in self.tracks:
            _files(self.file, track.id).remove()
        for track, spans in self.shared.items():
            _files(self.file, track.id).silence(spans)
        with _deleting(open_database(self.file)) as db:
            _delete(db, "entries", "job", self.jobs)
            _delete(db, "jobs", "id", self.jobs)
            _delete(db, "turns", "id", [turn.id for turn in self.turns])
            _delete(db, "tracks", "id", [track.id for track in self.tracks])
            db.create_function("scrubbed", 1, partial(without_code, code=self.code))
            for track in self.shared:
                names = ", ".join(f"{n} = scrubbed({n})" for n in ("name", "stem", "folder"))
                db.execute(f"UPDATE tracks SET {names} WHERE id = ?", [track.id])
                db.execute("UPDATE turns SET source = scrubbed(source) WHERE track = ?", [track.id])


def share_of(file: Path, code: str, everyone: Collection[str]) -> Share:
    """`everyone` has the study's codes, in lower case."""
    key, own, shared, theirs = code.casefold(), [], {}, list[Turn]()
    owners = cache(partial(codes_of, is_code=everyone.__contains__))
    with open_database(file).reading() as db:
        for track in map(Track._make, db.execute("SELECT * FROM tracks").fetchall()):
            rows = db.execute("SELECT * FROM turns WHERE track = ? ORDER BY start_s", [track.id])
            turns = {Turn._make(row[:-1]): row[-1] for row in rows}  # and whether it is retired
            mine = [turn for turn in turns if key in owners(track, turn.speaker)]
            others = [t for t in turns if key not in owners(track, t.speaker) and not turns[t]]
            if owners(track, "") == {key} and not others:
                own.append(track)
                mine = list(turns)
            elif key in owners(track, ""):  # whatever is in no turn may be their voice too
                shared[track] = [(t.start_s, t.end_s) for t in mine] + _between(others, track)
            elif mine:
                shared[track] = [(turn.start_s, turn.end_s) for turn in mine]
            theirs += mine
        ids = [json.dumps([turn.id for turn in theirs])]
        jobs = [job for (job,) in db.execute(f"SELECT id FROM jobs WHERE turn {_AMONG}", ids)]
        rated = f"SELECT count(DISTINCT job) FROM entries WHERE job {_AMONG}"
        (ratings,) = db.execute(rated, [json.dumps(jobs)]).fetchone()
        packs = db.execute(
            "SELECT name, date(made_at) FROM packs JOIN annotators ON annotators.id = annotator"
            f" WHERE annotator IN (SELECT annotator FROM jobs WHERE packed AND turn {_AMONG})",
            ids,
        ).fetchall()
    said = [f"Pack for {name}, made on {day}" for name, day in packs]
    return Share(file, code, own, shared, theirs, jobs, ratings, said)


def _between(turns: Sequence[Turn], track: Track) -> list[Span]:
    ends_s = itertools.accumulate((turn.end_s for turn in turns), max, initial=0.0)
    starts_s = [*(turn.start_s for turn in turns), track.length_s]
    return [(a, b) for a, b in zip(ends_s, starts_s, strict=True) if a < b]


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
