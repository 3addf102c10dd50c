"""Whether people changed: the mean of their own changes, and its size against their spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

FEWEST_PEOPLE = 4
_TAIL = 0.025

Outcome = Literal["raised", "lowered", "not shown", "too few people"]


@dataclass(frozen=True)
class Effect:
    """The intervals are 95%. With too few people there is only a mean."""

    changes: Sequence[float]  # one for each person
    interval: tuple[float, float] | None = None
    hedges_g: float | None = None  # g_z, which is undefined if everyone changed alike
    g_interval: tuple[float, float] | None = None

    @property
    def mean(self) -> float:
        return fmean(self.changes)

    @property
    def verdict(self) -> Outcome:
        if self.interval is None:
            return "too few people"
        low, high = self.interval
        return "raised" if low > 0 else "lowered" if high < 0 else "not shown"


def paired_effect(changes: Sequence[float]) -> Effect:
    """Student's interval for the mean; for g_z, the noncentral t's, with Hedges' exact factor."""
    from scipy import optimize, stats  # slow to load, and the window opens without it

    if (count := len(changes)) < FEWEST_PEOPLE:
        return Effect(changes)
    mean, spread, freedom = fmean(changes), stdev(changes), count - 1
    margin = float(stats.t.isf(_TAIL, freedom)) * spread / math.sqrt(count)
    interval = mean - margin, mean + margin
    if spread <= 1e-3 * abs(mean):
        return Effect(changes, interval)
    t = mean / spread * math.sqrt(count)
    unbiasing = math.exp(math.lgamma(freedom / 2) - math.lgamma((freedom - 1) / 2))
    to_g = unbiasing / math.sqrt(freedom / 2 * count)

    def centre_for(share_below: float) -> float:
        def miss(centre: float) -> float:
            below = float(stats.nct.cdf(abs(t), freedom, centre))
            # Far out in a tail, SciPy may give NaN for what is all but 0 or 1.
            return (float(centre < abs(t)) if math.isnan(below) else below) - share_below

        return float(optimize.brentq(miss, -4, 3 * abs(t) + 4))

    low, high = sorted(math.copysign(to_g, t) * centre_for(p) for p in (_TAIL, 1 - _TAIL))
    return Effect(changes, interval, to_g * t, (low, high))
