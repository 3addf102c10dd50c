"""What every kind of step has."""

from abc import abstractmethod
from pathlib import PureWindowsPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from protocol.prompts import Script
from protocol.run import Run
from study.events import BaselineRole, Condition
from study.stimuli import MediaKind

Seconds = Annotated[float, Field(gt=0, le=4 * 3600)]
Name = Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
Words = Annotated[str, Field(max_length=5000)]


def _stays_in_its_folder(name: str) -> str:
    if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
        raise ValueError("leads out of the study’s stimuli folder; put the file in there")
    return name


FileName = Annotated[str, Field(max_length=200), AfterValidator(_stays_in_its_folder)]


def check_longest(seconds: float, longest_seconds: float | None) -> None:
    if longest_seconds is not None and longest_seconds < seconds:
        raise ValueError("longest_seconds is less than seconds; make it longer")


class StepSpec(BaseModel):
    """One `[[steps]]` table of a protocol. docs/protocols.md describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: str
    name: Name
    title: Words
    say: Words = ""
    hint: Words = ""
    instruction: Words = ""
    condition: Condition = "neutral"
    baseline: BaselineRole | None = None
    microphone: bool = False
    score_voice: bool = True
    ratings: list[Literal["stress", "pain", "exertion"]] = []
    starts_at_once: bool = False

    @property
    def planned_s(self) -> float | None:
        """The length to show in the step list, if it is fixed."""
        return getattr(self, "seconds", None)

    def health_questions(self) -> list[str]:
        return []

    def stimuli(self) -> dict[str, MediaKind]:
        """The files that it shows."""
        return {}

    def answers(self) -> list[tuple[str, str]]:
        """For each answer that it takes, the step that it describes and the question's name."""
        return []

    def within(self, prefix: str) -> Self:
        """As it runs for one row of a block."""
        return self.model_copy(update={"name": prefix + self.name})

    @abstractmethod
    def script(self, run: Run) -> Script:
        """Prompt by prompt, up to the ratings. It calls `run.start`, unless it is left out."""
