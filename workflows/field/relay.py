"""Recording beside a wearer, and forwarding what is saved to the supervisor's computer."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from study.clock import steady_s
from study.errors import StresslabError
from study.folder import Study
from study.live import unfinished
from study.participant import Participant
from study.session.linked import LinkedSession
from study.signals import Chunk
from workflows.field.link.bodies import MOST_BLOCKS
from workflows.field.link.refusal import RefusedError
from workflows.field.link.sender import Invitation, Sender, samples_body
from workflows.record import record
from workflows.recovery import abandoned, close_session
from workflows.wording import listed

_PACKAGE_S, _PACKAGE_BYTES = 2.0, 800_000
_LOOK_EVERY_S = 0.2
_ASK_EVERY_S = 3.0
_FORM = "as noted by the supervisor"

Numbered = tuple[int, Chunk]


def relay(
    study: Study,
    invitation: Invitation,
    devices: Sequence[str],
    seconds: float | None,
    on_data: Callable[[Path], None],
    tell: Callable[[str], None],
) -> None:
    """With no devices, it only sends what an earlier run left unsent."""
    forwarder = Forwarder(study, invitation, tell)
    code, team = invitation.code, invitation.team
    for live in abandoned(study):
        if live.ticket().header.relayed_to:
            tell(close_session(live) or "")
    if devices:
        is_known = (person := study.participant(code)) and person.consent
        asyncio.run(forwarder.ask_consent(_ASK_EVERY_S if is_known else None))
    forwarder.start()
    try:
        if devices:
            record(study, code, devices, seconds, on_data, tell, relayed_to=team)
    finally:
        forwarder.finish()
    if not (devices or forwarder.has_found_any):
        raise StresslabError(
            f"{study.folder} holds no recording of {code} for this watch, so nothing was sent."
            " Check the folder; one for a watch that has ended can be exported, and imported."
        )


class Forwarder:
    """It follows the session files, so what it sends is already saved here."""

    def __init__(self, study: Study, invitation: Invitation, tell: Callable[[str], None]) -> None:
        self._study, self._invitation, self._tell = study, invitation, tell
        self._no_more = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True)
        self._trouble = self._problem = ""
        self.has_found_any = False

    async def ask_consent(self, within_s: float | None) -> None:
        async with self._sender("relay") as sender:
            await self._ask_consent(sender, within_s)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """Waits until all is sent, or for Ctrl+C."""
        self._no_more.set()
        try:
            self._thread.join(2)
            if self._thread.is_alive():
                self._tell("Sending the rest. Ctrl+C leaves it for another time.")
                self._thread.join()
        except KeyboardInterrupt:
            self._problem = "Not all was sent; run this again, with no --device, to send the rest."
        if self._problem:
            raise StresslabError(f"{self._problem} All is saved in {self._study.folder}.")

    async def _run(self) -> None:
        tasks: dict[Path, asyncio.Task[None]] = {}
        is_last = False
        while not is_last:
            is_last = self._no_more.is_set()
            for path in self._study.folder_of(self._invitation.code).glob("*.session"):
                tasks[path] = tasks.get(path) or asyncio.create_task(self._forward_all(path))
            await asyncio.sleep(0 if is_last else _LOOK_EVERY_S)
        await asyncio.gather(*tasks.values())

    async def _forward_all(self, path: Path) -> None:
        try:
            await self._forward(path)
        except StresslabError as error:
            if path.exists():  # or else it was empty, and has been discarded
                self._problem = str(error)
                self._tell(f"Nothing more is sent. {error}")

    async def _forward(self, path: Path) -> None:
        with self._opened(path) as session:
            if session.header.relayed_to != self._invitation.team:
                return
            self.has_found_any = True
            name, origin_s = session.fingerprint, session.created_at.timestamp()
            ended_s = origin_s + session.end_s()
        # A small computer's wall clock may be set while it records, or start wrong after a cut.
        offset_s = max(time.time(), ended_s) - steady_s()
        async with self._sender(name, lambda: steady_s() + offset_s) as sender:
            first_id = (await sender.greet())["latest"]
            await self._send_from(path, first_id or 1, origin_s, sender)

    async def _send_from(self, path: Path, next_id: int, origin_s: float, sender: Sender) -> None:
        waiting: list[Numbered] = []
        heard_at = time.monotonic()
        while True:
            with self._opened(path) as session:
                is_finished = session.finished
                waiting += (more := session.chunks_from(next_id, MOST_BLOCKS))
            next_id = more[-1][0] + 1 if more else next_id
            *packages, waiting = _packages(waiting)
            if is_over := is_finished and not more:
                packages += [waiting] * bool(waiting)
            for package in packages:
                await self._send(package, origin_s, sender)
            if is_over:
                return
            if packages:
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > _ASK_EVERY_S:  # a withdrawal may have been undone
                await self._ask_consent(sender, _ASK_EVERY_S)
                heard_at = time.monotonic()
            await asyncio.sleep(0 if packages else _LOOK_EVERY_S)

    async def _send(self, package: list[Numbered], origin_s: float, sender: Sender) -> None:
        body = samples_body((chunk for _, chunk in package), origin_s)
        try:
            self._note_consent(await sender.put(package[0][0], "samples", body))
        except RefusedError as refusal:
            if refusal.status == HTTPStatus.UNAUTHORIZED:
                raise
            if refusal.status == HTTPStatus.FORBIDDEN:
                self._note_consent(await sender.greet())
            elif not self._problem:
                self._problem = f"A part was refused: {refusal}"
                self._tell(self._problem)

    async def _ask_consent(self, sender: Sender, within_s: float | None) -> None:
        with suppress(TimeoutError):  # out of reach, what was last heard holds
            self._note_consent(await asyncio.wait_for(sender.greet(), within_s))

    def _opened(self, path: Path) -> LinkedSession:
        """For a moment only: a session that is held open cannot be finished."""
        away = (live.path for live in unfinished(self._study) if live.destination == path)
        with suppress(StresslabError):  # it may have come home meanwhile
            return LinkedSession(next(away, path))
        return LinkedSession(path)

    def _sender(self, name: str, now_s: Callable[[], float] = time.time) -> Sender:
        sender = Sender(self._invitation, name, now_s)
        sender.on_trouble = self._report
        return sender

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._tell(f"{trouble} Trying again." if trouble else "In reach again; catching up.")

    def _note_consent(self, answer: dict[str, Any]) -> None:
        """The recorder here then obeys a withdrawal too."""
        code = self._invitation.code
        before = self._study.participant(code) or Participant(code=code)
        person = before.consenting(_FORM, answer["permissions"])
        # A consent that was noted in this folder by hand is left as it is.
        if person != before and (before.consent is None or before.consent.form == _FORM):
            self._study.save_participant(person)
            if before.consent:
                self._tell(f"{code} now agrees to {listed(answer['permissions']) or 'nothing'}.")


def _packages(chunks: list[Numbered]) -> Iterator[list[Numbered]]:
    """The last may still grow. They follow from the file alone, so a new run cuts the same ones."""
    package: list[Numbered] = []
    size = 0
    for numbered in chunks:
        is_full = len(package) >= MOST_BLOCKS or size >= _PACKAGE_BYTES
        if package and (is_full or numbered[1].arrival_s >= package[0][1].arrival_s + _PACKAGE_S):
            yield package
            package, size = [], 0
        package.append(numbered)
        size += numbered[1].samples.nbytes
    yield package
