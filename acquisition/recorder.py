"""The recorder: a process of its own, and the only one that writes to the session file."""

import math
import queue
import signal
import sqlite3
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal

from acquisition.capture import Capture
from acquisition.cues import Cues
from acquisition.link import Advance, Failed, Finish, HungUp, Line, Message, Save, Saved, Started
from acquisition.sensor import LiveSensor, Sensor
from acquisition.sensors import open_sensors
from study.clock import ManualClock, SystemClock
from study.documents import cannot_write
from study.errors import StresslabError
from study.events import Event
from study.session.schema import Header
from study.session.writer import NamedChunk, Row, SessionWriter, create_session

Peer = Literal["conductor", "scorer"]

_POLL_S = 0.02
_COMMIT_S = 0.1
_CHECKPOINT_S = 1.0
_SCORER_PATIENCE_S = 30.0
_LONE_ALARM_S = 30.0


@dataclass(frozen=True)
class RecorderPlan:
    path: Path
    header: Header
    real_time: bool = True  # otherwise the conductor moves the clock, and no sound is played
    music_file: Path | None = None


def run_recorder(plan: RecorderPlan, conductor: Connection, scorer: Connection) -> None:
    """The process's entry point."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the conductor hears Ctrl+C, and says Finish
    try:
        sensors = open_sensors(plan.header.devices, plan.header.seed or 0)
        if not plan.real_time and any(isinstance(sensor, LiveSensor) for sensor in sensors):
            raise StresslabError("A real device cannot be sped up; leave the speed at 1.")
        recorder = Recorder(plan, sensors, {"conductor": conductor, "scorer": scorer})
    except StresslabError as error:
        conductor.send(Failed(str(error)))
        return
    signal.signal(signal.SIGTERM, lambda *_: recorder.request_finish())
    recorder.run()


class Recorder:
    def __init__(
        self, plan: RecorderPlan, sensors: list[Sensor], connections: dict[Peer, Connection]
    ) -> None:
        system_clock = SystemClock()
        self._clock = system_clock if plan.real_time else ManualClock()
        self._writer = _create(plan)
        self._inbox: queue.SimpleQueue[tuple[Peer, Message]] = queue.SimpleQueue()
        self._rows: deque[Row] = deque()  # sensors' threads add to it too
        self._unsaved: tuple[list[NamedChunk], list[Row]] = [], []
        self._received = dict.fromkeys(connections, 0)
        self._lines = {peer: self._line(peer, connections[peer]) for peer in connections}
        self._finish_at_s = math.inf
        self._committed_at = self._checkpointed_at = time.monotonic()
        self._cues = Cues(
            self._log,
            guided=plan.header.protocol_name is not None,
            audible=plan.real_time,
            music_file=plan.music_file,
        )
        self._capture = Capture(sensors, self._clock, self._log)
        self._commit()
        self._lines["conductor"].send(Started(system_clock.origin_s))

    def request_finish(self) -> None:
        self._finish_at_s = -math.inf

    def run(self) -> None:
        while self._clock.now_s() < self._finish_at_s:
            self._receive()
            self._keep_up()
            if time.monotonic() - self._committed_at >= _COMMIT_S - _POLL_S / 2:
                self._commit()
        self._keep_up()
        end_s = self._clock.now_s()
        self._commit()
        self._cues.close()
        self._capture.stop()
        self._commit(final_s=end_s)
        self._wait_for_scorer(end_s)
        self._rows.append(Event(end_s, "recording_end"))
        self._commit(final_s=end_s)
        self._writer.close()
        for line in self._lines.values():
            line.flush()

    def _line(self, peer: Peer, connection: Connection) -> Line:
        return Line(connection, lambda message: self._inbox.put((peer, message)))

    def _log(self, kind: str, details: dict[str, object]) -> None:
        self._rows.append(Event(self._clock.now_s(), kind, details))

    def _keep_up(self) -> None:
        self._capture.generate(self._cues.situation)
        self._cues.tick(self._clock.now_s())

    def _receive(self) -> bool:
        """Handle one message, if one comes soon."""
        try:
            peer, message = self._inbox.get(timeout=_POLL_S)
        except queue.Empty:
            return False
        match message:
            case Save():
                self._received[peer] = message.number
                self._rows.extend(message.rows)
                for row in message.rows:
                    if isinstance(row, Event):
                        self._cues.follow(row)
            case Advance() if isinstance(self._clock, ManualClock):
                self._clock.time_s = message.time_s
            case Finish():
                self.request_finish()
            case HungUp():
                del self._lines[peer]
                if peer == "conductor":
                    self._left_alone()
        return True

    def _left_alone(self) -> None:
        self._log("conductor_lost", {})
        self._cues.left_alone(self._clock.now_s())
        alarm_at_s = self._cues.alarm_at_s
        if alarm_at_s is None or isinstance(self._clock, ManualClock):
            self.request_finish()
        else:  # a hand is in the water, so stay to sound the alarm
            self._finish_at_s = max(alarm_at_s, self._clock.now_s()) + _LONE_ALARM_S

    def _wait_for_scorer(self, end_s: float) -> None:
        """It scores the last windows and then exits, which frees the file for consolidating."""
        heard_at = time.monotonic()
        while "scorer" in self._lines and time.monotonic() - heard_at < _SCORER_PATIENCE_S:
            if self._receive():
                heard_at = time.monotonic()
            elif self._rows or any(self._unsaved):
                self._commit(final_s=end_s)

    def _commit(self, final_s: float | None = None) -> None:
        chunks, rows = self._unsaved
        chunks += self._captured()
        rows += [self._rows.popleft() for _ in range(len(self._rows))]
        self._committed_at = time.monotonic()
        try:
            self._writer.append(chunks, rows)
        except sqlite3.OperationalError as error:
            # All of it stays in memory and is tried again, so freeing the disk loses nothing.
            if line := self._lines.get("conductor"):
                line.send(Failed(f"Nothing is being saved ({error}); free some disk space now."))
            return
        self._unsaved = [], []
        time_s = self._clock.now_s() if final_s is None else final_s
        for peer, line in self._lines.items():
            line.send(Saved(self._received[peer], time_s, final_s is not None))
        if self._committed_at - self._checkpointed_at >= _CHECKPOINT_S:
            self._checkpointed_at = self._committed_at
            with suppress(sqlite3.OperationalError):  # the next commit reports a full disk
                self._writer.checkpoint()

    def _captured(self) -> list[NamedChunk]:
        named = []
        for chunk in self._capture.take():
            if chunk.stream.channel == "audio":
                gate = self._cues.gate
                parts = gate.kept(chunk) + gate.levels(chunk)
                named += [(self._capture.name_of(part, like="audio"), part) for part in parts]
            else:
                named.append((self._capture.name_of(chunk), chunk))
        return named


def _create(plan: RecorderPlan) -> SessionWriter:
    try:
        plan.path.parent.mkdir(parents=True, exist_ok=True)
        create_session(plan.path, plan.header, datetime.now().astimezone())
        return SessionWriter(plan.path)
    except FileExistsError as error:
        raise StresslabError(
            f"{plan.path} was just begun by another Stresslab; start again for the next visit."
        ) from error
    except OSError as error:
        raise cannot_write(plan.path.parent, error) from error
    except sqlite3.Error as error:
        raise StresslabError(
            f"A session cannot be saved in {plan.path.parent} ({error}); use a local disk."
        ) from error
