"""The learners. A new one is a function and a line in a table, and leaves a plain predictor."""

import json
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import xgboost
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.svm import SVR

from processing.learning import genetic
from processing.learning.examples import Examples
from processing.learning.predictors import Kernel, Linear, Neighbours, Predictor, Trees
from processing.learning.ridge import RidgeSearch
from study.signals import Floats

Learner = Callable[[Floats, Examples], Predictor]  # is given rows that are scaled and whole

_TREES, _NEIGHBOURS = 100, 5  # the paper's
_MOST_KERNEL_ROWS = 1500  # their time grows with the square or the cube of this


def linear(rows: Floats, examples: Examples) -> Linear:
    search, columns = RidgeSearch(rows, examples), np.arange(rows.shape[1])
    return search.fit(columns, search.best(columns)[1])


def neighbours(rows: Floats, examples: Examples) -> Neighbours:
    if examples.balanced:  # neighbours have no weights, so the commoner label is thinned
        rare = examples.labels == (examples.labels.mean() < 0.5)
        share = rare.sum() / np.sum(~rare) if rare.any() else 1
        kept = rare | (np.random.default_rng(0).permutation(len(rows)) < share * len(rows))
        rows, examples = rows[kept], examples[kept]
    return Neighbours(
        count=min(_NEIGHBOURS, len(rows)), points=rows.round(4), labels=examples.labels
    )


def radial_svm(rows: Floats, examples: Examples) -> Predictor:
    rows, examples = _thinned(rows, examples)
    svm = SVR(gamma=(gamma := 1 / rows.shape[1])).fit(rows, examples.labels, examples.weights)
    if not len(svm.support_):
        return Linear(intercept=svm.intercept_[0], slopes=np.zeros(rows.shape[1]))
    points, heights = svm.support_vectors_.round(4), svm.dual_coef_[0]
    return Kernel(intercept=svm.intercept_[0], gamma=gamma, points=points, heights=heights)


def linear_svm(rows: Floats, examples: Examples) -> Linear:
    rows, examples = _thinned(rows, examples)
    svm = SVR(kernel="linear").fit(rows, examples.labels, examples.weights)
    return Linear(intercept=svm.intercept_[0], slopes=svm.coef_[0])


def gaussian_process(rows: Floats, examples: Examples) -> Kernel:
    """The length scale is two rows' usual distance; a quarter of the variance counts as noise."""
    rows, examples = _thinned(rows, examples)
    mean, length = examples.mean_label, np.sqrt(2 * rows.shape[1])
    process = GaussianProcessRegressor(RBF(length), alpha=0.33 / examples.weights, optimizer=None)
    heights = process.fit(rows, examples.labels - mean).alpha_
    return Kernel(intercept=mean, gamma=0.5 / length**2, points=rows.round(4), heights=heights)


def forest(rows: Floats, examples: Examples, *, bagging: bool = False) -> Trees:
    """Bagged trees choose among all the features at each split, and a random forest among few."""
    trees = (
        RandomForestRegressor(
            _TREES // 4 if bagging else _TREES,
            max_features=1.0 if bagging else "sqrt",
            max_samples=min(len(rows), 600),
            max_depth=12,
            min_samples_leaf=3,
            random_state=0,
        )
        .fit(rows, examples.labels, examples.weights)
        .estimators_
    )
    tables = (
        np.c_[
            t.feature, t.threshold, t.children_left, t.children_right, t.value[:, 0, 0] / len(trees)
        ]
        for t in (tree.tree_ for tree in trees)
    )
    return _joined(tables, 0.0, max(tree.get_depth() for tree in trees))


def boosted_trees(rows: Floats, examples: Examples) -> Trees:
    booster, mean = booster_for(rows, examples)
    tables = []
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    for tree in model["trees"]:
        # One list holds both the leaves' values and the thresholds, which are strict.
        conditions = np.array(tree["split_conditions"], np.float32)
        thresholds = np.nextafter(conditions, np.float32(-np.inf))
        children = tree["left_children"], tree["right_children"]
        tables.append(np.column_stack([tree["split_indices"], thresholds, *children, conditions]))
    return _joined(tables, mean, _BOOSTING["max_depth"])


_BOOSTING = {"max_depth": 3, "max_bin": 32, "nthread": 1}


def booster_for(rows: Floats, examples: Examples) -> tuple[xgboost.Booster, float]:
    """Shallower and slower than XGBoost's defaults, which learn a few people by heart."""
    mean = examples.mean_label
    options = {"eta": 0.06, "min_child_weight": 3, "colsample_bytree": 0.5, "base_score": mean}
    data = xgboost.DMatrix(rows, examples.labels, weight=examples.weights, nthread=1)
    return xgboost.train(_BOOSTING | options, data, _TREES), mean


def weighted_average(rows: Floats, examples: Examples) -> Linear:
    """For predictions from 0 to 1, unscaled. The weights are found by genetic search."""
    bits, count = 6, rows.shape[1]

    def weights_of(genes: np.ndarray) -> Floats:
        sizes = genes.reshape(count, bits) @ 2.0 ** np.arange(bits) + 1e-9
        return np.asarray(sizes / sizes.sum(), np.float64)

    def error(genes: np.ndarray) -> float:
        return float(examples.weights @ (rows @ weights_of(genes) - examples.labels) ** 2)

    return Linear(intercept=0, slopes=weights_of(genetic.search(error, count * bits, 0.5)[0]))


def _thinned(rows: Floats, examples: Examples) -> tuple[Floats, Examples]:
    kept = np.random.default_rng(0).permutation(len(rows)) < _MOST_KERNEL_ROWS
    return rows[kept], examples[kept]


def _joined(tables: Iterable[Floats], intercept: float, depth: int) -> Trees:
    roots, parts = [0], []
    for table in tables:
        leaves = np.flatnonzero(table[:, 2] < 0)
        table[leaves, :4] = np.outer(leaves, (0, 0, 1, 1))
        table[:, 2:4] += roots[-1]
        roots.append(roots[-1] + len(table))
        parts.append(table)
    return Trees(
        intercept=intercept,
        depth=depth,
        roots=np.array(roots[:-1], np.float64),
        nodes=np.vstack(parts),
    )


LEARNERS: dict[str, Learner] = {
    "svm": radial_svm,
    "knn": neighbours,
    "forest": forest,
    "xgboost": boosted_trees,
    "linear": linear,
    "gaussian-process": gaussian_process,
    "bagging": partial(forest, bagging=True),
    "linear-svm": linear_svm,
    "weighted-average": weighted_average,
}
