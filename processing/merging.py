"""Merging raters' traces: by plain mean, and corrected for lag and weighted by agreement.

docs/annotation.md gives the method, and docs/figures.md what each part of it gains.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from processing.reaction_lag import LAGS_S, best_lag_s, gaussian, match_by_lag
from study.annotation.trace import FRAME_S, TAIL_S
from study.signals import Floats

# A rater's own lag changes much from task to task, so it is believed only as evidence builds up.
# These say how many seconds of rating beside others each other source of knowledge is worth.
_TYPICAL_LAG_WORTH_S = 200.0
_PRACTICE_WORTH_S = 30.0
_WIDEST_OFFSET_S = 3.0
# A reaction's timing scatters by about this much, so nothing quicker can be placed in time.
_SCATTER = gaussian(0.5)
_LEAST_WEIGHT = 1e-9  # so that where only raters of no weight rated, they count equally


@dataclass(frozen=True)
class RatedTurn:
    frame_count: int
    raters: Sequence[str]
    traces: Floats  # (raters, frames): the turn's frames and then its tail, NaN where unrated
    scores: Floats  # each rater's overall score, or NaN

    @cached_property
    def turn_scores(self) -> Floats:
        """The overall scores or, for a rater who gave none, the mean of their trace."""
        means = mean_of(self.traces[:, : self.frame_count].T)
        return np.where(np.isnan(self.scores), means, self.scores)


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
    spread: float | None  # the standard deviation of the raters' scores, if there are several


def mean_of(rows: Floats, weights: Floats | None = None) -> Floats:
    """Down the first axis, leaving out NaN. It is NaN where every row is."""
    rated = ~np.isnan(rows)
    weights = np.ones(len(rows)) if weights is None else weights
    return _ratio(weights @ np.where(rated, rows, 0), weights @ rated)


def judge_raters(
    turns: Sequence[RatedTurn], typical_lag_s: float, practice_lags_s: Mapping[str, float]
) -> dict[str, Rater]:
    lags_s = _lags_s(turns, typical_lag_s, practice_lags_s)
    own: dict[str, list[Floats]] = defaultdict(list)
    theirs: dict[str, list[Floats]] = defaultdict(list)
    for turn in turns:
        aligned = _aligned(turn, [lags_s[rater] for rater in turn.raters])[:, : turn.frame_count]
        for rater, trace, others in _with_others(turn.raters, aligned):
            own[rater].append(trace)
            theirs[rater].append(others)
    return {r: _judge(lags_s[r], np.concatenate(own[r]), np.concatenate(theirs[r])) for r in lags_s}


def merge(turn: RatedTurn, raters: Mapping[str, Rater]) -> MergedTurn:
    present = [raters[rater] for rater in turn.raters]
    weights = np.array([max(rater.weight, _LEAST_WEIGHT) for rater in present])
    weighted = mean_of(_aligned(turn, [rater.lag_s for rater in present]), weights)
    return MergedTurn(
        plain=mean_of(turn.traces[:, : turn.frame_count]),
        corrected=_smoothed(weighted[: turn.frame_count]),
        score=round(float(weights @ turn.turn_scores / weights.sum()), 9),
        spread=float(turn.turn_scores.std(ddof=1)) if len(present) > 1 else None,
    )


def _lags_s(
    turns: Sequence[RatedTurn], typical_s: float, practice_s: Mapping[str, float]
) -> dict[str, float]:
    """The typical lag, plus a share of how much later than the others each rater is."""
    matches: dict[str, Floats] = defaultdict(lambda: np.zeros(len(LAGS_S)))
    shared_s: dict[str, float] = defaultdict(float)
    for turn in turns:
        for rater, trace, others in _with_others(turn.raters, turn.traces):
            matches[rater] += match_by_lag(trace, others)
            shared_s[rater] += FRAME_S * np.count_nonzero(~np.isnan(trace + others))
    usual_practice_s = np.median([practice_s[r] for r in matches if r in practice_s] or [0])
    lags_s = {}
    for rater, match in matches.items():
        evidence = [(0.0, _TYPICAL_LAG_WORTH_S)]
        if (offset_s := best_lag_s(match, -_WIDEST_OFFSET_S, _WIDEST_OFFSET_S)) is not None:
            # Of two raters a second apart, each is half a second from where both should be.
            evidence.append((offset_s * (1 - 1 / len(matches)), shared_s[rater]))
        if rater in practice_s:
            evidence.append((float(practice_s[rater] - usual_practice_s), _PRACTICE_WORTH_S))
        offsets_s, worths_s = zip(*evidence, strict=True)
        lag_s = np.clip(typical_s + np.average(offsets_s, weights=worths_s), 0, TAIL_S)
        lags_s[rater] = round(round(float(lag_s) / FRAME_S) * FRAME_S, 2)
    return lags_s


def _judge(lag_s: float, own: Floats, others: Floats) -> Rater:
    rated = own[~np.isnan(own)]
    constant = bool(len(rated) and rated.min() == rated.max())
    shared = ~np.isnan(own + others)
    own, others = own[shared], others[shared]
    if not len(own):
        return Rater(lag_s, float(not constant), constant, None)
    if np.ptp(own) == 0:
        weight = 0.0
    elif others.std() < 1e-6 * own.std():  # there is nothing to agree with
        weight = 1.0
    else:
        # Moving further than the others, or under half as far, lowers the weight.
        reach = own.std() / others.std()
        weight = max(0.0, np.corrcoef(own, others)[0, 1]) * min(1, 1 / reach, 2 * reach)
    return Rater(lag_s, float(weight), constant, float(np.mean(own - others)))


def _with_others(raters: Sequence[str], traces: Floats) -> Iterator[tuple[str, Floats, Floats]]:
    """Each rater, their trace, and the mean of the other traces."""
    rated = ~np.isnan(traces)
    values, others = np.where(rated, traces, 0), 1 - np.eye(len(traces))
    return zip(raters, traces, _ratio(others @ values, others @ rated), strict=True)


def _aligned(turn: RatedTurn, lags_s: Sequence[float]) -> Floats:
    """Each trace moved earlier. Where a trace stops short, its last value is held."""
    rated, count = ~np.isnan(turn.traces), turn.traces.shape[1]
    rows, frames = np.arange(len(rated))[:, np.newaxis], np.arange(count)
    later = np.minimum(frames + (np.array(lags_s)[rows] / FRAME_S).round().astype(int), count - 1)
    last_rated = np.maximum.accumulate(np.where(rated, frames, 0), axis=1)
    return np.where(rated, turn.traces[rows, last_rated[rows, later]], np.nan)


def _smoothed(values: Floats) -> Floats:
    rated, reach = ~np.isnan(values), len(_SCATTER) // 2
    sums, weights = (np.convolve(part, _SCATTER) for part in (np.where(rated, values, 0), rated))
    return np.where(rated, _ratio(sums, weights)[reach:-reach], np.nan)


def _ratio(sums: Floats, weights: Floats) -> Floats:
    return sums / np.where(weights > 0, weights, np.nan)
