"""How well raters agree. Any rater may have rated any of the units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import fdtri

from study.signals import Floats, Indices


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def band(self) -> str:
        """Koo and Li (2016), who judge by the interval and not by the estimate."""
        names = ("poor", "moderate", "good", "excellent")
        low, high = (names[np.digitize(end, (0.5, 0.75, 0.9))] for end in (self.low, self.high))
        return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Agreement:
    units: int  # those with two ratings or more; the others say nothing about agreement
    icc_single: Interval  # ICC(1,1): one rater
    icc_mean: Interval  # ICC(1,k): the mean of a unit's raters
    alpha: float  # Krippendorff's, for interval data
    ccc: float | None  # Lin's, averaged over the pairs of raters


def agreement(units: Indices, raters: Indices, values: Floats) -> Agreement | None:
    """One rating in each place of the arrays. None with too few, or if all are the same."""
    rated = ~np.isnan(values)
    shared = rated & (np.bincount(units, rated)[units] > 1)
    units, raters, values = units[shared], raters[shared], values[shared]
    counts = np.bincount(units)
    units, counts = (np.cumsum(counts > 0) - 1)[units], counts[counts > 0]
    if len(counts) < 2 or values.min() == values.max():
        return None
    values = values - values.mean()
    means = np.bincount(units, values) / counts
    within = np.bincount(units, (values - means[units]) ** 2).astype(np.float64)
    observed = (within * counts / (counts - 1)).sum() / len(values)
    return Agreement(
        len(counts),
        *_one_way_iccs(counts, means, within),
        alpha=float(1 - observed / values.var(ddof=1)),
        ccc=_mean_pairwise_ccc(units, raters, values),
    )


def concordance(first: Floats, second: Floats) -> float | None:
    """Lin's CCC over the places where both have a value."""
    both = ~np.isnan(first + second)
    units, raters = np.indices((2, int(both.sum())))[::-1].reshape(2, -1)
    return _mean_pairwise_ccc(units, raters, np.r_[first[both], second[both]])


def _one_way_iccs(counts: Indices, means: Floats, within: Floats) -> tuple[Interval, Interval]:
    """Shrout and Fleiss (1979), case 1, since raters differ between turns.

    With unequal numbers of raters, k is the usual adjusted mean of a one-way analysis of variance.
    """
    total, between_df, within_df = counts.sum(), len(counts) - 1, counts.sum() - len(counts)
    k = (total - (counts**2).sum() / total) / between_df
    mean_squares = np.array([(counts * means**2).sum() / between_df, within.sum() / within_df])
    between, inside = np.maximum(mean_squares, 1e-15 * mean_squares.max())
    spread = 1, 1 / fdtri(between_df, within_df, 0.975), fdtri(within_df, between_df, 0.975)
    ratios = between / inside * np.array(spread)
    of_one, of_the_mean = (ratios - 1) / (ratios + k - 1), 1 - 1 / ratios
    return Interval(*of_one.tolist()), Interval(*of_the_mean.tolist())


def pairwise_cccs(units: Indices, raters: Indices, values: Floats) -> tuple[Floats, Floats]:
    """For each two raters, their CCC on the units that both rated, and how many those are.

    Both are 0 where there is no CCC. No value may be NaN.
    """
    plain = sparse.csr_array((values, (units, raters)))
    present, squared = (
        sparse.csr_array((data, plain.indices, plain.indptr), plain.shape)
        for data in (np.ones(plain.nnz), plain.data**2)
    )
    factors = (present, present), (plain, present), (squared, present), (plain, plain)
    counts, sums, squares, products = ((left.T @ right).toarray() for left, right in factors)
    chance = 2 * sums * sums.T / np.maximum(counts, 1)
    spread = squares + squares.T - chance
    known = (
        (counts > 1) & (spread > 1e-12 * (squares + squares.T)) & ~np.eye(len(counts), dtype=bool)
    )
    return known * (2 * products - chance) / np.where(known, spread, 1), known * counts


def _mean_pairwise_ccc(units: Indices, raters: Indices, values: Floats) -> float | None:
    if not len(values):
        return None
    cccs, counts = pairwise_cccs(units, raters, values)
    return float(np.average(cccs, weights=counts)) if counts.any() else None
