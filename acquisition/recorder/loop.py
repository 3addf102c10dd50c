"""The recorder's loop: take messages, run the sensors, and commit ten times a second."""

import json
import math
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from acquisition.link import Advance, Finish, Hello, HungUp, Message, Peer, Save, Status
from acquisition.recorder.capture import Capture
from acquisition.recorder.consent_watch import ConsentWatch
from acquisition.recorder.cues import Cues
from acquisition.recorder.publisher import Publisher
from acquisition.recorder.saver import Saver
from acquisition.recorder.switchboard import Switchboard
from acquisition.recorder.timekeeper import Timekeeper
from acquisition.recorder.watchdog import Watchdog
from acquisition.sensor import Sensor
from study.clock import Clock, ClockSegment, ManualClock, SystemClock, wall_time
from study.consent import permission_for
from study.events import Event, stalled_streams
from study.field import MESSAGES_DEVICE, Package
from study.live import Ticket
from study.session.writer import NamedChunk, Row
from study.signals import MIC_LEVEL, Chunk, Stream

_POLL_S = 0.02
_COMMIT_S = 0.1
_FIRST_CALL_WITHIN_S = 5.0
_SCORER_PATIENCE_S = 15.0
_TEAM_SCORER_PATIENCE_S = 120.0  # its scorers queue behind one another
_LONE_ALARM_S = 60.0
_IDLE_S = 0.5

INTERRUPTED = threading.Event()  # set by a signal: save, and leave the sessions open


@dataclass(frozen=True)
class History:
    """What an earlier recorder left in the file."""

    events: Sequence[Event]
    streams: dict[str, Stream]
    packages: set[tuple[str, int]] = field(default_factory=set)


