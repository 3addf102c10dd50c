"""Taking calls from the conductor, the scorer and the field link, which may die and call again."""

import os
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener
from pathlib import Path

from acquisition.link import Hello, HungUp, Line, Message, Peer, Save, address_of
from study.live import LiveSession


@dataclass
class Caller:
    peer: Peer
    line: Line
    received: int = 0  # the number of its last Save
    saved: int = 0


class Switchboard:
    def __init__(self, live: LiveSession) -> None:
        """The caller must hold the recorder's lock: a socket left at the address is then stale."""
        if os.name != "nt":
            Path(address_of(live)).unlink(missing_ok=True)
        self._listener = Listener(address_of(live), backlog=8, authkey=live.ticket().key.encode())
        self._inbox: queue.SimpleQueue[tuple[Line, Message]] = queue.SimpleQueue()
        self._closed = False
        self._lines: set[Line] = set()  # with those whose Hello has not been taken yet
        self.callers: dict[Line, Caller] = {}
        threading.Thread(target=self._accept_all, daemon=True).start()

    def has(self, peer: Peer) -> bool:
        return any(caller.peer == peer for caller in self.callers.values())

    def receive(self, wait_s: float) -> tuple[Peer, Message] | None:
        try:
            line, message = self._inbox.get(timeout=wait_s)
        except queue.Empty:
            return None
        if isinstance(message, Hello):
            self.callers[line] = Caller(message.peer, line)
        if (caller := self.callers.get(line)) is None:
            return None
        if isinstance(message, HungUp):
            del self.callers[line]
        elif isinstance(message, Save):
            caller.received = message.number
        return caller.peer, message

    def close(self, last_word: Message | None = None, wait_s: float = 0) -> None:
        """Wait this long, if need be, for a conductor to hear it."""
        deadline = time.monotonic() + wait_s
        while not self.has("conductor") and time.monotonic() < deadline:
            self.receive(0.02)
        self._closed = True
        with suppress(OSError):
            Client(self._listener.address).close()  # which wakes the thread that waits for calls
        self._listener.close()
        for line in list(self._lines):
            if last_word and line in self.callers:
                line.send(last_word)
            line.hang_up()

    def _accept_all(self) -> None:
        while not self._closed:
            with suppress(OSError, EOFError, AuthenticationError):
                self._lines.add(line := Line(self._listener.accept()))
                if self._closed:
                    line.hang_up()
                on_message = partial(self._pass_on, line)
                threading.Thread(target=line.listen, args=(on_message,), daemon=True).start()

    def _pass_on(self, line: Line, message: Message) -> None:
        if isinstance(message, HungUp):
            self._lines.discard(line)
        self._inbox.put((line, message))
