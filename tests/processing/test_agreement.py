import itertools

import krippendorff
import numpy as np
import pandas as pd
import pingouin
import pytest

from processing.agreement import Interval, agreement, concordance


def of_table(table):
    raters, units = np.indices(table.shape).reshape(2, -1)
    return agreement(units, raters, table.ravel())


def lins(first, second):
    spread = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return 2 * np.cov(first, second, bias=True)[0, 1] / spread


@pytest.fixture
def ratings(shared):
    table = pd.read_csv(shared / "data/raters/taskA_10hz.csv").filter(regex=r"^ann\d")
    return table.to_numpy()[::90].T


@pytest.mark.filterwarnings("ignore:The inplace keyword")  # inside pingouin
@pytest.mark.parametrize("raters", [2, 3, 10])
def test_figures_match_pingouin_and_krippendorff(ratings, raters, monkeypatch):
    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    table = ratings[:raters]
    long = pd.DataFrame(table).stack().rename_axis(["rater", "unit"]).reset_index(name="value")
    theirs = pingouin.intraclass_corr(long, "unit", "rater", "value").set_index("Type")
    ours = of_table(table)
    for name, interval in (("ICC(1,1)", ours.icc_single), ("ICC(1,k)", ours.icc_mean)):
        assert interval == pytest.approx((theirs.ICC[name], *theirs.CI95[name]))
    assert ours.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="interval"))
    pairs = itertools.combinations(table, 2)
    assert ours.ccc == pytest.approx(np.mean([lins(*pair) for pair in pairs]))


def test_raters_may_differ_between_units(ratings):
    chance = np.random.default_rng(0)
    three_each = np.where(chance.random(ratings.shape).argsort(axis=0) < 3, ratings, np.nan)
    ragged = np.where(chance.random(ratings.shape) < 0.25, ratings, np.nan)
    for table in (three_each, ragged):
        theirs = krippendorff.alpha(table, level_of_measurement="interval")
        assert of_table(table).alpha == pytest.approx(theirs)
    # A one-way ICC does not ask who gave a rating.
    assert of_table(three_each).icc_mean == pytest.approx(
        of_table(np.sort(three_each, axis=0)[:3]).icc_mean
    )


@pytest.mark.parametrize(
    "table", [[[1, 2, 3]], [[5, 5], [5, 5]], [[1], [2]], [[np.nan, 1], [2, np.nan]]]
)
def test_too_little_to_compare_gives_no_figure(table):
    assert of_table(np.array(table, float)) is None


def test_perfect_and_opposite_raters():
    same, opposite = of_table(np.array([[1.0, 2, 4]] * 2)), of_table(np.array([[1.0, 3], [3, 1]]))
    assert (*same.icc_single, same.alpha, same.ccc) == pytest.approx([1] * 5)
    assert (opposite.icc_single.value, opposite.ccc) == pytest.approx((-1, -1))
    assert concordance(np.array([1, 2, np.nan, 4]), np.array([2, 3, 9, 5.0])) == pytest.approx(
        28 / 37
    )


def test_the_band_follows_the_interval():
    assert Interval(0.8, 0.45, 0.95).band == "poor to excellent"
    assert Interval(0.8, 0.76, 0.89).band == "good"
