"""How a session departed from its protocol, and how much of each signal each step has.

Both follow from the session's log, so nobody has to remember to write them down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from study.consent import permission_for
from study.events import Event, Step, hand_is_in
from study.session.reader import Session
from study.signals import Span, summary_channels

ENOUGH_COVERAGE = 0.9
Coverage = list[tuple[Step, dict[str, float]]]

_UNSETTLED = {"cap": "Not settled by the time limit", "supervisor": "Went on before settling"}
# For each kind of event, the reason in words; None where this one was no deviation.
_REASONS: dict[str, Callable[[dict[str, Any]], str | None]] = {
    "skip": lambda d: "Skipped",
    "repeat": lambda d: "Repeated",
    "pause": lambda d: "Paused" if d["reason"] == "supervisor" else None,
    "stop": lambda d: "Stopped early",
    "mute": lambda d: "Microphone muted",
    "consent": lambda d: f"Consent changed to: {', '.join(d['permissions']) or 'nothing'}",
    "redaction": lambda d: "Voice redacted",
    "adverse_event": lambda d: "Adverse event",
    "step_left_out": lambda d: (
        None if d["outcome"] == "skipped" else f"Left out: {d['outcome'].replace('_', ' ')}"
    ),
    "water": lambda d: (
        None if d["in_range"] else f"Water out of range: {d['temperature_c']:g} °C {d['when']}"
    ),
    "hand_out": lambda d: f"Hand out early, after {d['immersed_s']:.0f} s" if d["early"] else None,
    "stream_stalled": lambda d: f"{'Silence' if d['silent'] else 'Dropout'} of {d['stream']}",
    "conductor_lost": lambda d: "The window or the computer stopped",
    "rejoin": lambda d: "Rejoined",
    "recorder_restarted": lambda d: "Recorder restarted",
    "wake": lambda d: f"The computer slept or froze for {d['asleep_s']:.0f} s",
    "clock_changed": lambda d: f"The computer’s clock changed by {d['by_s']:+.0f} s",
    "disk_full": lambda d: "The disk was full; data was held in memory",
    "stimulus_failed": lambda d: "A stimulus could not be played",
    "stimulus_damaged": lambda d: "A damaged part of the clip was passed over",
    "stimulus_lagged": lambda d: "The video fell behind its time",
    "recovery_end": lambda d: _UNSETTLED.get(d["by"]),
    "unexpected_error": lambda d: f"An unexpected error in the window ({d['error']})",
    "sound_failed": lambda d: "A sound could not be played",
}


@dataclass(frozen=True)
class Deviation:
    time_s: float
    step: str | None
    kind: str
    reason: str
    operator: str | None
    usable: bool | None  # whether that attempt at the step still completed with enough signal


def coverage(session: Session) -> Coverage:
    """For each step, the share of it that each signal has. Audio counts only where it is stored."""
    summaries = summary_channels(streams := session.streams())
    names = [name for name, stream in streams.items() if stream.channel not in summaries]
    # A signal that never arrived has no stream, and is the one that most needs to be listed.
    promised = [
        c for event in session.events() if event.kind == "link" for c in event.details["channels"]
    ]
    names += [c for c in dict.fromkeys(promised) if c not in (*streams, *summaries)]
    permissions = session.permissions()
    names = [name for name in names if permission_for(name) in permissions]
    silences = _stalls(session, silent_only=True)
    table = []
    for step in session.steps():
        spans = step.stretches(session.end_s())
        length_s = sum(end_s - start_s for start_s, end_s in spans)
        shares = {}
        for name in names:
            if length_s > 0 and (step.microphone or not name.startswith("audio")):
                covered_s = sum(session.covered_s(name, *span) for span in spans if name in streams)
                covered_s -= sum(
                    _overlap_s(span, s) for span in spans for s in silences.get(name, [])
                )
                shares[name] = round(max(0.0, covered_s) / length_s, 3)
        table.append((step, shares))
    return table


def shortfalls(step: Step, shares: dict[str, float]) -> dict[str, float]:
    return {} if step.out_of_range else {n: s for n, s in shares.items() if s < ENOUGH_COVERAGE}


def deviations(session: Session, table: Coverage | None = None) -> list[Deviation]:
    """`table` is the session's coverage, if the caller has it already."""
    found, events = [], session.events()
    reasons = [
        (e, reason)
        for e in events
        if e.kind in _REASONS and (reason := _REASONS[e.kind](e.details))
    ]
    if table is None:
        table = coverage(session) if reasons else []
    stalls = _stalls(session, silent_only=False)
    for event, reason in reasons:
        time_s = event.details.get("since_s", event.time_s)
        step, shares = next((row for row in table if _during(row[0], time_s)), (None, {}))
        if event.kind == "conductor_lost" and hand_is_in(e for e in events if e.time_s <= time_s):
            reason += " with the hand in the water"
        if event.kind == "stream_stalled":
            end_s = next(
                end_s for start_s, end_s in stalls[event.details["stream"]] if start_s == time_s
            )
            reason += f" for {end_s - time_s:.0f} s"
            reason += " (expected)" if step and step.out_of_range else ""
        name = event.details.get("step") or event.details.get("name") or (step and step.name)
        usable = None
        if step and step.name == name:
            usable = step.outcome == "completed" and not shortfalls(step, shares)
        operator = session.header.visit_notes.get("operator")
        found.append(
            Deviation(round(time_s, 3), name or None, event.kind, reason, operator, usable)
        )
    return sorted(found, key=lambda deviation: deviation.time_s)


def _during(step: Step, time_s: float) -> bool:
    return step.start_s <= time_s and (step.end_s is None or time_s <= step.end_s)


def _overlap_s(one: Span, other: Span) -> float:
    return max(0.0, min(one[1], other[1]) - max(one[0], other[0]))


def _stalls(session: Session, *, silent_only: bool) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    ends_s: dict[str, float] = {}
    stream_events: list[Event] = [e for e in session.events() if e.kind.startswith("stream_")]
    for event in reversed(stream_events):
        name = event.details["stream"]
        if event.kind == "stream_resumed":
            ends_s[name] = event.time_s
        elif event.details["silent"] or not silent_only:
            end_s = ends_s.get(name) or session.end_s()
            spans.setdefault(name, []).append((event.details["since_s"], end_s))
    return spans
