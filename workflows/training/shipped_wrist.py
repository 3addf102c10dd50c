"""Fitting the shipped wrist model. docs/model.md gives the reasons for its choices."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from processing.features.body import SUPPORTED
from processing.learning.examples import Examples
from processing.learning.fitting import WRIST_FEATURES
from processing.learning.model import Estimator, Inputs, Member, TrainedModel
from processing.learning.predictors import Linear
from study.copying import fingerprint
from study.signals import Mask
from workflows.parallel import in_parallel
from workflows.training.labels_file import Row, read_labels, tasks_for
from workflows.training.phases import Wanted
from workflows.training.shipping import changes, with_card

CREDITS = {
    "wrist-self-reports": "Hongn et al. 2025, Open Data Commons Attribution licence",
    "wrist-stroop-interview": "Stress-Predict: Iqbal et al. 2022, MIT licence",
}
_BASELINE_S = 300.0
_RECOVERY_S = 240.0
_CALM_AT_REST = 7 / 8


def wrist_examples(data: Path, *, waves: bool = False) -> Examples:
    """Each person's name begins with their study's. Rest and stress weigh the same."""
    tasks = tasks_for(_rows(data), Wanted(baseline_s=_BASELINE_S, waves=waves))
    found = [example for part in in_parallel(tasks, None) for example in part.body]
    return Examples.of(SUPPORTED, found, balanced=True)


def fit_wrist(examples: Examples, calm_at_rest: float | None = _CALM_AT_REST) -> Estimator:
    """With no share of rest to keep under 50, the line lies midway between rest and stress."""
    rows = changes(examples, WRIST_FEATURES)
    used = np.isfinite(rows).any(axis=1) & ~recovering(examples)
    rows, examples = rows[used], examples[used]
    # A signal that is lost counts as the middle between rest and stress, and so as no evidence.
    known = np.ma.masked_invalid(rows)
    centres = np.array(np.ma.average(known, axis=0, weights=examples.weights)).round(4)
    scales = np.nanstd(rows, axis=0).round(4)
    inputs = Inputs(columns=list(range(len(scales))), centres=centres, scales=scales)
    weights = examples.weights * 2 * len(set(examples.people)) / len(examples)
    fit = LogisticRegression(alpha=1 / 0.3, solver="newton-cholesky")
    log_odds = fit.fit(inputs.of(rows), examples.labels, weights).decision_function(inputs.of(rows))
    rest = examples.labels == 0
    line = calm_at_rest and np.quantile(
        log_odds[rest], calm_at_rest, weights=weights[rest], method="inverted_cdf"
    )
    intercept = round(fit.intercept_[0] - (line or 0), 4)
    return Estimator(
        features=list(WRIST_FEATURES),
        relative=True,
        members=[
            Member(
                inputs=inputs, predictor=Linear(intercept=intercept, slopes=fit.coef_[0].round(4))
            )
        ],
        output="log_odds",
        spread=round(float(log_odds[rest].std()), 4),
    )


def train_wrist_model(data: Path) -> TrainedModel:
    model = with_card(
        wrist_examples(data),
        fit_wrist,
        method="Logistic model of pulse rate and skin conductance, less the baseline",
        learned_from="rest against mild laboratory stress",
        channels=["bvp or eda"],
        credits=list(CREDITS.values()),
        fingerprints=sorted(fingerprint([path]) for path in {path for path, _ in _rows(data)}),
    )
    return TrainedModel(body=model)


def _rows(data: Path) -> list[Row]:
    return [
        (path, replace(phase, person=f"{name} {phase.person}"))
        for name in CREDITS
        for path, phase in read_labels(data / name / "labels.csv")[0]
    ]


def recovering(examples: Examples) -> Mask:
    """The rest that follows a stressor, in which sweat has not yet dried."""
    found = np.zeros(len(examples), bool)
    for recording in np.unique(examples.recordings):
        own = examples.recordings == recording
        since_s = examples.ends_s[own, np.newaxis] - examples.ends_s[own & (examples.labels == 1)]
        found[own] = ((since_s > 0) & (since_s < _RECOVERY_S)).any(axis=1)
    return np.asarray(found & (examples.labels == 0), np.bool_)
