"""What is worked out for a session and its steps. A figure is None where it is undefined."""

from typing import Literal

from pydantic import BaseModel

from study.events import Condition
from study.scores import Score


class StepFigures(BaseModel):
    """Pauses and excluded stretches do not count. A change is less the resting baseline."""

    name: str
    title: str
    kind: str
    attempt: int
    condition: Condition
    start_s: float
    end_s: float
    outcome: str
    ratings: dict[str, int | None]
    label: float | None
    is_baseline: bool  # it is, or begins with, the silent rest that the others are compared with
    coverage: dict[str, float]
    heart_rate_bpm: float | None = None
    rmssd_ms: float | None = None
    breaths_per_min: float | None = None
    conductance_us: float | None = None
    responses_per_min: float | None = None
    temperature_c: float | None = None
    heart_rate_change_bpm: float | None = None
    rmssd_change_ms: float | None = None
    breaths_change_per_min: float | None = None
    conductance_change_us: float | None = None
    responses_change_per_min: float | None = None
    temperature_change_c: float | None = None
    beats_corrected_share: float | None = None  # in the minutes that the heart's figures rest on
    predicted_stress: float | None = None  # never from the baseline stretch itself

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def at_rest(self) -> bool:
        return self.is_baseline or self.condition == "rest" or self.label == 0


class SessionFigures(BaseModel):
    format_version: Literal[1] = 1
    steps: list[StepFigures]
    scores: list[Score]
    heart_rates: list[tuple[float, float]]  # times, and beats a minute
    model: str
    quality: float | None  # the share of the time with a usable heart signal
    coverage: dict[str, float] = {}  # by signal, over the steps in which it was expected

    @property
    def is_scored(self) -> bool:
        return any(score.stress is not None for score in self.scores)

    @property
    def self_reports(self) -> list[tuple[float, int]]:
        """The ratings of stress, each at its step's end."""
        ratings = ((step.end_s, step.ratings.get("stress")) for step in self.steps)
        return [(end_s, rating) for end_s, rating in ratings if rating is not None]
