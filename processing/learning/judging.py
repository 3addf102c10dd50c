"""How far off a method is, on people whom no part of its fit has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from processing.agreement import Interval
from processing.learning.examples import Examples
from processing.learning.fitting import Fitter
from processing.learning.methods import CONSTANT, TASK_MEAN, Method
from processing.learning.model import Card
from processing.panel import means
from study.signals import Floats, Mask

_LEAST_GAIN = 0.02  # a hair's difference that is the same for everyone is still no gain


@dataclass(frozen=True)
class Verdict:
    """Errors are mean squares, with labels from 0 to 1 as in the paper."""

    predictions: Floats  # NaN where there is no score
    by_person: dict[str, float]
    error: Interval
    beats_constant: bool
    balanced_accuracy: float | None

    @property
    def points(self) -> float:
        """The root of the error, on the scale of 0 to 100."""
        return 100 * float(np.sqrt(self.error.value))


def fold_predictions(
    examples: Examples, held_out: Mask, methods: Sequence[Method], scorable: Mask
) -> list[Floats]:
    """For the held-out rows, by each method. Only the constants predict those with no score."""
    fitter, others = Fitter(examples[scorable & ~held_out]), examples[held_out]
    unscored = np.where(scorable[held_out], 0, np.nan)
    return [
        fitter.predict(m, others) + (0 if m.learner in (CONSTANT, TASK_MEAN) else unscored)
        for m in methods
    ]


def judge(examples: Examples, predictions: Floats, constants: Floats) -> Verdict:
    """Each person weighs the same. Where there is no score, the constant stands in for it."""
    people, places = np.unique(examples.people, return_inverse=True)

    def errors_of(values: Floats) -> Floats:
        return means(places, (values - examples.labels) ** 2, examples.weights)

    errors = errors_of(np.where(np.isnan(predictions), constants, predictions))
    to_beat = errors_of(constants)
    gain, error = _interval(to_beat - errors), _interval(errors)
    return Verdict(
        predictions,
        dict(zip(people.tolist(), errors.tolist(), strict=True)),
        error._replace(low=max(0.0, error.low)),
        gain.low > 0 and gain.value > _LEAST_GAIN * float(to_beat.mean()),
        balanced_accuracy(examples, predictions),
    )


def balanced_accuracy(examples: Examples, predictions: Floats) -> float | None:
    """At 50, for labels of two sides, as rest and stress. No score counts as half right."""
    if not set(examples.labels.tolist()) <= {0, 0.5, 1}:
        return None
    right = np.where(np.isnan(predictions), 0.5, (predictions > 0.5) == (examples.labels > 0.5))
    sides = [
        means(np.unique(examples.people, return_inverse=True)[1], right, examples.labels == side)
        for side in (0, 1)
    ]
    both = np.mean(sides, axis=0)
    return float(np.nanmean(both)) if not np.isnan(both).all() else None


def card_for(examples: Examples, verdict: Verdict, constant: Verdict, **facts: Any) -> Card:
    low, high = (round(100 * end**0.5, 1) for end in verdict.error[1:])
    accuracy = verdict.balanced_accuracy
    return Card(
        people=sorted(set(examples.people.tolist())),
        examples=len(examples),
        error=round(verdict.points, 1),
        error_interval=(low, high),
        constant_error=round(constant.points, 1),
        beats_constant=verdict.beats_constant,
        balanced_accuracy=None if accuracy is None else round(accuracy, 3),
        **facts,
    )


def _interval(by_person: Floats) -> Interval:
    mean = float(by_person.mean())
    margin = float(
        stats.t.ppf(0.975, len(by_person) - 1) * by_person.std(ddof=1) / np.sqrt(len(by_person))
    )
    return Interval(mean, mean - margin, mean + margin)
