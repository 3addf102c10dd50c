"""What a learner leaves behind: plain arrays, and the few lines that predict from them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Base64Bytes, BaseModel, Field, PlainSerializer, PlainValidator, field_validator

from processing.features.wave_layout import WIDTH
from processing.networks import load_network
from study.signals import Floats, Samples

OUTPUTS = "prediction", "representation", "alignment"
_loaded = lru_cache(4)(load_network)


def _finite(numbers: Any) -> Floats:
    try:
        array = np.asarray(numbers, np.float64)
    except TypeError as error:
        raise ValueError("this is not a table of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("a number is not finite")
    return array


Array = Annotated[Floats, PlainValidator(_finite), PlainSerializer(np.ndarray.tolist)]


def squared_distances(rows: Floats, points: Floats) -> Floats:
    sizes = (rows**2).sum(axis=1)[:, np.newaxis] + (points**2).sum(axis=1)
    distances: Floats = np.maximum(sizes - 2 * rows @ points.T, 0)
    return distances


class Linear(BaseModel):
    kind: Literal["linear"] = "linear"
    intercept: float
    slopes: Array

    def predict(self, rows: Floats) -> Floats:
        return np.asarray(self.intercept + rows @ self.slopes)


class Kernel(BaseModel):
    """A sum of Gaussian bumps: a support vector machine, or a Gaussian process's mean."""

    kind: Literal["kernel"] = "kernel"
    intercept: float
    gamma: float
    points: Array
    heights: Array

    def predict(self, rows: Floats) -> Floats:
        nearness = np.exp(-self.gamma * squared_distances(rows, self.points))
        return np.asarray(self.intercept + nearness @ self.heights)


class Neighbours(BaseModel):
    kind: Literal["neighbours"] = "neighbours"
    count: Annotated[int, Field(ge=1)]
    points: Array
    labels: Array

    def predict(self, rows: Floats) -> Floats:
        nearest = squared_distances(rows, self.points).argpartition(self.count - 1)[:, : self.count]
        return np.asarray(self.labels[nearest].mean(axis=1), np.float64)


class Trees(BaseModel):
    """The sum of many trees. Each node is a feature, a threshold, the node to go on to at or under
    it, the node above it, and a value. A leaf goes on to itself."""

    kind: Literal["trees"] = "trees"
    intercept: float
    depth: Annotated[int, Field(ge=0, le=64)]
    roots: Array
    nodes: Array

    def predict(self, rows: Floats) -> Floats:
        features, under, above = self.nodes[:, (0, 2, 3)].T.astype(np.intp)
        at = np.tile(self.roots.astype(np.intp), (len(rows), 1))
        single = rows.astype(np.float32)  # as the learners saw them
        for _ in range(self.depth):
            values = np.take_along_axis(single, features[at], axis=1)
            at = np.where(values <= self.nodes[at, 1], under[at], above[at])
        return np.asarray(self.intercept + self.nodes[at, 4].sum(axis=1), np.float64)


class Network(BaseModel):
    """It reads the signals themselves, as `features.wave_layout` lays them out."""

    kind: Literal["network"] = "network"
    onnx: Base64Bytes = Field(repr=False)

    @field_validator("onnx")
    @classmethod
    def _runs(cls, onnx: bytes) -> bytes:
        network = _loaded(onnx)
        ends = [end.name for end in network.get_outputs()], network.get_inputs()[0].shape[1:]
        if ends != (list(OUTPUTS), [WIDTH]):
            raise ValueError("its network is not one of Stresslab’s")
        if not np.isfinite(network.run(None, {"rows": np.ones((1, WIDTH), np.float32)})[0]).all():
            raise ValueError("its network is damaged")
        return onnx

    def outputs(self, waves: Samples) -> Mapping[str, Floats]:
        found = _loaded(self.onnx).run(OUTPUTS, {"rows": waves})
        return {name: table.astype(np.float64) for name, table in zip(OUTPUTS, found, strict=True)}

    def as_stored(self) -> Network:
        return self


Predictor = Annotated[Linear | Kernel | Neighbours | Trees | Network, Field(discriminator="kind")]
