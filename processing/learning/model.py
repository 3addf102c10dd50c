"""A trained model: one file of plain data, with a card for each of its parts."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from processing.features.embeddings import Weights
from processing.features.wave_layout import WIDTH
from processing.heart_model import Z_FOR_80_PERCENT, on_scale
from processing.learning.predictors import Array, Linear, Network, Predictor
from study.signals import Floats, Samples

SHIPPED_VOICE_MODEL = Path(__file__).parents[1] / "models" / "voice.json"
SHIPPED_WRIST_MODEL = SHIPPED_VOICE_MODEL.with_name("wrist.json")
STRESS = "stress"
_FURTHEST_SDS = 5  # one wild feature must not carry a prediction away


class Inputs(BaseModel):
    """From features to what a predictor reads. A missing feature counts as a typical one."""

    columns: list[int]
    centres: Array
    scales: Array
    projection: Array | None = None

    def of(self, rows: Floats) -> Floats:
        scaled = (rows[:, self.columns] - self.centres) / self.scales
        scaled = np.where(np.isnan(scaled), 0, scaled.clip(-_FURTHEST_SDS, _FURTHEST_SDS))
        return scaled if self.projection is None else scaled @ self.projection


class Member(BaseModel):
    inputs: Inputs
    predictor: Predictor

    def predict(self, rows: Floats, waves: Samples | None) -> Floats:
        if not isinstance(self.predictor, Network):
            return self.predictor.predict(self.inputs.of(rows))
        assert waves is not None
        return self.predictor.outputs(waves)["prediction"]


class Stack(BaseModel):
    """It weighs each member's prediction for this minute and, with lags, for earlier ones."""

    lags_s: Annotated[list[Annotated[float, Field(gt=0, le=300)]], Field(max_length=10)]
    line: Linear


def with_history(now: Floats, earlier: Sequence[Floats]) -> Floats:
    """Side by side. Where an earlier minute had no score, the one after it stands in."""
    tables = accumulate(
        earlier, lambda later, own: np.where(np.isnan(own), later, own), initial=now
    )
    return np.hstack(list(tables))


class Card(BaseModel):
    """Errors are root mean squares in points of 0-100, on people whom it had not seen."""

    method: str
    learned_from: str
    predicts: str = STRESS
    people: list[str]
    examples: int
    channels: list[str]
    error: float
    error_interval: tuple[float, float]
    constant_error: float
    beats_constant: bool
    balanced_accuracy: float | None = None
    simulated: bool = False
    credits: list[str] = []
    study: str = ""  # the id of the study whose codes `people` are
    fingerprints: list[str] = []  # of each file that a shipped model learned from

    def summary(self) -> str:
        source = f"SIMULATED {self.learned_from}" if self.simulated else self.learned_from
        learned = f"Learned from {source} in {len(self.people)} people;"
        result = f"off by about {self.error:.0f} points"
        if not self.beats_constant:
            result = "no better than a constant"
        elif self.balanced_accuracy is not None:
            result = f"right {self.balanced_accuracy:.0%} of the time"
            result += " (each side counting equally)" * (self.predicts != STRESS)
        other = f" It predicts {self.predicts}, not stress." * (self.predicts != STRESS)
        return f"{learned} {result} on people it had not seen.{other}"


class Estimator(BaseModel):
    """Predicts a label from 0 to 1, or log-odds, from named features."""

    model_config = ConfigDict(allow_inf_nan=False)

    features: list[str]
    relative: bool  # it reads each feature less the person's baseline
    embedding: Weights | None = None  # the network whose outputs a voice's features are
    members: list[Member]
    joined_by: Literal["mean", "median"] | Stack = "mean"
    output: Literal["label", "log_odds"] = "label"
    spread: float = 0.0  # the standard deviation of its error, in the output's own terms
    card: Card | None = None

    @model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        if not all(member.inputs.scales.all() for member in self.members):
            raise ValueError("a scale is zero")
        try:
            waves = np.zeros((1, WIDTH), np.float32) if self.reads_waves else None
            each = self.by_member(np.zeros((1, len(self.features))), waves)
            (_,) = self.joined(each, [each for _ in self.lags_s]).tolist()
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError("its arrays do not fit together") from error
        return self

    @property
    def reads_waves(self) -> bool:
        return any(isinstance(member.predictor, Network) for member in self.members)

    @property
    def lags_s(self) -> list[float]:
        return self.joined_by.lags_s if isinstance(self.joined_by, Stack) else []

    def by_member(self, rows: Floats, waves: Samples | None = None) -> Floats:
        """Each member's predictions, in a column."""
        return np.column_stack([member.predict(rows, waves) for member in self.members])

    def joined(self, each: Floats, earlier: Sequence[Floats] = ()) -> Floats:
        """`earlier` is like `each`, for each lag."""
        if isinstance(self.joined_by, Stack):
            joined = self.joined_by.line.predict(with_history(each, earlier))
        else:
            joined = getattr(np, self.joined_by)(each, axis=1)
        return joined.clip(0, 1) if self.output == "label" else joined

    def predict(self, rows: Floats) -> Floats:
        """For one that reads only this minute's features."""
        return self.joined(self.by_member(rows))

    def score(self, row: Floats) -> tuple[float, float, float]:
        return self.as_score(float(self.predict(row[np.newaxis])[0]))

    def as_score(self, value: float) -> tuple[float, float, float]:
        """From 0 to 100, with the low and high ends of its 80% interval."""
        margin = Z_FOR_80_PERCENT * self.spread
        stress, low, high = map(self._on_scale, (value, value - margin, value + margin))
        return stress, low, high

    def _on_scale(self, value: float) -> float:
        return (
            on_scale(value) if self.output == "log_odds" else round(100 * min(1, max(0, value)), 1)
        )


class TrainedModel(BaseModel):
    format_version: Literal[1] = 1
    kind: Literal["trained"] = "trained"
    body: Estimator | None = None
    voice: Estimator | None = None
    fusion: Estimator | None = None  # its features are `body` and `voice`, each from 0 to 1

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.cards() or any(part.card is None for part in self.parts().values()):
            raise ValueError("it has no part, or one with no card")
        if any(part and (part.reads_waves or part.lags_s) for part in (self.voice, self.fusion)):
            raise ValueError("a part other than the body reads the body’s signals")
        if self.fusion and not (
            self.body and self.voice and self.fusion.features == ["body", "voice"]
        ):
            raise ValueError("its fusion is not of its own body and voice")
        return self

    def parts(self) -> dict[str, Estimator]:
        return {name: part for name, part in self if isinstance(part, Estimator)}

    def instead_of_stress(self) -> str:
        """What it predicts, if that is something else."""
        return next((c.predicts for c in self.cards().values() if c.predicts != STRESS), "")

    def cards(self) -> dict[str, Card]:
        return {name: part.card for name, part in self.parts().items() if part.card}
