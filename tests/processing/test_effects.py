import numpy as np
import pingouin
import pytest
from scipy import stats

from processing.effects import paired_effect


@pytest.mark.parametrize(("count", "shift"), [(4, 3), (12, -1), (30, 0.1), (200, 0.5), (60, 9)])
def test_effects_agree_with_pingouin(count, shift):
    before, noise = np.random.default_rng(count).normal(0, 1, (2, count))
    after = before + shift + noise
    effect = paired_effect((after - before).tolist())
    test = pingouin.ttest(after, before, paired=True).iloc[0]
    assert effect.interval == pytest.approx(test.filter(like="CI95").iloc[0], abs=0.006)
    assert (effect.verdict != "not shown") == (test.filter(regex="p.val").iloc[0] < 0.05)
    assert effect.verdict != ("raised" if shift < 0 else "lowered")
    d_z = pingouin.compute_effsize(after - before, [0], eftype="cohen") * np.sign(test["T"])
    assert effect.hedges_g == pytest.approx(
        abs(d_z) * np.sign(shift) * (1 - 3 / (4 * count - 5)), rel=0.006
    )
    centres = np.multiply(effect.g_interval, test["T"] / effect.hedges_g)
    assert stats.nct.cdf(test["T"], count - 1, centres) == pytest.approx([0.975, 0.025], abs=1e-6)


def test_three_people_get_no_verdict_and_equal_changes_no_size():
    assert paired_effect([5, 6, 7]).verdict == "too few people"
    assert (paired_effect([5] * 4).verdict, paired_effect([5] * 4).hedges_g) == ("raised", None)
    assert paired_effect([0] * 4).verdict == "not shown"
    low, high = paired_effect([5, 5.01, 5.02, 4.99] * 50).g_interval
    assert 300 < low < high < 600
