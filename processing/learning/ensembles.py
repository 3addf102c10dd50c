"""Joining classical and deep models, as Gjoreski (2021) does."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from processing.learning.examples import Examples
from processing.learning.model import Stack, with_history
from processing.learning.predictors import Linear
from study.signals import Floats

LAGS_S = 60.0, 120.0
_PENALTY = 0.002  # per unit of weight, on predictions from 0 to 1
_STALE_S = 60.0


def best_member(predictions: Floats, examples: Examples) -> int:
    """`predictions` has a column for each member, and each is for a person whom it had not seen."""
    return int(np.argmin(examples.weights @ (predictions - examples.labels[:, np.newaxis]) ** 2))


def stack(predictions: Floats, examples: Examples, lags_s: Sequence[float]) -> Stack:
    """No weight is negative: among members so alike, one that were would only be noise."""
    rows = with_history(predictions, earlier(predictions, examples, lags_s))
    ridge = Ridge(_PENALTY * len(rows), positive=True).fit(rows, examples.labels, examples.weights)
    return Stack(lags_s=list(lags_s), line=Linear(intercept=ridge.intercept_, slopes=ridge.coef_))


def earlier(predictions: Floats, examples: Examples, lags_s: Sequence[float]) -> list[Floats]:
    """Those for the last window that ended at least so long before, whatever its step; or NaN."""
    found = [np.full_like(predictions, np.nan) for _ in lags_s]
    for recording in np.unique(examples.recordings) if lags_s else ():
        rows = np.flatnonzero(examples.recordings == recording)
        rows = rows[examples.ends_s[rows].argsort()]
        ends_s = examples.ends_s[rows]
        for table, lag_s in zip(found, lags_s, strict=True):
            before = ends_s.searchsorted(ends_s - lag_s + 1e-6) - 1
            known = (before >= 0) & (ends_s - ends_s[before] <= lag_s + _STALE_S)
            table[rows[known]] = predictions[rows[before[known]]]
    return found
