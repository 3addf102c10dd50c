"""What a recording holds, as plain data."""

from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

from processing.units import LOWEST_PULSE_HZ, in_microsiemens
from study.recording import Recording
from study.session.reader import Session
from study.signals import Origin
from workflows.deviations import coverage, deviations


def cautions(recording: Recording) -> list[str]:
    """What must be said whenever figures from this recording are shown."""
    simulated = f"{recording.path} holds simulated signals, not a person’s."
    made_up = [simulated] * ("simulated" in recording.origins())
    return [*recording.warnings(), *made_up, *unusable_signals(recording)]


def unusable_signals(recording: Recording) -> Iterator[str]:
    streams = recording.streams()
    if "bvp" in streams and (rate_hz := streams["bvp"].rate_hz or 0) < LOWEST_PULSE_HZ:
        yield (
            f"The pulse in {recording.path} is not used: it has {rate_hz:g} samples a second, and"
            f" needs {LOWEST_PULSE_HZ}. Check the unit of its times."
        )
    if "eda" in streams:
        middle_s = sum(recording.extent("eda")) / 2
        if in_microsiemens(recording.read("eda", middle_s - 60, middle_s + 60)) is None:
            yield (
                f"The skin conductance in {recording.path} is not used: its values"
                f" ({streams['eda'].unit or 'with no unit'}) are not in µS or kΩ. Convert them, or"
                " state their unit in the column’s heading or on import."
            )


def origin_badge(origins: Collection[Origin]) -> str:
    return "SIMULATED" if "simulated" in origins else "REPLAY" if "replayed" in origins else ""


def outcome(session: Session) -> str:
    if ends := [event for event in session.events() if event.kind == "session_end"]:
        return str(ends[-1].details["outcome"])
    if not session.finished:
        return "unfinished"
    return "cut off" if session.guided and not session.header.imported_as else "completed"


def describe(recording: Recording) -> dict[str, Any]:
    started_at = recording.started_at
    facts: dict[str, Any] = {
        "started_at": started_at and started_at.isoformat(timespec="milliseconds"),
        "end_s": round(recording.end_s(), 3),
        "simulated": "simulated" in recording.origins(),
    }
    if isinstance(recording, Session):
        facts |= asdict(recording.header) | {"outcome": outcome(recording)}
        del facts["protocol_toml"], facts["translations"]
    facts["streams"] = {name: _stream(recording, name) for name in recording.streams()}
    facts["steps"] = [
        {
            **asdict(step),
            "start_s": round(step.start_s, 3),
            "end_s": round(recording.end_s() if step.end_s is None else step.end_s, 3),
            "outcome": step.outcome or "unfinished",
            "stress": step.stress,
        }
        for step in recording.steps()
    ]
    if isinstance(recording, Session):
        table = coverage(recording)
        for entry, (_, shares) in zip(facts["steps"], table, strict=True):
            entry["coverage"] = shares
        facts["deviations"] = [asdict(deviation) for deviation in deviations(recording, table)]
    return facts | {"warnings": recording.warnings()}


def _stream(recording: Recording, name: str) -> dict[str, Any]:
    start_s, end_s = recording.extent(name)
    gaps = [[round(start, 3), round(end, 3)] for start, end in recording.gaps(name)]
    timing = {"start_s": round(start_s, 3), "end_s": round(end_s, 3), "gaps": gaps}
    return asdict(recording.streams()[name]) | timing
