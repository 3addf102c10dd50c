"""Every method on the two wristband studies: by held-out person, and from one to the other."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from xgboost import XGBClassifier

from processing.learning import methods
from processing.learning.judging import balanced_accuracy, fold_predictions
from processing.learning.methods import Method
from tests.wrists import CYCLISTS, cycling_scores
from workflows.parallel import in_parallel
from workflows.training.comparison import sharing_work
from workflows.training.shipped_wrist import CREDITS, fit_wrist, recovering, wrist_examples
from workflows.training.shipping import held_out_scores

SHARED = Path(__file__).resolve().parents[2] / "shared"
SIGNALS = "pulse", "eda", "temperature"


def stock_xgboost(examples, folds):
    scores = np.empty(len(examples))
    for fold in folds:
        fit = XGBClassifier(n_jobs=1).fit(examples.values[~fold], examples.labels[~fold])
        scores[fold] = fit.predict_proba(examples.values[fold])[:, 1]
    return scores


def listed_methods():
    learners = methods.DEFAULT, *methods.BODY_LEARNERS
    found = [Method(learner, SIGNALS, relative=True) for learner in learners]
    found += [Method("linear", (name,), relative=True) for name in SIGNALS]
    for method in methods.deep_methods(SIGNALS):
        found += [method] * (method.learner != methods.SAMPLING) + methods.ablations(method)
    moving = Method("linear", (*SIGNALS, "motion"), relative=True)
    return [*found, moving, replace(moving, learner=methods.STRESNET)]


def short_title(method):
    title = method.title().replace(", less the baseline", "")
    return re.sub(r", pulse \+ EDA( \+ temperature)?", "", title).replace(
        " + motion", ", with motion"
    )


def by_method(examples, folds):
    listed, scorable = listed_methods(), examples.scorable(relative=True)
    plan = [(fold, group) for group in sharing_work(listed) for fold in folds]
    tasks = [partial(fold_predictions, examples, *entry, scorable) for entry in plan]
    scores = {method: np.empty(len(examples)) for method in listed}
    for (fold, group), found in zip(plan, in_parallel(tasks, None), strict=True):
        for method, values in zip(group, found, strict=True):
            scores[method][fold] = values
    return {
        "Constant": np.zeros(len(examples)),
        "Stock XGBoost, no baseline": stock_xgboost(examples, folds),
        "**Shipped**": held_out_scores(examples, fit_wrist, folds),
        "Shipped, with its line midway": held_out_scores(
            examples, partial(fit_wrist, calm_at_rest=None), folds
        ),
        **{short_title(m): values for m, values in scores.items()},
    }


def main():
    examples = wrist_examples(SHARED / "data", waves=True)
    studies = [np.char.startswith(examples.people, name) for name in CREDITS]
    by_person, by_study = (by_method(examples, f) for f in (examples.person_folds(5), studies))
    speech = studies[1] & ~recovering(examples)
    speech &= (examples.tasks == "interview") | (examples.labels == 0)
    print(f"{len(set(examples.people))} people, {len(examples)} windows\n")
    print(
        "| Method | By person | ± | A | B | B to A | A to B | A to B’s speech |\n"
        + "|---" * 8
        + "|"
    )
    for name, scores in by_person.items():
        people = (examples.people == person for person in set(examples.people))
        each = list(filter(None, (balanced_accuracy(examples[own], scores[own]) for own in people)))
        figures = [np.mean(each), 1.96 * np.std(each, ddof=1) / np.sqrt(len(each))]
        for found in (scores, by_study[name]):
            figures += [balanced_accuracy(examples[own], found[own]) for own in studies]
        figures.append(balanced_accuracy(examples[speech], by_study[name][speech]))
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures))
    scores = [score for person in CYCLISTS for score in cycling_scores(SHARED, person)]
    stressed = sum((score.stress or 0) > 50 for score in scores)
    print(f"\nCycling: {stressed} of {len(scores)} windows are scored as stress.")


if __name__ == "__main__":
    main()
