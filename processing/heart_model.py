"""The heart model: a few weights on changes from baseline, kept as plain JSON."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from study.documents import read_document

SHIPPED_MODEL = Path(__file__).parent / "models" / "heart.json"

Z_FOR_80_PERCENT = 1.2816
# Halving the log-odds keeps the 50 mark, and lets strong responses differ instead of all being 100.
_SOFTENING = 0.5


class Card(BaseModel):
    """What the model learned from and how well it did."""

    learned_from: str
    people: int
    balanced_accuracy: float  # on people it never saw
    credits: list[str]
    fingerprints: list[str] = []  # of each file that it learned from, should a study import it

    def summary(self) -> str:
        return (
            f"Learned from {self.learned_from} in {self.people} people; right"
            f" {self.balanced_accuracy:.0%} of the time on people it had not seen."
        )


class Weights(BaseModel):
    """A logistic model. `covariance` is over the intercept and then the slopes."""

    model_config = ConfigDict(allow_inf_nan=False)

    features: list[str]
    intercept: float
    slopes: list[float]
    covariance: list[list[float]]
    rest_spread: float  # how far the log-odds wander between minutes of the same rest

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        sizes = {len(self.slopes) + 1, len(self.covariance), *map(len, self.covariance)}
        if sizes != {len(self.features) + 1}:
            raise ValueError("the features, slopes and covariance differ in size")
        return self

    def predict(self, changes: list[float]) -> tuple[float, float, float]:
        """The 0-100 score, and the low and high ends of its 80% interval."""
        log_odds = self.intercept + sum(s * c for s, c in zip(self.slopes, changes, strict=True))
        inputs = [1.0, *changes]
        variance = sum(
            inputs[i] * cell * inputs[j]
            for i, row in enumerate(self.covariance)
            for j, cell in enumerate(row)
        )
        margin = Z_FOR_80_PERCENT * math.sqrt(max(variance, 0) + self.rest_spread**2)
        return on_scale(log_odds), on_scale(log_odds - margin), on_scale(log_odds + margin)


class HeartModel(BaseModel):
    format_version: Literal[1] = 1
    kind: Literal["heart"] = "heart"
    card: Card
    weights: Weights


def load_model(path: Path = SHIPPED_MODEL) -> HeartModel:
    return read_document(path, HeartModel)


def on_scale(log_odds: float) -> float:
    return round(50 + 50 * math.tanh(_SOFTENING * log_odds / 2), 1)
