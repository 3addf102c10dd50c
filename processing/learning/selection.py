"""Choosing features, among the training people only.

The wrappers judge a set of features by a ridge model on held-out people, whatever the learner. That
is a thousand times quicker than asking the learner, and so is done once for all of them.
"""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import mutual_info_score
from sklearn.utils.extmath import randomized_svd

from processing.learning import genetic
from processing.learning.examples import Examples
from processing.learning.ridge import RidgeSearch
from study.signals import Floats, Indices

_PENALTY = 0.1
_COST_PER_FEATURE = 0.003  # as a share of the error
_USUAL_COUNT, _LEAST_VOTES = 40, 0.35
_REDUNDANT_ABOVE = 0.8
_KEPT_VARIANCE, _MOST_AXES = 0.95, 100


def recursive_elimination(rows: Floats, examples: Examples) -> Indices:
    """Drops the fifth with the least slopes, again and again, and keeps the best set on the way."""
    search, sets = RidgeSearch(rows, examples), [np.arange(rows.shape[1])]
    while len(columns := sets[-1]) > 1:
        order = np.abs(search.fit(columns, _PENALTY).slopes).argsort(kind="stable")
        sets.append(np.sort(columns[order[max(1, len(columns) // 5) :]]))
    return min(sets, key=lambda columns: _cost(search, columns))


def genetic_search(rows: Floats, examples: Examples, **size: int) -> Indices:
    """The single best set is mostly luck, so the better half of those that were tried vote.

    Ranks and a firm penalty make the ridge model value what trees and neighbours can use too.
    """
    ranks = rankdata(rows, axis=0)
    search = RidgeSearch((ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-9), examples)
    count, share = rows.shape[1], min(0.5, _USUAL_COUNT / rows.shape[1])
    tried = genetic.search(lambda on: search.error(np.flatnonzero(on), 1), count, share, **size)
    votes = tried[: len(tried) // 2 + 1].mean(axis=0)
    return np.flatnonzero(votes >= min(_LEAST_VOTES, votes.max()))


def ranking_and_wrapper(rows: Floats, examples: Examples) -> Indices:
    """Gjoreski's: rank by information gain, drop what repeats a better feature, and add the rest
    in turn where they help."""
    labels = _in_bins(examples.labels)
    ranked = np.argsort(
        [-mutual_info_score(labels, _in_bins(column)) for column in rows.T], kind="stable"
    )
    likeness = np.abs(
        np.nan_to_num(np.atleast_2d(np.corrcoef(rows + 1e-9 * np.eye(*rows.shape), rowvar=False)))
    )
    distinct: list[int] = []
    for column in ranked.tolist():
        if not (likeness[column, distinct] > _REDUNDANT_ABOVE).any():
            distinct.append(column)
    search, chosen = RidgeSearch(rows, examples), np.array(distinct[:1])
    for column in distinct[1:]:
        chosen = min(chosen, np.append(chosen, column), key=lambda columns: _cost(search, columns))
    return np.sort(chosen)


def principal_axes(rows: Floats) -> Floats:
    """Those that hold 95% of the variance, scaled so that the components' variances average 1."""
    rows = rows - rows.mean(axis=0)
    _, sizes, axes = randomized_svd(rows, min(_MOST_AXES, *rows.shape), random_state=0)
    variances, total = sizes**2 / len(rows), rows.var(axis=0).sum()
    count = 1 + int(np.searchsorted(variances.cumsum(), _KEPT_VARIANCE * total))
    return np.asarray(axes[:count].T / np.sqrt(variances[:count].mean() + 1e-12), np.float64)


def _cost(search: RidgeSearch, columns: Indices) -> float:
    return search.error(columns, _PENALTY) * (1 + _COST_PER_FEATURE * len(columns))


def _in_bins(values: Floats) -> Indices:
    return np.unique(np.percentile(values, (20, 40, 60, 80))).searchsorted(values)


SELECTORS: dict[str, Callable[[Floats, Examples], Indices]] = {
    "rfe": recursive_elimination,
    "genetic": genetic_search,
    "ranking": ranking_and_wrapper,
}
