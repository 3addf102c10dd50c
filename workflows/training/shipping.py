"""Judging a shipped model's recipe on people whom it has not seen."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from processing.learning.examples import Examples
from processing.learning.judging import card_for, judge
from processing.learning.model import Estimator
from study.signals import Floats, Mask

Recipe = Callable[[Examples], Estimator]


def changes(examples: Examples, names: Sequence[str]) -> Floats:
    """In these features, from the baseline."""
    return examples.table(relative=True)[:, list(map(list(examples.names).index, names))]


def held_out_scores(examples: Examples, recipe: Recipe, folds: Sequence[Mask]) -> Floats:
    """From 0 to 1, or NaN where there would be no score."""
    scores = np.full(len(examples), np.nan)
    for fold in folds:
        model = recipe(examples[~fold])
        rows = changes(examples, model.features)
        scored = fold & np.isfinite(rows).any(axis=1)
        scores[scored] = [model.score(row)[0] / 100 for row in rows[scored]]
    return scores


def with_card(examples: Examples, recipe: Recipe, **facts: Any) -> Estimator:
    """Fitted to everyone, and judged on each person in turn."""
    folds, constants = examples.person_folds(len(examples)), np.empty(len(examples))
    for fold in folds:
        constants[fold] = examples[~fold].mean_label
    verdict, constant = (
        judge(examples, values, constants)
        for values in (held_out_scores(examples, recipe, folds), constants)
    )
    card = card_for(examples, verdict, constant, **facts)
    return recipe(examples).model_copy(update={"card": card})
