"""Recording with no protocol and no window."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from study.errors import StresslabError
from study.folder import Study
from study.participant import Participant
from study.session.reader import Session
from workflows.claiming import claim_session
from workflows.recording import RunningRecording

_FIRST_DATA_WITHIN_S = 30.0


def record(
    study: Study,
    code: str,
    devices: Sequence[str],
    seconds: float | None,
    on_data: Callable[[Path], None],
    on_message: Callable[[str], None],
    *,
    relayed_to: str = "",
) -> None:
    """Until the seconds are recorded, every replay has ended, or Ctrl+C is pressed."""
    known = study.participant(code)
    live = claim_session(study, known or Participant(code=code), devices, relayed_to=relayed_to)
    recording = RunningRecording(live)
    flowing, trouble = False, _Trouble(recording, on_message)
    try:
        clock = recording.wait_until_started()
        with Session(recording.path) as session:
            watch, ends_s = _Watch(session, recording, on_message), math.inf
            while clock.now_s() < ends_s and not recording.ended and not watch.all_ended():
                recording.poll(wait_s=min(0.05, max(0, ends_s - clock.now_s())))
                watch.report()
                trouble.report()
                if not flowing and (names := session.streams()):
                    flowing = True
                    on_data(recording.live.destination)
                    ends_s = min(session.extent(name)[0] for name in names) + (seconds or math.inf)
                if not (flowing or relayed_to) and clock.now_s() > _FIRST_DATA_WITHIN_S:
                    raise StresslabError(f"No data came in half a minute. {watch.last_message}")
    except KeyboardInterrupt:
        pass
    finally:
        empty = not flowing and not (recording.clock and _has_samples(recording.path))
        problem = recording.finish_and_wait(discard=empty, meanwhile=trouble.report)
        if problem and recording.clock:
            on_message(problem)
        if empty and known is None:
            study.forget_participant(code)


def _has_samples(path: Path) -> bool:
    with Session(path) as session:
        return bool(session.streams())


class _Watch:
    """Passes on each change in a device's link, and each stream that stops."""

    def __init__(
        self, session: Session, recording: RunningRecording, on_message: Callable[[str], None]
    ) -> None:
        self._session, self._recording, self._on_message = session, recording, on_message
        self._seen = 0
        self._states: dict[str, str] = {}
        self.last_message = "Check the device."

    def all_ended(self) -> bool:
        devices = self._recording.ticket.header.devices
        return list(self._states.values()) == ["ended"] * len(devices)

    def report(self) -> None:
        events = self._session.events()
        for event in events[self._seen :]:
            if event.kind == "link":
                link = event.details
                self._states[link["device"]], self.last_message = link["state"], link["message"]
                self._on_message(f"{link['device']}: {link['state']} ({link['message']})")
            elif event.kind.startswith("stream_"):
                self._on_message(f"{event.details['stream']}: {event.kind.removeprefix('stream_')}")
        self._seen = len(events)


class _Trouble:
    def __init__(self, recording: RunningRecording, on_message: Callable[[str], None]) -> None:
        self._recording, self._on_message = recording, on_message
        self._told: tuple[str, bool] | None = None

    def report(self) -> None:
        """Each kind of trouble once, and again if the end has to wait for it."""
        text = self._recording.alarm() or self._recording.warning() or ""
        kind = text.partition(":")[0], self._recording.finishing and bool(self._recording.alarm())
        if text and kind != self._told:
            self._on_message(text + " Waiting for that, to finish." * kind[1])
        self._told = kind