class Recorder:
    def __init__(
        self, ticket: Ticket, clock: Clock, saver: Saver, switchboard: Switchboard, history: History
    ) -> None:
        self._ticket, self._clock, self._history = ticket, clock, history
        self._saver, self._switchboard = saver, switchboard
        self._already_saved = {_identity(event) for event in history.events}
        self._cues = Cues(self._log, ticket)
        self._cues.recall(history.events)
        self._consent_watch = ConsentWatch(ticket)
        self._watchdog = Watchdog(self._log)
        self._publisher: Publisher | None = None
        self._leaves_at = math.inf
        self._first_call_due = time.monotonic() + _FIRST_CALL_WITHIN_S
        self._latest_event_s = 0.0
        self._saved_until_s = clock.now_s()
        self._committed_at = 0.0
        self._end_s: float | None = None
        self._scorer_done = False
        self.finish: Finish | None = None
        self.left_open = False
        self._delivered: list[Chunk] = []  # by the field link

    def record(self, sensors: Sequence[Sensor]) -> None:
        """Until it is told to finish, has been alone too long, or is interrupted."""
        capture = Capture(sensors, self._clock, self._log, self._history.streams)
        try:
            self._follow(capture, has_sensors=bool(sensors))
            end_s = max(self._clock.now_s(), self._latest_event_s)
            capture.generate(self._cues.situation)
            self._commit(self._captured(capture))
        finally:
            self._cues.close()
            capture.stop()
            self._consent_watch.stop()
        # Phones may still hold packages, which can land only in a session that is open.
        self.left_open = INTERRUPTED.is_set() or bool(self._ticket.header.team and not self.finish)
        self._end_s = None if self.left_open else end_s
        self._commit(self._captured(capture))

    def close_session(self) -> None:
        """Wait for the last scores, and for room on the disk if need be; then mark the end."""
        assert self._end_s is not None
        heard_at = time.monotonic()
        patience_s = _TEAM_SCORER_PATIENCE_S if self._ticket.header.team else _SCORER_PATIENCE_S
        while self._expects_scores() and time.monotonic() - heard_at < patience_s:
            if self._receive() or self._saver.failure:
                heard_at = time.monotonic()
            if time.monotonic() - self._committed_at >= _POLL_S:
                self._commit([])
        self._save_everything()
        self._saver.fit_clocks()
        self._saver.rows.append(Event(self._end_s, "recording_end", {"scored": self._scorer_done}))
        self._save_everything()

    def _follow(self, capture: Capture, *, has_sensors: bool) -> None:
        clock = self._clock
        timekeeper = Timekeeper(ClockSegment(clock.now_s(), wall_time()), self._saver.rows.append)
        poll_s, commit_s = _POLL_S, _COMMIT_S
        if self._ticket.header.team:  # its recorders share a process, and have no cue to time
            poll_s, commit_s = (_COMMIT_S, _COMMIT_S) if has_sensors else (_IDLE_S, 0)
        if has_sensors:
            self._watch_earlier_streams()
            self._cues.resume_sounds()
            if self._ticket.publish_to_lsl:
                self._publisher = Publisher(self._ticket.address, clock)
        while not (self.finish or INTERRUPTED.is_set() or self._alone_too_long()):
            self._receive(poll_s)
            if time.monotonic() > self._first_call_due:
                self._lose_conductor()
            capture.generate(self._cues.situation)
            if has_sensors:
                self._cues.tick(clock.now_s())
            if isinstance(clock, SystemClock):
                timekeeper.check(clock.now_s(), wall_time())
            if time.monotonic() - self._committed_at >= commit_s - poll_s / 2:
                self._commit(self._captured(capture))
                self._watchdog.check(clock.now_s())

    def _expects_scores(self) -> bool:
        has = self._switchboard.has
        is_wanted = not (self._scorer_done or (self.finish and self.finish.discard))
        return is_wanted and (has("conductor") or has("scorer"))

    def _save_everything(self) -> None:
        while not self._commit([]) or self._saver.rows:
            time.sleep(_COMMIT_S)

    def _watch_earlier_streams(self) -> None:
        stalled = stalled_streams(self._history.events)
        for name, stream in self._history.streams.items():
            if stream.origin == "measured" and not stream.device.startswith(MESSAGES_DEVICE):
                source = name.replace(MIC_LEVEL, "audio")
                self._watchdog.expect(source, self._clock.now_s(), stalled=source in stalled)

    def _log(self, kind: str, details: dict[str, object]) -> None:
        self._saver.rows.append(Event(self._clock.now_s(), kind, details))

    def _alone_too_long(self) -> bool:
        alarm_at_s = self._cues.alarm_at_s if isinstance(self._clock, SystemClock) else None
        owes_alarm = alarm_at_s is not None and self._clock.now_s() < alarm_at_s + _LONE_ALARM_S
        return time.monotonic() >= self._leaves_at and not owes_alarm

    def _receive(self, wait_s: float = _POLL_S) -> bool:
        """Handle one message, if one comes soon."""
        if received := self._switchboard.receive(wait_s):
            self._handle(*received)
        return received is not None

    def _handle(self, peer: Peer, message: Message) -> None:
        match peer, message:
            case "conductor", Hello():
                self._leaves_at = self._first_call_due = math.inf
            case "link", Save(rows=[Package() as package, *_]):
                self._take_package(package, message)
            case _, Save():
                for row in message.rows:
                    if not (message.resent and _identity(row) in self._already_saved):
                        self._accept(row)
            case "conductor", Advance() if isinstance(self._clock, ManualClock):
                self._clock.time_s = message.time_s
            case "conductor", Finish():
                self.finish = message
            case "scorer", Finish():
                self._scorer_done = True
            case "conductor", HungUp() if not (self.finish or self._switchboard.has(peer)):
                self._lose_conductor()

    def _take_package(self, package: Package, save: Save) -> None:
        """The link acknowledges only what it then finds in the file, so one may be passed over."""
        key, known = (package.sender, package.number), self._history.packages
        needs = {permission_for(chunk.stream.channel) for chunk in save.chunks}
        if key not in known and self._end_s is None and needs <= self._cues.permissions:
            known.add(key)
            self._delivered += save.chunks
            for row in save.rows:
                self._accept(row)

    def _lose_conductor(self) -> None:
        self._accept(Event(self._clock.now_s(), "conductor_lost"))
        self._first_call_due = math.inf
        self._leaves_at = time.monotonic() + self._ticket.alone_limit_s

    def _accept(self, row: Row) -> None:
        self._saver.rows.append(row)
        if isinstance(row, Event):
            self._cues.follow(row)
            self._latest_event_s = max(self._latest_event_s, row.time_s)
        if self._publisher:
            self._publisher.publish(row)

    def _commit(self, chunks: list[NamedChunk]) -> bool:
        now_s = self._clock.now_s() if self._end_s is None else self._end_s
        self._committed_at, saver = time.monotonic(), self._saver
        if saved := saver.commit(chunks, now_s):
            self._saved_until_s = now_s
        for caller in self._switchboard.callers.values():
            caller.saved = caller.received if saved else caller.saved
            status = Status(
                caller.saved,
                self._saved_until_s,
                clock_origin_s=getattr(self._clock, "origin_s", 0.0),
                final=saved and self._end_s is not None,
                wants_scorer=not (self._scorer_done or self._switchboard.has("scorer")),
                free_bytes=saver.free_bytes,
                failure=saver.failure,
                pid=os.getpid(),
            )
            caller.line.send(status)
        return saved

    def _captured(self, capture: Capture) -> list[NamedChunk]:
        consent, named = self._consent_watch.consent, []
        if consent and set(consent.permissions) != self._cues.permissions:
            details = {"form": consent.form, "permissions": consent.permissions}
            self._accept(Event(self._clock.now_s(), "consent", details))
        for chunk in capture.take():
            self._watchdog.saw(name := capture.name_of(chunk), chunk)
            if permission_for(chunk.stream.channel) not in self._cues.permissions:
                continue
            if chunk.stream.channel == "audio":
                parts = self._cues.gate.kept(chunk) + self._cues.gate.levels(chunk)
                named += [(capture.name_of(part, like="audio"), part) for part in parts]
            else:
                named.append((name, chunk))
        named += [(capture.name_of(chunk), chunk) for chunk in self._delivered]
        self._delivered = []
        return named


def _identity(row: Row) -> str | None:
    return (
        json.dumps([float(row.time_s), row.kind, row.details]) if isinstance(row, Event) else None
    )
