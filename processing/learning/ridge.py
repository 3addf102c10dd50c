"""Ridge regression from sums of products, so that trying a set of features is one small solve."""

from dataclasses import dataclass

import numpy as np

from processing.learning.examples import Examples
from processing.learning.predictors import Linear
from study.signals import Floats, Indices

# Per unit of weight, on features with a variance of 1. The last leaves little but the constant.
PENALTIES = (0.003, 0.03, 0.3, 3.0, 30.0, 1000.0)
_INNER_FOLDS = 5


@dataclass(frozen=True)
class _Sums:
    """Weighted products of the columns: the features, then a column of ones, then the label."""

    products: Floats

    def of(self, columns: Indices) -> Floats:
        chosen = np.append(columns, (-2, -1))
        return self.products.take(chosen, 0).take(chosen, 1)

    def coefficients(self, columns: Indices, penalty: float) -> Floats:
        """The slopes, then the intercept, which is not penalised."""
        products = self.of(columns)
        system, diagonal = products[:-1, :-1], np.arange(len(columns))
        system[diagonal, diagonal] += penalty * products[-2, -2]
        return np.linalg.solve(system, products[:-1, -1]).astype(np.float64)


class RidgeSearch:
    """Its errors are on held-out people, among the examples that it was given and no others."""

    def __init__(self, rows: Floats, examples: Examples) -> None:
        table = (
            np.c_[rows, np.ones(len(rows)), examples.labels] * np.sqrt(examples.weights)[:, None]
        )
        self._all = _Sums(table.T @ table)
        held = (table[fold].T @ table[fold] for fold in examples.person_folds(_INNER_FOLDS))
        self._folds = [(_Sums(self._all.products - part), _Sums(part)) for part in held]

    def error(self, columns: Indices, penalty: float) -> float:
        total = 0.0
        for training, held_out in self._folds:
            residual = np.append(training.coefficients(columns, penalty), -1)
            total += residual @ held_out.of(columns) @ residual
        return float(total / self._all.products[-2, -2])

    def best(self, columns: Indices) -> tuple[float, float]:
        """The least error, and the penalty that gives it."""
        return min((self.error(columns, penalty), penalty) for penalty in PENALTIES)

    def fit(self, columns: Indices, penalty: float) -> Linear:
        coefficients = self._all.coefficients(columns, penalty)
        return Linear(intercept=coefficients[-1], slopes=coefficients[:-1])
