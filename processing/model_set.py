"""The models that score one recording: a study's own where it has them, and else the shipped."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, RootModel

from processing.heart_model import HeartModel, load_model
from processing.learning.model import (
    SHIPPED_VOICE_MODEL,
    SHIPPED_WRIST_MODEL,
    Estimator,
    TrainedModel,
)
from study.documents import read_document
from study.errors import StresslabError
from study.signals import Stream, is_wrist_alone

MODEL_SUFFIX = ".model"
_LARGEST_BYTES = 100_000_000


class _ModelFile(RootModel[Annotated[HeartModel | TrainedModel, Field(discriminator="kind")]]):
    pass


class ModelSet(BaseModel):
    format_version: Literal[1] = 1
    body: HeartModel | Estimator
    wrist: Estimator | None = None  # stands in for a heart model where there is no chest sensor
    voice: Estimator
    fusion: Estimator | None = None

    def parts(self) -> dict[str, HeartModel | Estimator]:
        return {name: part for name, part in self if isinstance(part, HeartModel | Estimator)}

    def body_for(self, streams: Mapping[str, Stream]) -> HeartModel | Estimator:
        return self.wrist if self.wrist and is_wrist_alone(streams) else self.body

    def summary(self, *, wrist_alone: bool) -> str:
        body = ("Wrist", self.wrist) if self.wrist and wrist_alone else ("Body", self.body)
        parts = body, ("Voice", self.voice), ("Both", self.fusion)
        return "  ".join(f"{name}: {p.card.summary()}" for name, p in parts if p and p.card)


def read_model(path: Path) -> HeartModel | TrainedModel:
    return read_document(path, _ModelFile, _LARGEST_BYTES).root


def load_models(path: Path | None = None) -> ModelSet:
    own = read_model(path) if path else load_model()
    voice = read_document(SHIPPED_VOICE_MODEL, TrainedModel).voice
    assert voice
    if isinstance(own, HeartModel):
        wrist = read_document(SHIPPED_WRIST_MODEL, TrainedModel).body
        return ModelSet(body=own, wrist=wrist, voice=voice)
    if other := own.instead_of_stress():
        raise StresslabError(
            f"The model {path and path.stem} predicts {other}, so it cannot give predicted stress;"
            " choose a model of stress."
        )
    if own.body:
        return ModelSet(body=own.body, voice=own.voice or voice, fusion=own.fusion)
    return load_models().model_copy(update={"voice": own.voice})


def lacking_channels(part: HeartModel | Estimator, channels: Collection[str]) -> list[str]:
    """What it needs that is not among these, such as `resp` and `ecg or rr`."""
    needs = (
        ["ecg or rr"] if isinstance(part, HeartModel) else part.card.channels if part.card else []
    )
    return [need for need in needs if not set(need.split(" or ")) & set(channels)]
