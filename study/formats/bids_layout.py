"""What the writer and the reader of our BIDS data sets agree on. docs/export.md describes it."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_pascal

from study.signals import Origin
from study.text import as_text, as_typed

MISSING = "n/a"
TIME_COLUMN = "time_s"  # of a series with no fixed rate
OFFSET_COLUMN = "time_offset"  # of samples that are off their grid
VISIT_NOTES = "operator", "caffeine", "medication", "nicotine", "exercise", "sleep_h"

# The kinds of event that go out, each with those of its details that do.
TRIAL_DETAILS = {
    "stroop_trial": (
        *("word", "ink", "practice", "mode", "scheduled_s", "onset_s", "deadline_s"),
        *("answer", "right", "latency_s"),
    ),
    "subtraction_answer": ("expected", "right", "latency_s"),
}
EVENT_DETAILS: dict[str, tuple[str, ...]] = {
    "marker": ("text",),
    "note": ("text", "about_s"),
    "water": ("step", "when", "temperature_c", "in_range", "hand", "circulated"),
    "hand_in": ("limit_s",),
    "first_pain": ("after_s",),
    "hand_out": ("immersed_s", "early"),
    "stimulus_onset": ("file", "kind", "length_s"),
    "recovery_end": ("step", "by"),
    "step_left_out": ("name", "outcome"),
    "session_end": ("outcome",),
    **dict.fromkeys(("skip", "repeat", "adverse_event"), ("step",)),
    **dict.fromkeys(("stop", "mute", "unmute", "debrief"), ()),
}

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {code: letter for letter, code in _ESCAPES.items()} | {"\\/": "/"}

Name = Annotated[str, Field(max_length=300)]
Word = Annotated[str, Field(pattern=r"^\w{1,40}$")]


class Facts(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_pascal, populate_by_name=True, allow_inf_nan=False, frozen=True
    )


class SessionFacts(Facts):
    """Under "Stresslab" in the sidecar of a session's events."""

    format_version: Literal[1] = Field(default=1, alias="format_version")
    fingerprint: Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
    protocol_name: Name | None
    rehearsal: bool
    keyed_stroop: bool
    language: Name
    position: Annotated[int, Field(ge=0)] | None
    files: list[Name]  # the names of its signals' files


class StreamFacts(Facts):
    """Under "Stresslab" in the sidecar of a signal."""

    name: Name
    channel: Word
    device: Name
    unit: Name
    nominal_rate_hz: Annotated[float, Field(ge=1e-4, le=1e6)] | None
    axes: Annotated[tuple[Word, ...], Field(max_length=64)]
    origin: Origin
    resolution: float | None  # if every value is a whole number of these
    bits: Literal[16, 32]  # that such a number needs
    sample_count: Annotated[int, Field(gt=0)]
    last_sample_time: float

    @model_validator(mode="after")
    def _is_named_for_its_channel(self) -> Self:
        if self.name.partition("@")[0] != self.channel or (
            self.channel == "audio" and not self.nominal_rate_hz
        ):
            raise ValueError("its name, channel and rate do not go together")
        return self


def joined(items: Iterable[object]) -> str:
    """A list in one cell."""
    return " | ".join(str(item).replace("|", "||") for item in items)


def parted(cell: str) -> list[str]:
    return [item.replace("||", "|") for item in cell.split(" | ")] if cell else []


def escaped(text: str) -> str:
    """On one line, in one cell, and neither a formula nor a missing value."""
    return "n\\/a" if text == MISSING else as_text(text).translate(str.maketrans(_ESCAPES))


def unescaped(cell: str) -> str:
    return as_typed(re.sub(r"\\.", lambda code: _UNESCAPES.get(code[0], code[0]), cell))
