"""What happened in a session, and the steps that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

Condition = Literal["rest", "neutral", "stress", "exercise"]
BaselineRole = Literal["silent", "speaking"]
EXCLUDED = "excluded"  # the outcome that an analyst’s correction gives an attempt


@dataclass(frozen=True)
class Event:
    """One line of the session's log. docs/files.md lists the kinds and their details."""

    time_s: float
    kind: str
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Step:
    """One attempt at one step of a protocol, as it really ran."""

    name: str
    start_s: float
    end_s: float | None = None  # None while it runs, or if the session was cut off in it
    title: str = ""
    kind: str = ""
    attempt: int = 1
    condition: Condition = "neutral"
    baseline: BaselineRole | None = None
    microphone: bool = False
    score_voice: bool = True  # False where it is not the participant who speaks
    out_of_range: bool = False  # the sensor's link is expected to drop
    outcome: str | None = None
    ratings: dict[str, int | None] = field(default_factory=dict)  # by scale; None is a skip
    label: float | None = None  # the stress, from 0 to 1, that an imported table gave it
    until_settled: bool = False  # the scorer then says when the body has
    pauses: list[tuple[float, float | None]] = field(default_factory=list)

    @property
    def spoken(self) -> bool:
        return self.microphone and self.score_voice

    @property
    def stress(self) -> int | None:
        return self.ratings.get("stress")

    def stretches(self, now_s: float) -> list[tuple[float, float]]:
        """When it ran, less its pauses. If it has not ended, it counts up to `now_s`."""
        edges = [self.start_s, *(time_s for pause in self.pauses for time_s in pause), self.end_s]
        known = [now_s if edge is None else edge for edge in edges]
        return list(zip(known[::2], known[1::2], strict=True))

    @property
    def paused(self) -> bool:
        return bool(self.pauses) and self.pauses[-1][1] is None


_STEP_FIELDS = {step_field.name for step_field in fields(Step)}


def steps_from(events: Iterable[Event]) -> list[Step]:
    """Fold a log, in the order written, into its steps."""
    steps: list[Step] = []
    for event in events:
        apply_event(steps, event)
    return steps


def hand_is_in(events: Iterable[Event]) -> bool:
    """Whether the log ends with a hand in the cold water."""
    return [event.kind for event in events if event.kind.startswith("hand_")][-1:] == ["hand_in"]


def stalled_streams(events: Iterable[Event]) -> dict[str, Event]:
    """The streams that have stopped and not come back, each with the event that says so."""
    latest = {e.details["stream"]: e for e in events if e.kind.startswith("stream_")}
    return {name: event for name, event in latest.items() if event.kind == "stream_stalled"}


def step_under_way(steps: list[Step]) -> Step | None:
    """The step that is running and not paused."""
    return steps[-1] if steps and steps[-1].end_s is None and not steps[-1].paused else None


def apply_event(steps: list[Step], event: Event) -> None:
    if event.kind == "step_start":
        known = {key: event.details[key] for key in _STEP_FIELDS.intersection(event.details)}
        steps.append(Step(start_s=event.time_s, **known))
    if not steps:
        return
    step = steps[-1]
    if event.kind == "rating":
        step.ratings[event.details["scale"]] = event.details["value"]
    if step.end_s is not None:
        return
    if event.kind == "pause" and not step.paused:
        step.pauses.append((event.time_s, None))
    if event.kind in ("resume", "step_end") and step.paused:
        step.pauses[-1] = (step.pauses[-1][0], event.time_s)
    if event.kind == "step_end":
        step.end_s, step.outcome = event.time_s, event.details["outcome"]
