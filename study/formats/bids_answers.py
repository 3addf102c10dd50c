"""Answers and the dial's movements, from the tables of our BIDS export."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from study.events import Event
from study.formats.bids_events import Time
from study.formats.bids_layout import parted

_IN_WORDS = "choice", "yes_no", "text"

Items = Annotated[tuple[str, ...], BeforeValidator(parted)]
Percent = Annotated[int | float, Field(ge=0, le=100)]


class _Given(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    step_number: int
    time_s: Time
    question: str

    def placed(self, kind: str) -> tuple[int, Event]:
        details = self.model_dump(mode="json", exclude={"step_number", "time_s"})
        return self.step_number, Event(self.time_s, kind, details)


class DialRow(_Given):
    value: Percent
    media_s: float


class AnswerRow(_Given):
    kind: str
    value: str | float | int | None = None
    why_missing: str | None = None
    about: Items = ()
    options: Annotated[tuple[str | int, ...], BeforeValidator(parted)] = ()
    wording: Items = ()
    latency_s: float | None = None

    @model_validator(mode="after")
    def _has_its_numbers(self) -> Self:
        """A cell is text, and only the kind says whether 5 is a point or an option's name."""
        if self.kind not in _IN_WORDS:
            self.options = tuple(map(int, self.options))
            if self.value is not None:
                self.value = float(self.value) if "." in str(self.value) else int(self.value)
                if self.value not in self.options and (self.options or not 0 <= self.value <= 100):
                    raise ValueError("its value is off its scale")
        return self
