"""Reading a session, finished or still being recorded."""

import copy
import hashlib
import json
import math
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from study.clock import ClockSegment
from study.clock_fit import ClockFit
from study.consent import PERMISSIONS
from study.errors import StresslabError
from study.events import Event, Step, apply_event
from study.field import BORROWED_BASELINE, MESSAGES_DEVICE, BorrowedBaseline
from study.recording import Recording
from study.scores import Score, Verdict, Vitals
from study.session.salvage import missing_bytes, read_file_header, salvage
from study.session.schema import APPLICATION_ID, FORMAT_VERSION, LONGEST_CHUNK_S, Header
from study.signals import Signal, Span, Stream
from study.sqlite_files import sqlite_uri

_WAL_FLAG_OFFSET = 18  # in SQLite's file header; 2 there means write-ahead logging

_NO_FIT = ClockFit(np.empty((0, 2)))


@dataclass(frozen=True)
class _StoredStream:
    id: int
    dtype: np.dtype[Any]
    stream: Stream


class Session(Recording):
    """Each call sees what has been saved so far. No read stays open, so the log stays short.

    Once a session is finished, its samples' times come from clock fits over the whole recording.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._streams: dict[str, _StoredStream] = {}
        self._events: list[Event] = []
        self._steps: list[Step] = []
        self._scores: dict[float, Score] = {}
        self._last_event_id = self._last_score_id = 0
        self._ended_s: float | None = None
        self._borrowed: BorrowedBaseline | None = None
        self._fits: dict[int, ClockFit] = {}
        try:
            file_header = read_file_header(path)
            self._log_is_missing = file_header[_WAL_FLAG_OFFSET:][:1] == b"\x02"
            self._missing_bytes = missing_bytes(file_header, path.stat().st_size)
            self._db = (
                salvage(path, file_header)
                if self._missing_bytes
                else sqlite3.connect(sqlite_uri(path, "ro"), uri=True)
            )
        except (OSError, sqlite3.Error) as error:
            raise StresslabError(f"{path} cannot be opened ({error}); check the path.") from error
        try:
            self._check_format()
            self.header = Header(**json.loads(self._value("SELECT details FROM header")))
            self.created_at = self.clock_segments()[0].started_at
            for stream_id, knots in self._rows("SELECT stream, knots FROM clock_fits"):
                self._fits[stream_id] = ClockFit(np.frombuffer(knots, "<f8").reshape(-1, 2))
        except StresslabError:
            self.close()
            raise
        self.started_at = self.created_at if self.header.start_known else None
        self.guided = self.header.protocol_name is not None or bool(self.header.team)

    @property
    def fingerprint(self) -> str:
        """The same for every copy and export of it. It gives nothing away."""
        identity = f"{self.header.seed} {self.created_at.isoformat()}"
        return self.header.fingerprint or hashlib.sha256(identity.encode()).hexdigest()[:16]

    def permissions(self) -> frozenset[str]:
        """What the participant agrees to, as last noted in it."""
        changes = (e.details["permissions"] for e in reversed(self.events()) if e.kind == "consent")
        latest = next(changes, self.header.permissions)
        return frozenset(PERMISSIONS if latest is None else latest)

    def kept_model(self) -> str | None:
        """The JSON of the models that made its scores, unless they were retired."""
        query = "SELECT json_extract(details, '$.json') FROM events WHERE kind = 'model'"
        return next((text for (text,) in self._rows(query)), None)

    def has_open_microphone(self) -> bool:
        audio = self.streams().get("audio") if self.header.team else None
        return not self.guided or bool(audio and audio.device != MESSAGES_DEVICE)

    def borrowed_baseline(self) -> BorrowedBaseline | None:
        self.events()
        return self._borrowed

    def as_placed(self, name: str, time_s: float) -> float:
        """The time that a sample was given on arrival."""
        return self._fit(self._stored(name)).to_live(time_s)

    def close(self) -> None:
        self._db.close()

    def as_live(self) -> Self:
        live = copy.copy(self)
        live._fits, live._scores, live._events, live._steps = {}, {}, [], []
        live._last_event_id = live._last_score_id = 0
        return live

    def streams(self) -> Mapping[str, Stream]:
        query = "SELECT id, name, dtype, details FROM streams WHERE id > ?"
        for stream_id, name, dtype, text in self._rows(
            query, max((s.id for s in self._streams.values()), default=0)
        ):
            details = json.loads(text)
            stream = Stream(**{**details, "axes": tuple(details["axes"])})
            self._streams[name] = _StoredStream(stream_id, np.dtype(dtype), stream)
        return {name: stored.stream for name, stored in self._streams.items()}

    def read(self, name: str, start_s: float = -math.inf, end_s: float = math.inf) -> Signal:
        stored = self._stored(name)
        stream, fit = stored.stream, self._fit(stored)
        from_s, until_s = fit.to_live(start_s), fit.to_live(end_s)
        rows = self._rows(
            "SELECT first_s, last_s, samples FROM chunks"
            " WHERE stream = ? AND first_s >= ? AND first_s < ? AND last_s >= ? ORDER BY first_s",
            *(stored.id, from_s - LONGEST_CHUNK_S, until_s, from_s),
        )
        shape = (-1, len(stream.axes)) if stream.axes else (-1,)
        if not rows:
            return Signal(stream, np.empty(0), np.empty(0).reshape(shape))
        firsts, lasts, blobs = zip(*rows, strict=True)
        samples = np.frombuffer(b"".join(blobs), stored.dtype).reshape(shape)
        sample_bytes = stored.dtype.itemsize * max(1, len(stream.axes))
        counts = np.fromiter(map(len, blobs), np.int64, len(blobs)) // sample_bytes
        steps_s = np.subtract(lasts, firsts) / np.maximum(counts - 1, 1)
        places = np.arange(len(samples)) - np.repeat(np.cumsum(counts) - counts, counts)
        times_s = np.repeat(firsts, counts) + places * np.repeat(steps_s, counts)
        values = np.multiply(samples, stream.scale, dtype=np.float64)
        return Signal(stream, fit.from_live(times_s), values).between(start_s, end_s)

    def extent(self, name: str) -> Span:
        stored = self._stored(name)
        ends_s = self._row(
            "SELECT * FROM (SELECT first_s FROM chunks WHERE stream = ? ORDER BY first_s LIMIT 1),"
            " (SELECT last_s FROM chunks WHERE stream = ? ORDER BY first_s DESC LIMIT 1)",
            *(stored.id, stored.id),
        )
        first_s, last_s = self._fit(stored).from_live(np.array(ends_s)).tolist()
        return first_s, last_s + stored.stream.period_s

    def gaps(self, name: str) -> list[Span]:
        stored = self._stored(name)
        query = "SELECT first_s, last_s FROM chunks WHERE stream = ? ORDER BY first_s"
        firsts_s, lasts_s = self._fit(stored).from_live(np.array(self._rows(query, stored.id))).T
        return stored.stream.gaps_between(lasts_s[:-1], firsts_s[1:])

    def covered_s(self, name: str, start_s: float, end_s: float) -> float:
        """How much of this stretch has samples, found without reading them."""
        stored = self._stored(name)
        if stored.stream.rate_hz is None:
            return min(end_s - start_s, float(self.read(name, start_s, end_s).values.sum()) / 1000)
        from_s, until_s = map(self._fit(stored).to_live, (start_s, end_s))
        period_s = stored.stream.period_s
        covered_s: float = self._value(
            "SELECT total(max(0, min(last_s + ?, ?) - max(first_s, ?))) FROM chunks"
            " WHERE stream = ? AND first_s >= ? AND first_s < ?",
            *(period_s, until_s, from_s, stored.id, from_s - LONGEST_CHUNK_S, until_s),
        )
        return min(end_s - start_s, covered_s)

    def clock_segments(self) -> list[ClockSegment]:
        rows = self._rows("SELECT start_s, started_at FROM clock_segments ORDER BY id")
        return [ClockSegment(start_s, datetime.fromisoformat(text)) for start_s, text in rows]

    def end_s(self) -> float:
        """When the recorder stopped or, until it has, the last moment with anything saved."""
        events = self.events()
        if self._ended_s is not None:
            return self._ended_s
        return max([super().end_s(), *(event.time_s for event in events)])

    def events(self) -> list[Event]:
        """The whole log, in the order written. Do not change the list: it is the cache."""
        query = "SELECT * FROM events WHERE id > ?"
        for row in self._rows(query, self._last_event_id):
            self._last_event_id, time_s, kind, details = row
            self._events.append(Event(time_s, kind, json.loads(details)))
            apply_event(self._steps, self._events[-1])
            if kind == "recording_end":
                self._ended_s = time_s
            if kind == BORROWED_BASELINE:
                self._borrowed = BorrowedBaseline(**self._events[-1].details)
        return self._events

    def steps(self) -> list[Step]:
        self.events()
        return self._steps

    def scores(self) -> list[Score]:
        """The scores in time order. Where late data brought a second one, that one stands."""
        for row in self._rows("SELECT * FROM scores WHERE id > ?", self._last_score_id):
            self._last_score_id, time_s, stress, low, high, reason, modalities = row
            self._scores[time_s] = Score(time_s, stress, low, high, reason, json.loads(modalities))
        return list(self._scores.values())

    def score_rows(self) -> int:
        """Grows with each score that is saved, a superseding one included."""
        return int(self._value("SELECT ifnull(max(id), 0) FROM scores"))

    def latest_vitals(self) -> Vitals | None:
        for _, time_s, heart, breathing, baseline, text in self._rows(
            "SELECT * FROM vitals ORDER BY id DESC LIMIT 1"
        ):
            verdicts = {name: Verdict(**details) for name, details in json.loads(text).items()}
            return Vitals(time_s, heart, breathing, baseline, verdicts)
        return None

    def heart_rates(self) -> list[tuple[float, float]]:
        """Times and beats a minute, as they were shown."""
        return self._rows(
            "SELECT time_s, heart_rate_bpm FROM vitals WHERE heart_rate_bpm ORDER BY 1"
        )

    def arrivals_after(self, chunk_id: int) -> tuple[int, dict[str, float]]:
        """The newest chunk's id, and for each stream the earliest time among the newer chunks."""
        rows = self._rows(
            "SELECT name, min(first_s), max(chunks.id) FROM chunks NOT INDEXED"
            " JOIN streams ON streams.id = stream WHERE chunks.id > ? GROUP BY name",
            chunk_id,
        )
        newest_id = max((row[2] for row in rows), default=chunk_id)
        return newest_id, {name: first_s for name, first_s, _ in rows}

    def last_scored_s(self) -> float:
        """The time of the score that was saved last, which may have superseded another."""
        return float(self._value("SELECT time_s FROM scores ORDER BY id DESC LIMIT 1"))

    def earliest_arrived_since(self, time_s: float) -> float:
        """The earliest sample that arrived from this time on, or else that time."""
        query = "SELECT min(?1, ifnull(min(first_s), ?1)) FROM chunks WHERE arrival_s >= ?1"
        return float(self._value(query, time_s))

    @property
    def finished(self) -> bool:
        self.events()
        return self._ended_s is not None

    def warnings(self) -> list[str]:
        if self._missing_bytes:
            return [
                f"{self.path.name} is cut short: its last {self._missing_bytes} bytes are lost."
                " Every whole record was read; use a backup if there is one."
            ]
        if self.finished:
            return []
        if not self.events() and self.path.with_name(f"{self.path.name}.elsewhere").exists():
            return ["This session is on the computer that records it, and moves here when it ends."]
        if self._log_is_missing:
            return [
                f"This session was not finished and {self.path.name}-wal is not beside it, so its"
                " last seconds may be missing; if you copied it, copy that file too."
            ]
        return [
            "This session is still being recorded, or was cut off; it holds all that was saved."
        ]

    def _check_format(self) -> None:
        if self._value("PRAGMA application_id") != APPLICATION_ID:
            raise StresslabError(f"{self.path} is not a Stresslab session; check the file.")
        if self._value("PRAGMA user_version") > FORMAT_VERSION:
            raise StresslabError(f"{self.path} was saved by a newer Stresslab; update to open it.")

    def _fit(self, stored: _StoredStream) -> ClockFit:
        return self._fits.get(stored.id, _NO_FIT)

    def _stored(self, name: str) -> _StoredStream:
        if name not in self._streams:
            self.streams()
        return self._streams[name]

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise StresslabError(
                f"{self.path} cannot be read as a session ({error}); try another copy of it."
            ) from error

    def _value(self, query: str, *parameters: object) -> Any:
        return self._row(query, *parameters)[0]

    def _row(self, query: str, *parameters: object) -> Any:
        if not (rows := self._rows(query, *parameters)):
            raise StresslabError(f"{self.path} is damaged; try another copy of it.")
        return rows[0]
