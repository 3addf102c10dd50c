import pytest

from gui.plots.stress import thinned
from study.scores import Score


def scores_of(values):
    return [Score(5 * index, value) for index, value in enumerate(values)]


def test_a_thinned_stress_curve_keeps_its_peaks_dips_and_gaps():
    values = [40] * 1003
    values[123], values[456], values[700:703] = 95, 2, [None] * 3
    drawn = {score.time_s // 5: score.stress for score in thinned(scores_of(values), 41)}
    assert len(drawn) < 50
    assert drawn.items() >= {123: 95, 456: 2, 699: 40, 700: None, 703: 40, 1002: 40}.items()


@pytest.mark.parametrize("values", [[], [None], [10, None, None, None, 30, 30]])
def test_a_short_one_is_drawn_whole(values):
    assert thinned(scores_of(values), 41) == scores_of(values)
