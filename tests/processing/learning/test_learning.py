import json

import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from processing.learning import learners, methods
from processing.learning.examples import Example, Examples
from processing.learning.fitting import Fitter
from processing.learning.judging import balanced_accuracy, fold_predictions
from processing.learning.methods import Method
from processing.learning.model import Estimator
from processing.learning.ridge import RidgeSearch
from processing.learning.selection import SELECTORS
from processing.model_set import load_models, read_model
from study.errors import StresslabError

NAMES = [
    "hr_mean_bpm",
    "hrv_sd_ms",
    "resp_rate_per_min",
    *(f"acc_x_peak{n}_hz" for n in range(1, 6)),
]
MODALITIES = ("heart", "breathing", "motion")


@pytest.fixture(scope="module")
def examples():
    """Only the first and the third feature say anything about the label."""
    chance, rows = np.random.default_rng(0), []
    for person in range(8):
        baseline = chance.normal(0, 3, len(NAMES))
        for step, label in enumerate(chance.random(6)):
            for _ in range(1 + step % 3):
                values = (
                    baseline
                    + chance.normal(size=len(NAMES))
                    + label * np.array([6, 0, 5, 0, 0, 0, 0, 0])
                )
                values[1] = np.nan if chance.random() < 0.2 else values[1]
                rows.append(
                    Example(f"p{person}", f"t{step}", f"{person} {step}", label, values, baseline)
                )
    return Examples.of(NAMES, rows)


@pytest.fixture
def rows(examples):
    return np.nan_to_num(examples.table(relative=True)) / 2


def test_plain_predictors_agree_with_the_libraries_that_fitted_them(examples, rows):
    labels, weights, new = examples.labels, examples.weights, np.r_[rows[:20], rows[::-1] + 0.3]
    options = {
        "max_features": "sqrt",
        "max_samples": len(rows),
        "max_depth": 12,
        "min_samples_leaf": 3,
    }
    theirs = {
        "svm": SVR(gamma=1 / 8).fit(rows, labels, weights).predict(new),
        "linear-svm": SVR(kernel="linear").fit(rows, labels, weights).predict(new),
        "knn": KNeighborsRegressor().fit(rows, labels).predict(new),
        "forest": RandomForestRegressor(random_state=0, **options)
        .fit(rows, labels, weights)
        .predict(new),
        "xgboost": learners.booster_for(rows, examples)[0].predict(xgboost.DMatrix(new)),
    }
    for name, expected in theirs.items():
        assert learners.LEARNERS[name](rows, examples).predict(new) == pytest.approx(
            expected, abs=2e-3
        ), name
    ridge = Ridge(0.3 * weights.sum()).fit(rows[:, :3], labels, weights)
    assert RidgeSearch(rows, examples).fit(np.arange(3), 0.3).slopes == pytest.approx(ridge.coef_)


@pytest.mark.parametrize("name", SELECTORS)
def test_each_selection_finds_the_features_that_matter(examples, rows, name):
    rows = np.c_[rows, np.random.default_rng(1).normal(size=(len(rows), 32))]
    chosen = set(SELECTORS[name](rows, examples).tolist())
    assert {0, 2} <= chosen
    assert len(chosen) <= 24


EVERY_KIND = [
    Method(methods.DEFAULT, relative=True),
    *(
        Method(learner, relative=True)
        for learner in learners.LEARNERS
        if learner != "weighted-average"
    ),
    *(
        Method("linear", MODALITIES, selection, True)
        for selection in (*methods.SELECTIONS, *methods.LATE)
    ),
]


def test_nothing_about_a_held_out_person_reaches_a_model(examples):
    """Whatever else is known of them, the prediction for one of their windows stays the same."""
    held_out, everyone = examples.people == "p3", np.ones(len(examples), bool)
    others = held_out & (np.arange(len(examples)) != held_out.argmax())
    changed = examples[everyone]
    changed.values[others] *= 50
    changed.labels[held_out] = 1
    before, after = (
        fold_predictions(e, held_out, [*EVERY_KIND, Method("task-mean")], everyone)
        for e in (examples, changed)
    )
    assert [own[0] for own in after] == pytest.approx([own[0] for own in before])


@pytest.mark.parametrize("method", EVERY_KIND, ids=Method.title)
def test_a_saved_model_predicts_as_it_was_judged(examples, method):
    fitter = Fitter(examples)
    saved = Estimator.model_validate_json(fitter.fit(method).model_dump_json())
    table = examples.table(relative=True)[:, [NAMES.index(name) for name in saved.features]]
    assert saved.predict(table) == pytest.approx(fitter.predict(method, examples))
    assert np.corrcoef(saved.predict(table), examples.labels)[0, 1] > 0.6


def test_each_person_and_each_step_weighs_the_same(examples):
    assert (
        len({round(examples.weights[examples.occasions == o].sum(), 9) for o in examples.occasions})
        == 1
    )
    rows = [
        Example(p, "", f"{p}{i}", label, np.zeros(1), np.zeros(1))
        for i, (p, label) in enumerate(zip("aaaabb", (0, 0, 0, 1, 0, 1), strict=True))
    ]
    predictions = np.array([0.1, 0.1, 0.1, np.nan, 0.9, 0.9])
    assert balanced_accuracy(Examples.of(["x"], rows), predictions) == pytest.approx(
        (0.75 + 0.5) / 2
    )


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("format_version",), 2, "newer Stresslab"),
        (("voice", "members", 0, "predictor", "slopes"), [1, 2], "do not fit together"),
        (("voice", "members", 0, "predictor", "slopes"), [1, None, 3], "not finite"),
        (("voice", "members", 0, "inputs", "columns"), [0, 1, 9], "do not fit together"),
        (("voice", "members", 0, "inputs", "scales"), [1, 0, 1], "a scale is zero"),
        (("voice", "members"), [], "do not fit together"),
        (("voice",), None, "no part"),
    ],
)
def test_a_broken_model_file_is_refused(tmp_path, place, value, cause):
    document = inner = {
        "format_version": 1,
        "kind": "trained",
        "voice": load_models().voice.model_dump(),
    }
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    (path := tmp_path / "a.model").write_text(json.dumps(document))
    with pytest.raises(StresslabError, match=cause):
        read_model(path)
