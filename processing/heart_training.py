"""Fitting the heart model, and judging it on people whom no part of the fit has seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold

from processing.heart_model import Weights
from study.signals import Floats

# The choice among these is made again inside every fold.
CANDIDATES = (
    ["heart_rate"],
    ["heart_rate", "rmssd"],
    ["heart_rate", "quicker_swings"],
    ["heart_rate", "rmssd", "quicker_swings"],
)
_LOSS_PER_FEATURE = 0.01  # what a further feature must gain to earn its place
_BOOTSTRAPS = 300


@dataclass(frozen=True)
class Example:
    """One labelled window. `changes` is None where the app would give no score."""

    person: str
    stressed: bool
    changes: dict[str, float] | None


def balanced_accuracy(examples: Sequence[Example], scores: Sequence[float | None]) -> Floats:
    """One figure per person, taken at 50. A missing score counts as half right."""
    right: dict[str, dict[bool, list[float]]] = {}
    for example, score in zip(examples, scores, strict=True):
        credit = 0.5 if score is None else float((score > 50) == example.stressed)
        right.setdefault(example.person, {}).setdefault(example.stressed, []).append(credit)
    return np.array([np.mean([np.mean(c) for c in by.values()]) for by in right.values()])


def even_weights(examples: Sequence[Example]) -> Floats:
    """Each person's rest and each person's stress weigh the same, however long they were."""
    counts = Counter((example.person, example.stressed) for example in examples)
    return np.array([1 / counts[example.person, example.stressed] for example in examples])


def held_out_scores(
    examples: Sequence[Example], candidates: Sequence[list[str]] = CANDIDATES
) -> list[float | None]:
    """Each example's score from a model fitted, and its features chosen, without that person."""
    fits = {
        person: fit([e for e in examples if e.person != person], candidates, bootstraps=0)
        for person in {example.person for example in examples}
    }
    scores: list[float | None] = []
    for example in examples:
        weights, changes = fits[example.person], example.changes
        inputs = [changes[name] for name in weights.features] if changes else None
        scores.append(weights.predict(inputs)[0] if inputs else None)
    return scores


def fit(
    examples: Sequence[Example],
    candidates: Sequence[list[str]] = CANDIDATES,
    bootstraps: int = _BOOTSTRAPS,
) -> Weights:
    usable = [example for example in examples if example.changes]
    tables = [_Table(usable, features) for features in candidates]
    table = min(tables, key=lambda t: t.held_out_loss() + _LOSS_PER_FEATURE * len(t.features))
    coefficients = table.coefficients(table.weights)
    rest_log_odds = table.inputs[~table.stressed] @ coefficients[1:]
    rest_spread = np.sqrt(np.average(rest_log_odds**2, weights=table.weights[~table.stressed]))
    return Weights(
        features=table.features,
        intercept=round(coefficients[0], 4),
        slopes=coefficients[1:].round(4).tolist(),
        covariance=table.covariance(bootstraps).round(4).tolist(),
        rest_spread=round(rest_spread, 4),
    )


class _Table:
    def __init__(self, examples: Sequence[Example], features: list[str]) -> None:
        self.features = features
        self.inputs = np.array([[e.changes[f] for f in features] for e in examples if e.changes])
        self.stressed = np.array([example.stressed for example in examples])
        self.people = np.unique([example.person for example in examples], return_inverse=True)[1]
        self.weights = even_weights(examples)

    def coefficients(self, weights: Floats) -> Floats:
        """The intercept, then the slopes. Rows with no weight play no part, in scaling either."""
        used = weights > 0
        spread = self.inputs[used].std(axis=0) + 1e-12
        model = LogisticRegression(solver="newton-cholesky")
        model.fit(self.inputs[used] / spread, self.stressed[used], sample_weight=weights[used])
        return np.concatenate([model.intercept_, model.coef_[0] / spread])

    def held_out_loss(self) -> float:
        log_odds = np.empty(len(self.inputs))
        for _, held_out in GroupKFold(5).split(self.inputs, groups=self.people):
            weights = self.weights.copy()
            weights[held_out] = 0
            coefficients = self.coefficients(weights)
            log_odds[held_out] = coefficients[0] + self.inputs[held_out] @ coefficients[1:]
        chances = 1 / (1 + np.exp(-log_odds))
        return float(log_loss(self.stressed, chances, sample_weight=self.weights))

    def covariance(self, bootstraps: int) -> Floats:
        """How the coefficients vary when the people are drawn again."""
        if not bootstraps:
            return np.zeros((len(self.features) + 1,) * 2)
        count = self.people.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), bootstraps)
        fits = [self.coefficients(self.weights * draw[self.people]) for draw in draws]
        return np.asarray(np.cov(fits, rowvar=False), np.float64)
