"""One wearer's packages, on their way into the session file."""

import hashlib
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from acquisition.link import RecorderLink
from processing.baselines import WINDOW_S
from study.consent import PERMISSIONS, permission_for
from study.errors import StresslabError
from study.events import Event
from study.field import BASELINE_BEGUN, MESSAGE, REPORT, Package, whole_step
from study.live import LiveSession
from study.session.linked import LinkedSession
from study.signals import Chunk, Origin
from workflows.field.link.bodies import Kind, RatingBody, parsed
from workflows.field.link.placing import placed
from workflows.field.link.refusal import RefusedError
from workflows.field.link.unpacking import Decoders, message_chunk, sample_chunks

MOST_STEPS = 1000  # of ratings, and of voice messages
_SAVED_WITHIN_S = 5.0
_AHEAD_S = 5.0  # of its own sending and its arrival
_CLOCK_JUMP_S = 60.0
_SLOWEST_CALL_S = 15.0
_MOST_SENDERS = 100


@dataclass(frozen=True)
class Call:
    """Who is calling, and the time by its clock and by this computer's steady one."""

    sender: str
    sent_s: float
    steady_s: float


@dataclass(frozen=True)
class Delivery:
    call: Call
    number: int
    kind: Kind
    body: bytes
    start_s: float | None = None  # of a voice message
    origin: Origin = "measured"

    def digest(self) -> str:
        head = f"{self.kind} {self.start_s} ".encode()
        return hashlib.sha256(head + self.body).hexdigest()[:32]


class Inbox:
    """Its methods block, and only one may run at a time."""

    def __init__(self, live: LiveSession) -> None:
        self.live, self.ticket = live, live.ticket()
        self.link = RecorderLink(live, "link")
        self._decoders = Decoders()
        self._offsets_s: dict[str, float] = {}

    def greet(self, call: Call) -> dict[str, Any]:
        """All that a token can read."""
        with self._session() as session:
            self._note_offset(call)
            latest = session.latest_from(call.sender)
            return self._standing(session, call) | {"latest": latest and latest.number}

    def take(self, delivery: Delivery) -> tuple[bool, dict[str, Any]]:
        """Whether it was new. It returns only once the package is on the disk."""
        call, digest = delivery.call, delivery.digest()
        with self._session() as session:
            earlier = session.package(call.sender, delivery.number)
            if earlier is None:
                self._save(delivery, digest, session)
            elif earlier.digest != digest:
                raise RefusedError(
                    f"Package {delivery.number} of {call.sender} came before with other content;"
                    " give each its own number.",
                    HTTPStatus.CONFLICT,
                )
            return earlier is None, self._standing(session, call)

    def _save(self, delivery: Delivery, digest: str, session: LinkedSession) -> None:
        call, offset_s = delivery.call, self._offset_s(delivery.call, session)
        facts = delivery.kind, digest, call.sent_s, self._arrival_s(call), offset_s
        package = Package(call.sender, delivery.number, *facts)
        if delivery.kind in ("voice", "rating") and session.count_of(delivery.kind) >= MOST_STEPS:
            raise RefusedError(f"A session takes {MOST_STEPS} of this kind at most.")
        chunks, events = self._contents(delivery, package, session)
        self.link.save([package, *_new_devices(chunks, session), *events], chunks)
        self._wait_until_saved()
        if not session.package(call.sender, delivery.number):
            raise _not_now("The recording is ending")

    def _contents(
        self, delivery: Delivery, package: Package, session: LinkedSession
    ) -> tuple[list[Chunk], list[Event]]:
        kind, body, consents = delivery.kind, delivery.body, _consents(session)
        number = session.count_of(kind) + 1 if kind in ("voice", "rating") else 0
        if kind == "rating":
            rating = parsed(RatingBody, body)
            time_s = (rating.time_s or package.sent_s) + package.offset_s
            _check_times([time_s], package)
            if not _agreed(consents, time_s, time_s) & {"physiology", "voice"}:
                raise _not_agreed()
            facts = {"title": f"Self-report {number}", "kind": REPORT}
            start_s = max(0.0, time_s - WINDOW_S)
            return [], whole_step(
                f"report-{number}", start_s, time_s, round(rating.stress), **facts
            )
        if kind == "voice":
            sent = [message_chunk(body, package, delivery.start_s, delivery.origin)]
        else:
            sent = (sample_chunks if kind == "samples" else self._decoders.chunks)(body, package)
        _check_times([time_s for c in sent for time_s in (c.first_s, c.last_s)], package)
        chunks = [
            chunk
            for chunk in sent
            if permission_for(chunk.stream.channel)
            in _agreed(consents, chunk.first_s, chunk.last_s)
        ]
        if sent and not chunks:
            raise _not_agreed()
        chunks = placed(chunks, session)
        if kind != "voice":
            return chunks, []
        start_s, end_s = chunks[0].first_s, chunks[0].last_s + chunks[0].stream.period_s
        return chunks, whole_step(
            f"message-{number}",
            start_s,
            end_s,
            title=f"Voice message {number}",
            kind=MESSAGE,
            microphone=True,
            baseline="speaking" if self._is_in_a_baseline(start_s, session) else None,
        )

    def _is_in_a_baseline(self, time_s: float, session: LinkedSession) -> bool:
        """The first begins with the first data, which may not have been logged yet."""
        starts_s = [event.time_s for event in session.events_of(BASELINE_BEGUN)]
        if not self.ticket.baseline_from:
            starts_s.append(min([time_s, *(session.extent(name)[0] for name in session.streams())]))
        return any(0 <= time_s - start_s < self.ticket.baseline_s for start_s in starts_s)

    def _standing(self, session: LinkedSession, call: Call) -> dict[str, Any]:
        _, allowed = _consents(session)[-1]
        return {
            "permissions": [name for name in ("physiology", "voice") if name in allowed],
            "baseline": self._is_in_a_baseline(self._arrival_s(call), session),
        }

    def _offset_s(self, call: Call, session: LinkedSession) -> float:
        """A sender's first package fixes it, so that its samples join up however they come."""
        least_s = self._note_offset(call)
        earlier = session.latest_from(call.sender)
        return earlier.offset_s if earlier else least_s

    def _note_offset(self, call: Call) -> float:
        """A call can only be late, so the quickest one says most about the sender's clock."""
        offset_s = self._arrival_s(call) - call.sent_s
        known_s = self._offsets_s.pop(call.sender, offset_s)
        if not 0 < known_s - offset_s < _SLOWEST_CALL_S:  # slower, or the clock was set ahead
            offset_s = known_s
        self._offsets_s = dict([*self._offsets_s.items()][-_MOST_SENDERS:])
        self._offsets_s[call.sender] = offset_s
        return offset_s

    def _arrival_s(self, call: Call) -> float:
        status = self.link.status
        assert status
        real_time = self.ticket.real_time
        return call.steady_s - status.clock_origin_s if real_time else status.saved_until_s

    def _session(self) -> LinkedSession:
        """With all that was sent to the recorder in it."""
        self._wait_until_saved()
        try:
            return LinkedSession(self.live.path)
        except StresslabError as error:
            raise _not_now("The session cannot be read") from error

    def _wait_until_saved(self) -> None:
        link, deadline = self.link, time.monotonic() + _SAVED_WITHIN_S
        link.receive()
        while link.unsaved or not (link.connected and link.answered):
            if time.monotonic() > deadline:
                raise _not_now("Nothing can be saved just now")
            link.receive(wait_s=0.1)


