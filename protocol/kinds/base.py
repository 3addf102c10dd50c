"""What every kind of step has."""

from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from protocol.prompts import Script
from protocol.run import Run
from study.events import BaselineRole, Condition

Seconds = Annotated[float, Field(gt=0, le=4 * 3600)]


class StepSpec(BaseModel):
    """One `[[steps]]` table of a protocol. docs/protocols.md describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: str
    name: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
    title: str
    say: str = ""
    hint: str = ""
    instruction: str = ""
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

    @abstractmethod
    def script(self, run: Run) -> Script:
        """Prompt by prompt, up to the ratings. It calls `run.start`, unless it is left out."""
