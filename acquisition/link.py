"""The line between the recorder and those who send it rows: the conductor and the scorer."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from study.session.writer import Row


@dataclass(frozen=True)
class Save:
    number: int
    rows: Sequence[Row]


@dataclass(frozen=True)
class Advance:
    """Moves the clock of a recorder that does not run in real time."""

    time_s: float


@dataclass(frozen=True)
class Finish:
    pass


@dataclass(frozen=True)
class Started:
    clock_origin_s: float


@dataclass(frozen=True)
class Failed:
    message: str


@dataclass(frozen=True)
class Saved:
    """Sent after every commit. `final` means that no more samples will come."""

    number: int
    time_s: float
    final: bool = False


@dataclass(frozen=True)
class HungUp:
    """Never sent: a line gives it when the other end has closed or died."""


Message = Save | Advance | Finish | Started | Failed | Saved | HungUp


class Line:
    """One end of a connection. Sending never blocks, so a frozen process cannot stall another."""

    def __init__(self, connection: Connection, on_message: Callable[[Message], None]) -> None:
        """`on_message` runs on the line's own thread."""
        self._connection = connection
        self._outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, daemon=True)
        self._sender.start()
        threading.Thread(target=self._receive_all, args=(on_message,), daemon=True).start()

    def send(self, message: Message) -> None:
        self._outbox.put(message)

    def flush(self) -> None:
        """Wait a moment for what is queued to go out. Nothing can be sent afterwards."""
        self._outbox.put(None)
        self._sender.join(1)

    def _send_all(self) -> None:
        with suppress(OSError):
            for message in iter(self._outbox.get, None):
                self._connection.send(message)

    def _receive_all(self, on_message: Callable[[Message], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                on_message(self._connection.recv())
        self.flush()
        self._connection.close()
        on_message(HungUp())


class RecorderLink:
    """Sends rows to the recorder, and holds each until the recorder says that it is saved."""

    def __init__(self, connection: Connection) -> None:
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._line = Line(connection, self._inbox.put)
        self._sent = 0
        self.unsaved: deque[Save] = deque()
        self.started: Started | None = None
        self.saved: Saved | None = None
        self.failure: str | None = None
        self.hung_up = False

    def save(self, rows: Sequence[Row]) -> None:
        self._sent += 1
        self.unsaved.append(Save(self._sent, rows))
        self._line.send(self.unsaved[-1])

    def send(self, message: Advance | Finish) -> None:
        self._line.send(message)

    def receive(self, wait_s: float = 0) -> None:
        """Take in all that the recorder has said, waiting this long if it has said nothing."""
        with suppress(queue.Empty):
            self._take(self._inbox.get(timeout=wait_s))
            while True:
                self._take(self._inbox.get_nowait())

    def _take(self, message: Message) -> None:
        match message:
            case Started():
                self.started = message
            case Failed():
                self.failure = message.message
            case HungUp():
                self.hung_up = True
            case Saved():
                self.saved, self.failure = message, None
                while self.unsaved and self.unsaved[0].number <= message.number:
                    self.unsaved.popleft()
