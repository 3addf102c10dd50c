"""Fitting the shipped voice model: vocal arousal, learned from acted speech."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from processing.features.voice import functional_names
from processing.learning.examples import Examples
from processing.learning.fitting import AROUSAL_FEATURES
from processing.learning.model import Estimator, Inputs, Member, TrainedModel
from processing.learning.predictors import Linear
from study.copying import fingerprint
from workflows.parallel import in_parallel
from workflows.training.labels_file import read_labels, tasks_for
from workflows.training.phases import Wanted
from workflows.training.shipping import changes, with_card

CREDIT = "EmoDB: Burkhardt et al. 2005, CC0 or CC BY"
# Actors overdo it. Each aroused clip is also learned from at these shares of its distance from the
# baseline, which moves the line between calm and aroused towards what people really do.
_MILDER = (0.25, 0.5, 0.75, 1.0)


def arousal_examples(folder: Path) -> Examples:
    rows, _ = read_labels(folder / "labels.csv")
    return Examples.of(
        functional_names(),
        [e for f in in_parallel(tasks_for(rows, Wanted()), None) for e in f.voice],
    )


def fit_arousal(examples: Examples) -> Estimator:
    examples = examples[examples.scorable(relative=True)]
    rows, aroused = changes(examples, AROUSAL_FEATURES), examples.labels > 0.5
    scales = rows.std(axis=0)
    inputs = Inputs(columns=list(range(len(scales))), centres=0 * scales, scales=scales)
    milder = np.vstack(
        [inputs.of(rows * np.where(aroused, share, 1)[:, np.newaxis]) for share in _MILDER]
    )
    fit = LogisticRegression(alpha=len(_MILDER), class_weight="balanced", solver="newton-cholesky")
    fit.fit(milder, np.tile(aroused, len(_MILDER)))
    line = Linear(intercept=round(fit.intercept_[0], 4), slopes=fit.coef_[0].round(4))
    return Estimator(
        features=list(AROUSAL_FEATURES),
        relative=True,
        members=[
            Member(inputs=inputs.model_copy(update={"scales": scales.round(4)}), predictor=line)
        ],
        output="log_odds",
        spread=round(float(line.predict(inputs.of(rows[~aroused])).std()), 4),  # among calm clips
    )


def train_voice_model(folder: Path) -> TrainedModel:
    model = with_card(
        arousal_examples(folder),
        fit_arousal,
        method="Logistic model of pitch and spectral balance, less the baseline",
        learned_from="vocal arousal in acted speech",
        channels=["audio"],
        credits=[CREDIT],
        fingerprints=sorted(
            fingerprint([path]) for path, _ in read_labels(folder / "labels.csv")[0]
        ),
    )
    return TrainedModel(voice=model)
