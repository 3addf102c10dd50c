"""Results as tables, a row for each observation. Times are seconds in the recording."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TextIO

import numpy as np

from study.annotation.entries import Rating
from study.annotation.trace import FRAME_S, frame_count
from study.exchange.tiers import MERGED_RATERS, LabelTier, Tier
from study.signals import Floats
from study.text import as_text
from workflows.annotation.results import RaterResult, Results, TurnResult

Rows = Iterator[Sequence[object]]  # the header first
_TURN = ("recording", "turn", "speaker")
_RATER_FACTS = """assigned done lag_s practice_lag_s weight bias constant missing_frames repeats
repeat_difference repeat_ccc""".split()  # noqa: SIM905


def write_table(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(rows)


def turn_rows(results: Results) -> Rows:
    where = "start_s", "end_s", "participant", "step", "session_start_s"
    yield *_TURN, *where, "raters", "score", *MERGED_RATERS, "spread", "rate_again"
    for result in results.turns:
        turn, track, merged = result.turn, result.track, result.merged
        in_session_s = track.session_start_s + turn.start_s if track.session else None
        scores: list[float | None] = [None] * 4
        if merged:
            frame_means = np.nanmean([merged.plain, merged.corrected], axis=1).tolist()
            scores = [merged.score, *frame_means, merged.spread]
        yield (
            *_which(result),
            *_cells([turn.start_s, turn.end_s]),
            *map(as_text, (track.participant, track.step)),
            *_cells([in_session_s]),
            len(result.rated.raters) if result.rated else 0,
            *_cells(scores),
            as_text(result.doubt),
        )


def merged_rows(results: Results) -> Rows:
    yield *_TURN, "time_s", *MERGED_RATERS
    for result in results.turns:
        if merged := result.merged:
            columns = _frame_times_s(result), merged.plain, merged.corrected
            yield from map(_which(result).__add__, zip(*map(_cells, columns), strict=True))


def frame_rows(results: Results) -> Rows:
    yield *_TURN, "rater", "scale_low", "scale_high", "time_s", "value"
    ends = _cells([results.scale.low, results.scale.high])
    for result in results.turns:
        if rated := result.rated:
            times_s = _cells(_frame_times_s(result))
            for rater, trace in zip(rated.raters, rated.traces, strict=True):
                start = (*_which(result), as_text(rater), *ends)
                yield from map(start.__add__, zip(times_s, _cells(trace), strict=False))


def score_rows(results: Results) -> Rows:
    yield *_TURN, "rater", "repeat", "overall", "flag"
    for result in results.turns:
        for start, rating in _each_rating(result):
            yield *start, *_cells([rating.score]), as_text(rating.flag)


def movement_rows(results: Results) -> Rows:
    yield *_TURN, "rater", "repeat", "since_turn_start_s", "dial"
    for result in results.turns:
        for start, rating in _each_rating(result):
            columns = _cells(rating.trace.times_s), _cells(rating.trace.values)
            yield from map(start.__add__, zip(*columns, strict=True))


def rater_rows(results: Results) -> Rows:
    yield "rater", *_RATER_FACTS
    for rater in results.raters:
        yield as_text(rater.name), *_cells(list(rater_facts(rater).values()))


def rater_facts(rater: RaterResult) -> dict[str, float | None]:
    facts = asdict(rater) | (asdict(rater.habits) if rater.habits else {})
    return {name: facts.get(name) for name in _RATER_FACTS}


TABLES: dict[str, Callable[[Results], Rows]] = {
    "turns": turn_rows,
    "merged": merged_rows,
    "frames": frame_rows,
    "scores": score_rows,
    "movements": movement_rows,
    "raters": rater_rows,
}


def tier_rows(tiers: Sequence[Tier]) -> Rows:
    """What a file of another tool holds, as it stands."""
    yield "recording", "tier", "speaker", "rater", "start_s", "end_s", "text", "value"
    for tier in tiers:
        start = as_text(tier.media), as_text(tier.name)
        if isinstance(tier, LabelTier):
            for x in tier.labels:
                yield *start, as_text(x.speaker), "", *_cells(x[:2]), as_text(x.text), ""
        else:
            times_s, who = _cells(tier.trace.times_s), (as_text(tier.speaker), as_text(tier.rater))
            for from_s, until_s, value in zip(
                times_s, times_s[1:], _cells(tier.trace.values), strict=False
            ):
                yield *start, *who, from_s, until_s, "", value


def _each_rating(result: TurnResult) -> Iterator[tuple[tuple[object, ...], Rating]]:
    for repeat, ratings in enumerate((result.ratings, result.repeats)):
        for rater, rating in sorted(ratings.items()):
            yield (*_which(result), as_text(rater), repeat), rating


def _which(result: TurnResult) -> tuple[object, ...]:
    return as_text(result.track.name), result.number, as_text(result.turn.speaker)


def _frame_times_s(result: TurnResult) -> Floats:
    count = frame_count(result.turn.length_s)
    return np.linspace(0, count * FRAME_S, count, endpoint=False) + result.turn.start_s


def _cells(numbers: Floats | Sequence[float | None]) -> list[str]:
    rounded = (np.array(numbers, float).round(6) + 0).tolist()
    return ["" if math.isnan(number) else f"{number:.12g}" for number in rounded]
