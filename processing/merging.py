"""Merging raters' traces: by plain mean, and corrected for lag and weighted by agreement.

docs/annotation.md gives the method, and docs/figures.md how well it does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from processing.agreement import pairwise_cccs
from processing.panel import Panel, means, ratio
from processing.reaction_lag import SCATTER, best_lag_s, movements
from study.annotation.trace import FRAME_S, TAIL_S, on_frame
from study.signals import Floats, Indices

# A rater's own lag changes much from task to task, so it is believed only as evidence builds up.
# These say how many seconds of rating beside others each other source of knowledge is worth.
_TYPICAL_LAG_WORTH_S = 200.0
_PRACTICE_WORTH_S = 30.0
_SOME_AGREEMENT = 0.05
_LEAST_WEIGHT = 1e-9  # so that where only raters of no weight rated, they count equally


@dataclass(frozen=True)
class Rater:
    lag_s: float
    weight: float
    constant: bool  # never moved the dial
    bias: float | None  # how far above the others they rate; None if they share no turn


@dataclass(frozen=True)
class MergedTurn:
    plain: Floats
    corrected: Floats
    score: float
    spread: float  # the standard deviation of the raters' scores; NaN with a single rater


def judge_raters(
    panel: Panel, typical_lag_s: float, practice_lags_s: Mapping[str, float]
) -> dict[str, Rater]:
    credible = _credible(panel)
    lags_s = _lags_s(panel, credible, typical_lag_s, practice_lags_s)
    own = panel.earlier(_in_frames(lags_s))
    everyone = panel.others(own)
    reference = everyone if credible.all() else panel.others(own, credible)
    raters = panel.cell_raters[panel.heard]
    cells = [part[panel.heard] for part in (own, reference, everyone)]
    return {
        name: _judge(lags_s[index], *(part[raters == index] for part in cells))
        for index, name in enumerate(panel.raters)
    }


def merge(panel: Panel, raters: Mapping[str, Rater]) -> list[MergedTurn]:
    weights = np.array([max(raters[name].weight, _LEAST_WEIGHT) for name in panel.raters])
    aligned = panel.earlier(_in_frames([raters[name].lag_s for name in panel.raters]))
    weighted = means(panel.cell_frames, aligned, weights[panel.cell_raters])
    weighted[panel.in_tail] = np.nan  # which also keeps the smoothing inside each turn
    turns, scores = panel.row_turns, panel.row_scores
    squares = np.bincount(turns, (scores - means(turns, scores)[turns]) ** 2)
    return list(
        map(
            MergedTurn,
            panel.by_turn(means(panel.cell_frames, panel.values)),
            panel.by_turn(_smoothed(weighted)),
            means(turns, scores, weights[panel.row_raters]).round(9).tolist(),
            np.sqrt(ratio(squares, np.bincount(turns) - 1)).tolist(),
            strict=True,
        )
    )


def _credible(panel: Panel) -> NDArray[np.bool_]:
    """Who agrees with at least someone. One reversed rater would cancel out a good one."""
    rated = panel.heard & ~np.isnan(panel.values)
    cccs, _ = pairwise_cccs(panel.cell_frames[rated], panel.cell_raters[rated], panel.values[rated])
    credible: NDArray[np.bool_] = cccs.max(axis=1) > _SOME_AGREEMENT
    return credible if credible.any() else ~credible


def _in_frames(lags_s: Sequence[float]) -> Indices:
    return np.round(np.divide(lags_s, FRAME_S)).astype(np.intp)


def _lags_s(
    panel: Panel, credible: NDArray[np.bool_], typical_s: float, practice_s: Mapping[str, float]
) -> list[float]:
    """The typical lag, plus a share of how much later than the others each rater is."""
    others = panel.others(panel.values, credible)
    shared_s = FRAME_S * np.bincount(panel.cell_raters, ~np.isnan(panel.values + others))
    usual_practice_s = np.median([practice_s[r] for r in panel.raters if r in practice_s] or [0])
    rows = np.c_[panel.row_starts, panel.row_starts + panel.row_widths]
    follows, leads, lags_s = movements(panel.values), movements(others), []
    for index, rater in enumerate(panel.raters):
        own_rows = rows[panel.row_raters == index].tolist()
        pairs = ((follows[first : stop - 1], leads[first : stop - 1]) for first, stop in own_rows)
        evidence = [(0.0, _TYPICAL_LAG_WORTH_S)]
        if (offset_s := best_lag_s(pairs, -TAIL_S, TAIL_S)) is not None:
            # Of two raters a second apart, each is half a second from where both should be.
            evidence.append((offset_s * (1 - 1 / len(panel.raters)), shared_s[index]))
        if rater in practice_s:
            evidence.append((float(practice_s[rater] - usual_practice_s), _PRACTICE_WORTH_S))
        offsets_s, worths_s = zip(*evidence, strict=True)
        lag_s = np.clip(typical_s + np.average(offsets_s, weights=worths_s), 0, TAIL_S)
        lags_s.append(on_frame(float(lag_s)))
    return lags_s


def _judge(lag_s: float, own: Floats, others: Floats, everyone: Floats) -> Rater:
    rated, above = own[~np.isnan(own)], (own - everyone)[~np.isnan(own - everyone)]
    constant, bias = bool(rated.min() == rated.max()), float(above.mean()) if len(above) else None
    shared = ~np.isnan(own + others)
    own, others = own[shared], others[shared]
    if not len(own):
        return Rater(lag_s, float(not constant), constant, bias)
    if np.ptp(own) == 0:
        weight = 0.0
    elif others.std() < 1e-6 * own.std():  # there is nothing to agree with
        weight = 1.0
    else:
        # Moving further than the others, or under half as far, lowers the weight.
        reach = own.std() / others.std()
        weight = max(0.0, np.corrcoef(own, others)[0, 1]) * min(1, 1 / reach, 2 * reach)
    return Rater(lag_s, float(weight), constant, bias)


def _smoothed(values: Floats) -> Floats:
    rated, reach = ~np.isnan(values), len(SCATTER) // 2
    sums, weights = (np.convolve(part, SCATTER) for part in (np.where(rated, values, 0), rated))
    return np.where(rated, ratio(sums, weights)[reach:-reach], np.nan)
