"""The project file. docs/files.md describes its tables for other programs."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from study.annotation.database import Database
from study.annotation.entries import ENTRY_TABLES, Entry, EntryLog, insert_entries
from study.annotation.records import IDENTIFIES, Annotator, Job, Plan, Track, Turn, codes_of
from study.annotation.track_files import TrackFiles
from study.consent import Permission
from study.documents import read_document
from study.erasure.receipts import receipts_in
from study.errors import StresslabError
from study.folder import PROJECT_FILE, participant_files
from study.participant import Participant, is_telling

# Turns and jobs are retired, and deleted only by an erasure: a late rating finds its sound.
_TABLES = f"""{ENTRY_TABLES}
CREATE TABLE IF NOT EXISTS plan (id INTEGER PRIMARY KEY, details TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tracks (
    id TEXT PRIMARY KEY, name TEXT, length_s REAL, channels INTEGER, fingerprint TEXT,
    personal INTEGER, participant TEXT, session TEXT, step TEXT, session_start_s REAL,
    folder TEXT, stem TEXT);
CREATE TABLE IF NOT EXISTS turns (
    id TEXT PRIMARY KEY, track TEXT, start_s REAL, end_s REAL, channel INTEGER, speaker TEXT,
    text TEXT, withheld INTEGER, dropped INTEGER, source TEXT, extra_ratings INTEGER,
    retired INTEGER);
CREATE INDEX IF NOT EXISTS turns_by_track ON turns (track, start_s);
CREATE TABLE IF NOT EXISTS annotators (name TEXT, active INTEGER, id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, annotator TEXT, turn TEXT, position INTEGER, repeat INTEGER,
    packed INTEGER, retired INTEGER);
CREATE UNIQUE INDEX IF NOT EXISTS jobs_by_turn ON jobs (turn, annotator, repeat);
CREATE INDEX IF NOT EXISTS jobs_by_annotator ON jobs (annotator, position);
CREATE TABLE IF NOT EXISTS packs (id TEXT PRIMARY KEY, annotator TEXT, key BLOB, made_at TEXT);
CREATE VIEW IF NOT EXISTS jobs_now AS SELECT
    jobs.id, annotator, turn, position, repeat, packed AND NOT jobs.retired AS packed,
    EXISTS (SELECT 1 FROM standing WHERE job = jobs.id) AS begun,
    EXISTS (SELECT 1 FROM done WHERE job = jobs.id) AS done,
    track, NOT (withheld OR dropped) AS in_use
    FROM jobs JOIN turns ON turns.id = turn
    WHERE NOT turns.retired AND (NOT jobs.retired OR done);
CREATE TRIGGER IF NOT EXISTS hold AFTER INSERT ON entries
    WHEN new.kind = 'flag' AND new.text = '{IDENTIFIES}'
    BEGIN UPDATE turns SET withheld = 1 WHERE id = (SELECT turn FROM jobs WHERE id = new.job); END;
"""
_TURN = ", ".join(f"turns.{name}" for name in Turn._fields)
_JOB = ", ".join(Job._fields)


def open_database(file: Path) -> Database:
    return Database(file, _TABLES)


class Project:
    def __init__(self, study_folder: Path) -> None:
        """Makes an empty project if the study has none."""
        self.study_folder, self.database = study_folder, open_database(study_folder / PROJECT_FILE)
        self.log = EntryLog(self.database)
        if not self._rows("SELECT 1 FROM plan"):
            with self.database.writing() as db:
                db.execute("INSERT OR IGNORE INTO plan VALUES (1, ?)", [Plan().model_dump_json()])

    def plan(self) -> Plan:
        return Plan.model_validate_json(self._rows("SELECT details FROM plan")[0][0])

    def change_plan(self, **changes: object) -> None:
        plan = self.plan()
        changed = Plan.model_validate(dict(plan) | changes)
        old, new = plan.brief.scale, changed.brief.scale
        if (old.low, old.high) != (new.low, new.high) and self.scale_is_in_use():
            raise StresslabError("Rating has begun, so the scale’s range can no longer change.")
        with self.database.writing() as db:
            db.execute("UPDATE plan SET details = ?", [changed.model_dump_json()])

    def scale_is_in_use(self) -> bool:
        rated = "SELECT 1 FROM entries WHERE job NOT LIKE 'practice-%'"
        return bool(self._rows(f"{rated} UNION ALL SELECT 1 FROM packs LIMIT 1"))

    def tracks(self) -> list[Track]:
        return list(map(Track._make, self._rows("SELECT * FROM tracks ORDER BY rowid")))

    def files_of(self, track_id: str) -> TrackFiles:
        return TrackFiles(self.database.path.parent / "audio", track_id)

    def turns(self, track_id: str | None = None) -> list[Turn]:
        """In order of time, track by track."""
        query = f"SELECT {_TURN} FROM tracks CROSS JOIN turns ON track = tracks.id AND NOT retired"
        where = ["WHERE tracks.id = ?", track_id] if track_id else [""]
        rows = self._rows(f"{query} {where[0]} ORDER BY tracks.rowid, start_s", *where[1:])
        return list(map(Turn._make, rows))

    def turn_counts(self) -> dict[str, tuple[int, int]]:
        """For each track, its turns that are not dropped, and those of them that await review."""
        query = "SELECT track, count(*), sum(withheld) FROM turns WHERE NOT (retired OR dropped)"
        return {row[0]: row[1:] for row in self._rows(f"{query} GROUP BY track")}

    def turn_of(self, job_id: str) -> Turn:
        query = f"SELECT {_TURN} FROM jobs JOIN turns ON turns.id = turn WHERE jobs.id = ?"
        return Turn._make(self._rows(query, job_id)[0])

    def is_locked(self, turn_id: str) -> bool:
        return any(job.settled for job in self._jobs("turn = ?", turn_id))

    def annotators(self) -> list[Annotator]:
        rows = self._rows("SELECT * FROM annotators ORDER BY rowid")
        return [Annotator(name, bool(active), token) for name, active, token in rows]

    def jobs(self, annotator_id: str | None = None) -> list[Job]:
        """On the turns in use, in each annotator's order."""
        if annotator_id:
            return self._jobs("in_use AND annotator = ?", annotator_id)
        return self._jobs("in_use")

    def audible_jobs(self, annotator_id: str) -> list[Job]:
        audible = {turn.id for turn in self.consented(self.turns(), "listening")}
        return [job for job in self.jobs(annotator_id) if job.turn in audible]

    def is_wanted(self, job_id: str) -> bool:
        in_use = self._jobs("in_use AND id = ?", job_id)
        return bool(in_use and self.consented([self.turn_of(job_id)], "listening"))

    def owners_of(self, turns: Sequence[Turn]) -> list[list[Participant]]:
        """For each turn, the participants of the study whose voice it may be."""
        files = participant_files(self.study_folder)
        tracks = {track.id: track for track in self.tracks()} if files else {}

        @cache
        def owners(track_id: str, name: str) -> list[Participant]:
            codes = codes_of(tracks[track_id], name, files.__contains__) & files.keys()
            return [read_document(files[code], Participant) for code in sorted(codes)]

        return [owners(turn.track, turn.speaker) if files else [] for turn in turns]

    def speakers_of(self, turns: Sequence[Turn]) -> list[Participant | None]:
        """For each turn, its participant, if it can be only one's."""
        return [owners[0] if len(owners) == 1 else None for owners in self.owners_of(turns)]

    def consented(self, turns: Sequence[Turn], purpose: Permission) -> list[Turn]:
        pairs = zip(turns, self.owners_of(turns), strict=True)
        return [t for t, who in pairs if all({"voice", purpose} <= p.permissions for p in who)]

    def job_counts(self) -> tuple[int, int]:
        """Those that are done, and all."""
        done, count = self._rows("SELECT total(done), count(*) FROM jobs_now WHERE in_use")[0]
        return int(done), count

    def unsettled_jobs(self) -> list[Job]:
        return [job for job in self._jobs("1") if not job.settled]

    def jobs_on(self, track_id: str) -> list[Job]:
        return self._jobs("track = ?", track_id)

    def save(
        self,
        *,
        tracks: Sequence[Track] = (),
        retired_turns: Sequence[Turn] = (),
        turns: Sequence[Turn] = (),
        annotators: Sequence[Annotator] = (),
        retired_jobs: Sequence[Job] = (),
        jobs: Sequence[Job] = (),
        entries: Sequence[Entry] = (),
    ) -> None:
        """Add or replace all of these at once."""
        self._refuse_erased(tracks, turns)
        with self.database.writing() as db:
            for table, retired in (("turns", retired_turns), ("jobs", retired_jobs)):
                ids = [[record.id] for record in retired]
                db.executemany(f"UPDATE {table} SET retired = 1 WHERE id = ?", ids)
            _upsert(db, "tracks", tracks)
            _upsert(db, "turns", [(*turn, False) for turn in turns])
            _upsert(db, "annotators", [(a.name, a.active, a.id) for a in annotators])
            _upsert(db, "jobs", [(*job[:6], False) for job in jobs])
            insert_entries(db, entries)

    def note_pack(self, pack_id: str, key: bytes, jobs: Sequence[Job]) -> None:
        with self.database.writing() as db:
            query = "INSERT INTO packs VALUES (?, ?, ?, datetime())"
            db.execute(query, (pack_id, jobs[0].annotator, key))
            db.executemany("UPDATE jobs SET packed = 1 WHERE id = ?", [[job.id] for job in jobs])

    def pack(self, pack_id: str) -> tuple[Annotator, bytes, set[str]] | None:
        """Whom it was made for, its key, and every job that they were ever given."""
        for owner, key in self._rows("SELECT annotator, key FROM packs WHERE id = ?", pack_id):
            annotator = next(a for a in self.annotators() if a.id == owner)
            jobs = self._rows("SELECT id FROM jobs WHERE annotator = ?", owner)
            return annotator, key, {annotator.practice_job, *(job for (job,) in jobs)}
        return None

    def _refuse_erased(self, tracks: Sequence[Track], turns: Sequence[Turn]) -> None:
        if not ((tracks or turns) and (receipts := receipts_in(self.study_folder))):
            return
        known = participant_files(self.study_folder)

        def is_erased(token: str) -> bool:
            return any(receipt.is_for(token) for receipt in receipts)

        def is_code(words: str) -> bool:
            return words in known or is_erased(words)

        tokens = {t for track in tracks for t in (*codes_of(track, "", is_code), track.fingerprint)}
        if any(map(is_erased, tokens | set(filter(is_telling, {turn.speaker for turn in turns})))):
            raise StresslabError(
                "That is from someone who was erased from this study, so it was not added."
            )

    def _jobs(self, condition: str, *parameters: str) -> list[Job]:
        query = f"SELECT {_JOB} FROM jobs_now WHERE {condition} ORDER BY position"
        return list(map(Job._make, self._rows(query, *parameters)))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self.database.reading() as db:
            return db.execute(query, parameters).fetchall()


def _upsert(db: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """A row that is replaced keeps its place in the table's order."""
    names = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
    changes = ", ".join(f"{name} = excluded.{name}" for name in names)
    marks = ",".join("?" * len(names))
    db.executemany(
        f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT (id) DO UPDATE SET {changes}", rows
    )
