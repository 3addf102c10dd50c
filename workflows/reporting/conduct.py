"""What was really done in a session, from its log, with nothing that anyone typed freely."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from acquisition.sensors import DRIVERS
from protocol.blocks import Group
from protocol.definition import Protocol, parse_protocol
from protocol.kinds.base import StepSpec
from protocol.kinds.spoken import Spoken
from protocol.kinds.subtraction import Subtraction
from protocol.language import Language
from study.answers import Answer, answers_of
from study.errors import StresslabError
from study.events import EXCLUDED, Step
from study.field import MESSAGES_DEVICE, OWN_ACCORD
from study.session.corrected import CorrectedSession
from study.signals import Stream, is_wrist_alone
from workflows.describe import outcome
from workflows.deviations import deviations
from workflows.wording import listed

_CHANNELS = {
    "ecg": "ECG",
    "rr": "beat-to-beat intervals",
    "resp": "breathing",
    "acc": "acceleration",
    "gyro": "angular velocity",
    "mag": "magnetic field",
    "quat": "orientation",
    "bvp": "blood volume pulse",
    "eda": "skin conductance",
    "temp": "skin temperature",
    "emg": "EMG",
    "audio": "speech",
    "hr": "heart rate",
    "br": "breathing rate",
}
_STROOP = {"keyed": "answered by key press", "spoken": "answered aloud"}


@dataclass(frozen=True)
class Conduct:
    steps: list[Step]  # the last attempt at each that is not excluded
    lengths_s: dict[str, float]  # of those, less their pauses
    details: dict[str, str]  # how a task was set, by its step's name
    sources: list[str]  # for each device, what it recorded
    channels: set[str]
    wrist_alone: bool
    scales: dict[str, tuple[str, ...]]  # each rating's question and its two ends, where known
    waters_c: list[float]
    deviations: int
    corrections: Counter[str]  # by kind
    visit: int
    guided: bool
    outcome: str
    started_at: datetime | None
    app_version: str
    language: str  # its code, or nothing if no protocol was followed
    blocks: dict[str, Group]  # the outermost, by the name of each step in it
    answers: list[Answer]
    asked_aloud: dict[str, str]  # each question as shown, by its words in the protocol
    stimuli: set[tuple[str, str]]  # the kind and the file of each that was shown
    recoveries: Counter[str]  # by what ended them
    team: str  # if it was in the field
    own_accord: Counter[str]  # the wearer's voice messages and self-reports, by kind
    borrowed_baseline: bool


def conduct_of(session: CorrectedSession) -> Conduct:
    events, header = session.events(), session.header
    kept = [step for step in session.steps() if step.outcome != EXCLUDED]
    last = {step.name: step for step in kept if step.kind not in OWN_ACCORD}
    steps = sorted(last.values(), key=lambda step: step.start_s)
    ratings = (event.details for event in events if event.kind == "rating")
    protocol, spoken = _protocol(session), Language(header.language, header.translations)
    specs = [spec for spec in protocol.steps if spec.name in last] if protocol else []
    groups = [p for p in protocol.outline.parts if isinstance(p, Group)] if protocol else []
    return Conduct(
        steps,
        {s.name: sum(b - a for a, b in s.stretches(session.end_s())) for s in steps},
        _details(session, specs),
        _sources(session),
        {stream.channel for stream in session.streams().values()},
        is_wrist_alone(session.streams()),
        {rating["scale"]: tuple(rating.get("wording", ())) for rating in ratings},
        [event.details["temperature_c"] for event in events if event.kind == "water"],
        len(deviations(session, [])),
        Counter(correction.kind for correction in session.corrections.values()),
        header.visit,
        session.guided,
        outcome(session),
        session.started_at,
        "" if header.imported_as else header.app_version,
        header.language * bool(header.protocol_name),
        {placed.step.name: group for group in groups for placed in group.as_written()},
        answers_of(session),
        {spec.question: spoken(spec.question) for spec in specs if isinstance(spec, Spoken)},
        {(e.details["kind"], e.details["file"]) for e in events if e.kind == "stimulus_onset"},
        Counter(event.details["by"] for event in events if event.kind == "recovery_end"),
        header.team,
        Counter(step.kind for step in kept if step.kind in OWN_ACCORD),
        session.borrowed_baseline() is not None,
    )


def without_address(text: str) -> str:
    """A second stream is named after its device, and a device may be after its address or file."""
    return re.sub(r"@(\S+)", lambda found: f" ({_device_title(found[1]) or 'other'})", text)


def _device_title(name: str) -> str:
    if name == MESSAGES_DEVICE:
        return "voice messages"
    name = name.removeprefix(f"{MESSAGES_DEVICE}-")
    return next((driver.title for key, driver in DRIVERS.items() if name.startswith(key)), "")


def _sources(session: CorrectedSession) -> list[str]:
    by_device: dict[str, list[Stream]] = {}
    for stream in session.streams().values():
        if stream.channel in _CHANNELS:
            by_device.setdefault(stream.device, []).append(stream)
    imported = session.header.imported_as and f"imported from {session.header.imported_as} files"
    return [
        f"{listed(list(map(_signal, sorted(streams, key=_place))))}"
        f" ({imported or _device_title(device) or 'device not noted'})"
        for device, streams in by_device.items()
    ]


def _place(stream: Stream) -> int:
    return list(_CHANNELS).index(stream.channel)


def _signal(stream: Stream) -> str:
    return _CHANNELS[stream.channel] + (f" at {stream.rate_hz:.5g} Hz" if stream.rate_hz else "")


def _protocol(session: CorrectedSession) -> Protocol | None:
    with suppress(StresslabError):  # it has none
        return parse_protocol(session.header.protocol_toml or "", "")
    return None


def _details(session: CorrectedSession, specs: list[StepSpec]) -> dict[str, str]:
    starts = (event.details for event in session.events() if event.kind == "step_start")
    return {start["name"]: _STROOP[start["mode"]] for start in starts if "mode" in start} | {
        spec.name: f"aloud from {spec.start} in steps of {spec.step}"
        for spec in specs
        if isinstance(spec, Subtraction)
    }