def _consents(session: LinkedSession) -> list[tuple[float, set[str]]]:
    """The permissions that held from each time on."""
    first = session.header.permissions
    changes = [(e.time_s, set(e.details["permissions"])) for e in session.events_of("consent")]
    return [(-math.inf, set(PERMISSIONS if first is None else first)), *changes]


def _agreed(consents: Sequence[tuple[float, set[str]]], start_s: float, end_s: float) -> set[str]:
    """Both while it was measured and now, since a package may wait through several changes."""
    at_start = [given for time_s, given in consents if time_s <= start_s][-1]
    during = [given for time_s, given in consents if start_s < time_s <= end_s]
    return at_start.intersection(*during, consents[-1][1])


def _check_times(times_s: Sequence[float], package: Package) -> None:
    """What was measured before the sender's clock was set still lands by its old offset."""
    latest_s = max(times_s, default=-math.inf)
    past_sending_s = latest_s - package.offset_s - package.sent_s
    past_arrival_s = latest_s - package.arrival_s
    if min(past_sending_s, past_arrival_s) > _AHEAD_S:
        raise RefusedError(
            f"Its times run {past_sending_s:.0f} s past its sending; give Unix seconds, by the"
            " clock that Sent-At is read from."
        )
    if past_arrival_s > _CLOCK_JUMP_S:
        raise RefusedError(
            f"The clock of {package.sender} has jumped ahead; go on under a new sender’s name.",
            HTTPStatus.CONFLICT,
        )
    if (early_s := -min(times_s, default=0)) > 0:
        raise RefusedError(
            f"It begins {early_s:.1f} s before the recording did; give Unix seconds, by the clock"
            " that Sent-At is read from."
        )


def _new_devices(chunks: Sequence[Chunk], session: LinkedSession) -> list[Event]:
    """A `link` event for each device that brings a channel for the first time."""
    known, brought = [*session.streams().values()], dict.fromkeys(c.stream for c in chunks)
    origins = {stream.device: stream.origin for stream in brought if stream not in known}
    events = []
    for device, origin in origins.items():
        channels = dict.fromkeys(s.channel for s in (*known, *brought) if s.device == device)
        details = {"device": device, "channels": list(channels), "origin": origin, "address": ""}
        state = {"state": "connected", "message": "Over the link"}
        events.append(Event(chunks[0].arrival_s, "link", details | state))
    return events


def _not_agreed() -> RefusedError:
    return RefusedError("The wearer has not agreed to this being stored.", HTTPStatus.FORBIDDEN)


def _not_now(why: str) -> RefusedError:
    return RefusedError(f"{why}; send it again later.", HTTPStatus.SERVICE_UNAVAILABLE)
