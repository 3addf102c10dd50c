"""The line between the recorder and those who send it rows: conductor, scorer and field link."""

import os
import queue
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Literal

from study.live import LiveSession
from study.session.writer import Row
from study.signals import Chunk

Peer = Literal["conductor", "scorer", "link"]


def address_of(live: LiveSession) -> str:
    """A socket file or a named pipe: nothing that another computer could reach."""
    name = f"stresslab-{live.address()}"
    if os.name == "nt":
        return rf"\\.\pipe\{name}"
    # A socket's path must be short, and the same for a window that is started later.
    return str(Path("/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir(), name))


@dataclass(frozen=True)
class Hello:
    peer: Peer


@dataclass(frozen=True)
class Save:
    number: int
    rows: Sequence[Row]
    chunks: Sequence[Chunk] = ()
    resent: bool = False  # so it may have been saved by a recorder that died before saying so


@dataclass(frozen=True)
class Advance:
    """Moves the clock of a recorder that does not run in real time."""

    time_s: float


@dataclass(frozen=True)
class Finish:
    """From the conductor: end the recording. From the scorer: the last score has been sent."""

    discard: bool = False


@dataclass(frozen=True)
class Status:
    """Sent after every commit, and every attempt at one."""

    number: int  # of this peer's last Save that is on the disk
    saved_until_s: float
    clock_origin_s: float
    final: bool  # no more samples will come
    wants_scorer: bool
    free_bytes: int
    failure: str | None
    pid: int


@dataclass(frozen=True)
class Ended:
    problem: str | None  # with moving the session into its study, or backing it up
    failed: bool = False  # the problem is that the recorder could not run at all


@dataclass(frozen=True)
class HungUp:
    """A line gives it last, when the other end has hung up or died."""


Message = Hello | Save | Advance | Finish | Status | Ended | HungUp


class Line:
    """One end of a connection. Sending never blocks, so a frozen process cannot stall another."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, daemon=True)
        self._sender.start()

    def send(self, message: Message) -> None:
        self._outbox.put(message)

    def hang_up(self) -> None:
        """Waits a moment for what is queued to go out. Nothing can be sent afterwards."""
        self._outbox.put(HungUp())
        self._outbox.put(None)
        self._sender.join(1)

    def listen(self, on_message: Callable[[Message], None]) -> None:
        """Blocks until the other end hangs up."""
        with suppress(EOFError, OSError):
            for message in iter(self._connection.recv, HungUp()):
                on_message(message)
        self.hang_up()
        self._connection.close()
        on_message(HungUp())

    def _send_all(self) -> None:
        with suppress(OSError):
            for message in iter(self._outbox.get, None):
                self._connection.send(message)


class RecorderLink:
    """Holds each row until the recorder says that it is saved, and sends it again to a new one."""

    def __init__(self, live: LiveSession, peer: Peer) -> None:
        self._peer = peer
        self._inbox: queue.SimpleQueue[Message | Line] = queue.SimpleQueue()
        self._line: Line | None = None
        self._sent = 0
        self._standing: dict[type, Advance | Finish] = {}
        self._closed = threading.Event()
        self.unsaved: deque[Save] = deque()
        self.status: Status | None = None
        self.ended: Ended | None = None
        self.answered = False  # whether `status` is from the recorder that is on the line now
        threading.Thread(
            target=self._keep_calling, args=(address_of(live), live.ticket().key), daemon=True
        ).start()

    @property
    def connected(self) -> bool:
        return self._line is not None

    def save(self, rows: Sequence[Row], chunks: Sequence[Chunk] = ()) -> None:
        self._sent += 1
        self.unsaved.append(Save(self._sent, rows, chunks))
        if self._line:
            self._line.send(self.unsaved[-1])

    def send(self, message: Advance | Finish) -> None:
        self._standing[type(message)] = message
        if self._line:
            self._line.send(message)

    def receive(self, wait_s: float = 0) -> None:
        """Take in all that the recorder has said, waiting this long if it has said nothing."""
        with suppress(queue.Empty):
            self._take(self._inbox.get(timeout=wait_s))
            while True:
                self._take(self._inbox.get_nowait())

    def close(self) -> None:
        self._closed.set()
        if self._line:
            self._line.hang_up()

    def _keep_calling(self, address: str, key: str) -> None:
        while not self._closed.wait(0.02):
            with suppress(OSError, EOFError, AuthenticationError):
                line = Line(Client(address, authkey=key.encode()))
                self._inbox.put(line)
                line.listen(self._inbox.put)

    def _take(self, message: Message | Line) -> None:
        match message:
            case Line():
                self._line, self.ended, self.answered = message, None, False
                held = [replace(save, resent=True) for save in self.unsaved]
                standing = [self._standing[k] for k in (Advance, Finish) if k in self._standing]
                for owed in (Hello(self._peer), *held, *standing):
                    message.send(owed)
            case HungUp():
                self._line = None
            case Ended():
                self.ended = message
            case Status():
                self.status, self.answered = message, True
                while self.unsaved and self.unsaved[0].number <= message.number:
                    self.unsaved.popleft()
