"""A session's log, from the tables of our BIDS export."""

import csv
import io
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from study.events import BaselineRole, Condition, Event
from study.formats.bids_layout import EVENT_DETAILS, MISSING, TRIAL_DETAILS, parted, unescaped
from study.formats.source import LONGEST_RECORDING_S, damaged
from study.text import read_bytes

KIND = "BIDS file"
_LARGEST_BYTES = 20_000_000
_STEP_FIELDS = {"title", "kind", "attempt", "condition", "baseline", "microphone", "label"}
_STEP_FIELDS |= {"score_voice", "out_of_range", "until_settled"}
_NEEDS = {
    "step": ("step", "step_number"),
    "rating": ("step_number", "scale"),
    "pause": ("step_number",),
    "water": ("temperature_c",),
    "stimulus_onset": ("file", "length_s"),
    "recovery_end": ("step", "ended_by"),
    "step_left_out": ("outcome",),
    "session_end": ("outcome",),
}
_BEFORE, _START, _DURING, _END, _AFTER = range(5)  # the order of a step's events in a log

Time = Annotated[float, Field(ge=-3600, le=LONGEST_RECORDING_S)]


class _Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class PersonRow(_Row):
    participant_id: str
    participant: str | None = None
    age: Annotated[int, Field(ge=0, le=150)] | None = None
    sex: str | None = None
    handedness: str | None = None
    group: str | None = None


class SessionRow(_Row):
    session_id: str
    acq_time: datetime | None = None
    operator: str | None = None
    caffeine: str | None = None
    medication: str | None = None
    nicotine: str | None = None
    exercise: str | None = None
    sleep_h: float | None = None


class TrialRow(_Row):
    trial_type: str
    step_number: int
    time_s: Time
    scheduled_s: Time | None = None
    onset_s: Time | None = None
    practice: bool = False
    mode: str | None = None
    word: str | None = None
    ink: str | None = None
    deadline_s: float | None = None
    answer: str | None = None
    expected: int | None = None
    right: bool | None = None
    latency_s: float | None = None


class EventRow(_Row):
    onset: Time
    event: str
    end_s: Time | None = None
    step_number: int | None = None
    step: str | None = None
    attempt: Annotated[int, Field(ge=1)] = 1
    title: str = ""
    kind: str = ""
    condition: Condition = "neutral"
    baseline: BaselineRole | None = None
    microphone: bool = False
    score_voice: bool = True
    out_of_range: bool = False
    until_settled: bool = False
    outcome: str | None = None
    label: Annotated[float, Field(ge=0, le=1)] | None = None
    scale: str | None = None
    value: Annotated[int, Field(ge=0, le=100)] | None = None
    question: str = ""
    latency_s: float | None = None
    reason: str = "supervisor"
    text: str = ""
    about_s: Time | None = None
    when: str | None = None
    temperature_c: float | None = None
    in_range: bool | None = None
    hand: str | None = None
    circulated: bool | None = None
    limit_s: float | None = None
    after_s: float | None = None
    immersed_s: float | None = None
    early: bool | None = None
    file: str | None = None
    length_s: float | None = None
    ended_by: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name in (*_NEEDS.get(self.event, ()), *["immersed_s"] * bool(self.early)):
            if getattr(self, name) is None:
                raise ValueError(f"{name} is missing")
        if self.end_s is not None and self.end_s < self.onset:
            raise ValueError("it ends before it begins")
        return self


def read_rows[Row: BaseModel](path: Path, kind: type[Row]) -> list[Row]:
    text = read_bytes(path, _LARGEST_BYTES).decode("utf-8-sig", "replace")
    reader = csv.reader(io.StringIO(text, newline=""), "excel-tab")
    try:
        names = next(reader, [])
        cells = (zip(names, line, strict=False) for line in reader if line)
        known = (
            {n: unescaped(cell) for n, cell in row if cell not in ("", MISSING)} for row in cells
        )
        return list(map(kind.model_validate, known))
    except csv.Error as error:
        raise damaged(path, KIND, error) from error
    except ValidationError as error:
        raise damaged(path, KIND, f"line {reader.line_num}, {first_fault(error)}") from error


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(map(str, [*first["loc"][-1:], first["msg"]]))


def events_of(
    rows: Sequence[EventRow], trials: Sequence[TrialRow], answers: Iterable[tuple[int, Event]]
) -> list[Event]:
    """In the order of a log, where a rating or a pause belongs to the step that began last."""
    steps = {row.step_number: row for row in rows if row.event == "step"}
    starts = sorted((row.onset, number or 0) for number, row in steps.items())
    placed: list[tuple[int, int, Event]] = []
    for row in rows:
        if row.step_number in steps:
            placed += [(row.step_number or 0, *one) for one in _events_in(row)]
        elif row.event in EVENT_DETAILS:
            begun = bisect_right(starts, row.onset, key=lambda start: start[0])
            number = starts[begun - 1][1] if begun else 0
            over = begun and (end_s := steps[number].end_s) is not None and row.onset > end_s
            placed += [(number, _AFTER if over else _DURING, e) for _, e in _events_in(row)]
    for trial in trials:
        if trial.trial_type in TRIAL_DETAILS and trial.step_number in steps:
            details = trial.model_dump(include=set(TRIAL_DETAILS[trial.trial_type]))
            event = Event(trial.time_s, trial.trial_type, details)
            placed.append((trial.step_number, _BEFORE if trial.practice else _DURING, event))
    placed += [(number, _DURING, event) for number, event in answers if number in steps]
    return [event for *_, event in sorted(placed, key=lambda one: (*one[:2], one[2].time_s))]


def _events_in(row: EventRow) -> list[tuple[int, Event]]:
    def at_end(place: int, kind: str, **details: Any) -> list[tuple[int, Event]]:
        return [] if row.end_s is None else [(place, Event(row.end_s, kind, details))]

    if row.event == "step":
        start = Event(row.onset, "step_start", row.model_dump(include=_STEP_FIELDS))
        start.details["name"] = row.step
        ending = at_end(_END, "step_end", name=row.step, outcome=row.outcome or "completed")
        if not ending:  # an analyst may have excluded an attempt that never ended
            start.details["outcome"] = row.outcome
        return [(_START, start), *ending]
    if row.event == "pause":
        pause = Event(row.onset, "pause", {"reason": row.reason})
        return [(_DURING, pause), *at_end(_DURING, "resume")]
    if row.event == "rating":
        details = row.model_dump(include={"scale", "value", "latency_s"})
        details["wording"] = parted(row.question)
        return [(_AFTER, Event(row.onset, "rating", details))]
    if row.event not in EVENT_DETAILS:
        return []
    facts = dict(row) | {"name": row.step, "by": row.ended_by, "about_s": row.about_s or row.onset}
    event = Event(row.onset, row.event, {name: facts[name] for name in EVENT_DETAILS[row.event]})
    return [({"before": _BEFORE, "after": _AFTER}.get(row.when or "", _DURING), event)]
