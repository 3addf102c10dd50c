import numpy as np
import pytest

from processing.merging import judge_raters, merge
from processing.panel import Panel, RatedTurn
from tests.known_truth import merged_concordance

TIMES_S = np.arange(0, 603, 0.04)


def level(lag_s=0.0):
    return 50 + 20 * np.sin((TIMES_S - lag_s) / 1.3) + 15 * np.sin((TIMES_S - lag_s) / 3.1)


def merged(typical_lag_s=0.8, practice_s=None, **traces):
    scores = np.full(len(traces), np.nan)
    turn = RatedTurn(len(TIMES_S) - 75, list(traces), np.array(list(traces.values())), scores)
    raters = judge_raters(panel := Panel([turn]), typical_lag_s, practice_s or {})
    return merge(panel, raters)[0], raters


@pytest.mark.parametrize("practised", [False, True])
def test_real_raters_merge_to_the_known_truth(shared, practised):
    figures = [merged_concordance(shared, task, practised=practised) for task in "AB"]
    plain, corrected = np.transpose(figures)
    assert plain == pytest.approx([0.639, 0.917], abs=0.001)
    assert corrected.mean() >= 0.82


def test_a_slower_rater_is_moved_further_but_not_in_full():
    _, raters = merged(quick=level(0.3), slow=level(1.3))
    assert 0.3 < raters["quick"].lag_s < 0.5
    assert 1.1 < raters["slow"].lag_s < 1.3


def test_practice_tells_raters_apart_only_a_little():
    _, raters = merged(practice_s={"a": 0.4, "b": 2.4}, a=level(), b=0 * level())
    assert (raters["a"].lag_s, raters["b"].lag_s) == (0.68, 0.92)


@pytest.mark.parametrize("odd", [0 * level() + 90, 100 - level(0.8), 50 + level(0.8) / 100])
def test_a_constant_contrary_or_timid_rater_hardly_counts(odd):
    result, raters = merged(a=level(0.8), b=level(0.8), c=level(0.8), odd=odd)
    assert raters["odd"].weight < 0.03
    assert raters["odd"].constant == (np.ptp(odd) == 0)
    assert np.abs(result.corrected - level()[:-75])[50:-50].max() < 3


def test_raters_who_all_have_no_weight_count_equally():
    result, _ = merged(low=0 * level() + 20, high=0 * level() + 60)
    assert (result.score, *result.corrected[[0, -1]]) == pytest.approx([40] * 3)


def test_a_single_rater_is_only_moved():
    result, raters = merged(only=level(0.8))
    assert raters["only"].bias is None
    assert np.isnan(result.spread)
    assert np.abs(result.corrected - level()[:-75])[50:-50].max() < 2


def test_missing_frames_fall_to_the_others_and_are_never_made_up():
    gappy, other = level(), level() + 10
    gappy[100:300] = other[200:400] = np.nan
    result, _ = merged(gappy=gappy, other=other)
    for frames in (result.plain, result.corrected):
        assert np.flatnonzero(np.isnan(frames)).tolist() == list(range(200, 300))
    assert result.plain[[50, 150, 350]] - level()[[50, 150, 350]] == pytest.approx([5, 10, 0])


def test_no_turn_leaks_into_its_neighbours():
    levels = {1: 90, 30: 10, 200: 55}
    turns = [
        RatedTurn(
            count,
            ["a", "b"][: count % 2 + 1],
            np.full((count % 2 + 1, count + 75), value, float),
            np.full(count % 2 + 1, np.nan),
        )
        for count, value in levels.items()
    ]
    results = merge(panel := Panel(turns), judge_raters(panel, 3, {}))
    for result, (count, value) in zip(results, levels.items(), strict=True):
        assert [*result.plain, *result.corrected, result.score] == pytest.approx(
            [value] * (2 * count + 1)
        )


def test_one_reversed_rater_among_three_costs_the_other_two_nothing():
    result, raters = merged(a=level(0.8), b=level(0.8) + 2, odd=50 - 1.3 * (level(0.8) - 50))
    assert [round(rater.weight) for rater in raters.values()] == [1, 1, 0]
    assert np.abs(result.corrected - level()[:-75])[50:-50].max() < 3
