"""What the field link asks of a session before it lets a package in."""

import json
from typing import Any

import numpy as np

from study.events import Event
from study.field import Package
from study.session.reader import Session
from study.session.schema import LONGEST_CHUNK_S
from study.signals import Chunk, Span, Stream


class LinkedSession(Session):
    """It is opened for each package, so it asks for single rows and never reads the whole log."""

    def package(self, sender: str, number: int) -> Package | None:
        return next(iter(self._packages("WHERE sender = ? AND number = ?", sender, number)), None)

    def latest_from(self, sender: str) -> Package | None:
        found = self._packages("WHERE sender = ? ORDER BY number DESC LIMIT 1", sender)
        return next(iter(found), None)

    def packages(self) -> list[Package]:
        return self._packages("ORDER BY id")

    def count_of(self, kind: str) -> int:
        return int(self._value("SELECT count(*) FROM packages WHERE kind = ?", kind))

    def events_of(self, kind: str) -> list[Event]:
        rows = self._rows("SELECT time_s, details FROM events WHERE kind = ? ORDER BY id", kind)
        return [Event(time_s, kind, json.loads(details)) for time_s, details in rows]

    def stored_like(self, stream: Stream) -> tuple[str, np.dtype[Any]] | None:
        """The name and the sample type that this device's channel has here, if it has come."""
        for name, known in self.streams().items():
            if (known.channel, known.device) == (stream.channel, stream.device):
                return name, self._stored(name).dtype
        return None

    def chunk_spans(self, name: str, start_s: float, end_s: float) -> list[Span]:
        return self._rows(
            "SELECT first_s, last_s FROM chunks"
            " WHERE stream = ? AND first_s >= ? AND first_s <= ? AND last_s >= ?",
            *(self._stored(name).id, start_s - LONGEST_CHUNK_S, end_s, start_s),
        )

    def chunks_from(self, first_id: int, most: int) -> list[tuple[int, Chunk]]:
        """In the order saved, each with its id."""
        stored = {s.id: s for s in map(self._stored, self.streams())}
        rows = self._rows(
            "SELECT id, stream, first_s, last_s, arrival_s, samples FROM chunks"
            " WHERE id >= ? ORDER BY id LIMIT ?",
            *(first_id, most),
        )
        chunks = []
        for chunk_id, stream_id, first_s, last_s, arrival_s, blob in rows:
            if stream_id not in stored:  # it began between the two reads
                break
            stream = stored[stream_id].stream
            shape = (-1, len(stream.axes)) if stream.axes else (-1,)
            samples = np.frombuffer(blob, stored[stream_id].dtype).reshape(shape)
            chunks.append((chunk_id, Chunk(stream, samples, first_s, last_s, arrival_s)))
        return chunks

    def _packages(self, which: str, *parameters: object) -> list[Package]:
        rows = self._rows(f"SELECT * FROM packages {which}", *parameters)
        return [Package(*row[1:]) for row in rows]
