"""Labelled rows of features, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from study.signals import Floats, Mask, Samples

Words = NDArray[np.str_]


@dataclass(frozen=True)
class Example:
    """A window of the body's signals, or an utterance."""

    person: str
    task: str
    occasion: str  # what was labelled: one step of one session, one trial, or one turn
    label: float  # from 0 to 1
    values: Floats  # all NaN if the app would give no score
    baseline: Floats  # all NaN if there is none
    recording: str = ""
    end_s: float = 0.0
    waves: Samples = field(default_factory=lambda: np.zeros(0, np.float32))  # for a network


@dataclass(frozen=True)
class Examples:
    names: Sequence[str]
    people: Words
    tasks: Words
    occasions: Words
    labels: Floats
    values: Floats
    baselines: Floats
    recordings: Words
    ends_s: Floats
    waves: Samples
    # The labels are 0 and 1, which weigh the same however rare one is.
    balanced: bool = field(default=False, kw_only=True)

    @classmethod
    def of(
        cls, names: Sequence[str], examples: Sequence[Example], *, balanced: bool = False
    ) -> Self:
        columns = [np.array([getattr(e, f.name) for e in examples]) for f in fields(Example)]
        values, baselines = (table.reshape(len(examples), len(names)) for table in columns[4:6])
        columns[4:6] = values, baselines
        return cls(names, *columns, balanced=balanced)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Mask) -> Self:
        parts: dict[str, Any] = {f.name: getattr(self, f.name)[rows] for f in fields(self)[1:-1]}
        return replace(self, **parts)

    def known_names(self) -> list[str]:
        """The features that at least one example has."""
        return list(compress(self.names, np.isfinite(self.values).sum(axis=0).tolist()))

    def table(self, *, relative: bool) -> Floats:
        return self.values - self.baselines if relative else self.values

    def scorable(self, *, relative: bool) -> Mask:
        return np.asarray(np.isfinite(self.table(relative=relative)).any(axis=1), np.bool_)

    @cached_property
    def weights(self) -> Floats:
        """Each person weighs the same, and within a person each occasion, however long it was."""
        _, firsts, occasions, sizes = np.unique(self.occasions, True, True, True)
        people = np.unique(self.people, return_inverse=True)[1]
        weights = 1 / (sizes[occasions] * np.bincount(people[firsts])[people])
        if self.balanced:
            sides = self.labels.astype(int)
            for groups in (2 * people + sides, sides):
                weights /= np.bincount(groups, weights)[groups]
        return np.asarray(weights / weights.mean(), np.float64)

    @property
    def mean_label(self) -> float:
        return float(np.average(self.labels, weights=self.weights))

    def mean_label_of(self, rows: Mask) -> float:
        if self.balanced:  # by themselves, these would be balanced again
            return float(np.average(self.labels[rows], weights=self.weights[rows]))
        return self[rows].mean_label

    def person_folds(self, most: int, seed: int = 0) -> list[Mask]:
        """For each fold, the rows that it holds out. No person is in two."""
        people, places = np.unique(self.people, return_inverse=True)
        order = np.random.default_rng(seed).permutation(len(people))
        return [order[places] % most == fold for fold in range(min(most, len(people)))]

    def row_folds(self, count: int, seed: int = 0) -> list[Mask]:
        """The paper's split, which puts a person's overlapping windows on both sides."""
        order = np.random.default_rng(seed).permutation(len(self))
        return [order % count == fold for fold in range(min(count, len(self)))]

    def shuffled(self, seed: int) -> Self:
        """Each occasion gets another's label, so that there is nothing true left to learn."""
        _, firsts, occasions = np.unique(self.occasions, True, True)
        labels = np.random.default_rng(seed).permutation(self.labels[firsts])[occasions]
        return replace(self, labels=labels)
