"""What a supervisor needs to know about a running session, read from its file."""

from dataclasses import dataclass
from typing import Any

from protocol.run import Run
from study.consent import permission_for
from study.events import Event, stalled_streams, step_under_way
from study.field import MESSAGES_DEVICE
from study.scores import NO_DATA, Verdict, Vitals
from study.session.reader import Session
from study.signals import MIC_LEVEL, Origin


@dataclass(frozen=True)
class DeviceLink:
    device: str
    channels: list[str]
    origin: Origin
    address: str
    state: str
    message: str


class Monitor:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.links: dict[str, DeviceLink] = {}
        self.vitals: Vitals | None = None
        self.sound_failure = ""
        self._muted = False
        self._steadiness: dict[str, Any] = {}
        self.permissions = session.permissions()
        self._stalled: dict[str, Event] = {}
        self._primary_devices: dict[str, str] = {}
        self._events_seen = 0

    def refresh(self) -> None:
        events = self.session.events()
        for event in events[self._events_seen :]:
            match event.kind:
                case "link":
                    self.links[event.details["device"]] = DeviceLink(**event.details)
                case "mute" | "unmute":
                    self._muted = event.kind == "mute"
                case "consent":
                    self.permissions = self.session.permissions()
                case "sound_failed":
                    self.sound_failure = event.details["message"]
                case "stimulus_failed":
                    self.sound_failure = f"{event.details['message']} Resume, or skip the step."
                case "steadiness":
                    self._steadiness = event.details
                case "stream_stalled" | "stream_resumed":
                    self._stalled = stalled_streams(events)
                case "alarm_test" | "resume":
                    self.sound_failure = ""
        self._events_seen = len(events)
        self.vitals = self.session.latest_vitals()
        self._primary_devices = {name: s.device for name, s in self.session.streams().items()}

    def steadiness(self, run: Run) -> dict[str, Any]:
        """The scorer's latest word on the attempt that is under way; empty before its first."""
        attempt = run.running and [run.running.name, run.attempts[run.running.name]]
        return self._steadiness if attempt and self._steadiness.get("of") == attempt else {}

    def origins(self) -> set[Origin]:
        return {link.origin for link in self.links.values()}

    def link_for(self, channel: str) -> DeviceLink | None:
        """The device whose stream has this channel's bare name, or will have."""
        if device := self._primary_devices.get(channel):
            return self.links.get(device)
        source = "audio" if channel == MIC_LEVEL else channel
        return next((link for link in self.links.values() if source in link.channels), None)

    def microphone(self) -> str:
        """One of none, refused, muted, recording and idle."""
        if "voice" not in self.permissions:
            return "refused"
        if not any("audio" in link.channels for link in self.links.values()):
            return "none"
        step = step_under_way(self.session.steps())
        return "muted" if self._muted else "recording" if step and step.microphone else "idle"

    def verdict(self, channel: str) -> Verdict | None:
        """None if no chosen device has this signal."""
        if (link := self.link_for(channel)) is None or link.device == MESSAGES_DEVICE:
            return None
        if not self._is_agreed(channel):
            return Verdict("waiting", "No consent")
        if channel == MIC_LEVEL and self._muted:
            return Verdict("waiting", "Muted")
        if link.state == "searching":
            return Verdict("waiting", "Connecting", link.message)
        if link.state != "connected":
            return Verdict(
                "poor", "Not connected" if link.state == "lost" else "Ended", link.message
            )
        if self.stalled().get("audio" if channel == MIC_LEVEL else channel) is False:
            return NO_DATA
        checking = Verdict("waiting", "Checking")
        return self.vitals.verdicts.get(channel, checking) if self.vitals else checking

    def out_of_range_expected(self) -> bool:
        step = step_under_way(self.session.steps())
        return step is not None and step.out_of_range

    def stalled(self) -> dict[str, bool]:
        """The streams that have stopped, and for each whether that is by giving pure silence."""
        return {
            name: event.details["silent"]
            for name, event in self._stalled.items()
            if self._is_agreed(name) and not (self._muted and name.startswith("audio"))
        }

    def lost_links(self) -> list[DeviceLink]:
        lost = (link for link in self.links.values() if link.state == "lost")
        return [
            link for link in lost if not link.channels or any(map(self._is_agreed, link.channels))
        ]

    def _is_agreed(self, name: str) -> bool:
        return permission_for(name) in self.permissions
