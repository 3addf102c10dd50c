"""What the ratings come to: merged turns, agreement, and each rater's habits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from processing.agreement import Agreement, agreement, concordance
from processing.merging import MergedTurn, RatedTurn, Rater, judge_raters, merge
from study.annotation.entries import Rating, rating_from
from study.annotation.project import Project
from study.annotation.records import Job, Scale, Track, Turn
from study.annotation.trace import TAIL_S, frame_count
from study.signals import Floats
from workflows.annotation.practice import practice_lag_s
from workflows.wording import counted, listed

_WIDE_SPREAD = 0.2  # of the scale: a standard deviation above this is a real disagreement
_MUCH_MISSING = 0.1


@dataclass
class TurnResult:
    turn: Turn
    track: Track
    number: int  # in its recording, from 1
    ratings: dict[str, Rating] = field(default_factory=dict)  # by rater, flags included
    repeats: dict[str, Rating] = field(default_factory=dict)
    awaited: int = 0
    rated: RatedTurn | None = None
    merged: MergedTurn | None = None
    doubt: str = ""  # why it should be rated again, if it should


@dataclass(frozen=True)
class RaterResult:
    name: str
    assigned: int
    done: int
    habits: Rater | None  # None until they have rated something
    practice_lag_s: float | None
    missing_frames: int
    repeats: int
    repeat_difference: float | None  # the mean distance between a turn's two scores
    repeat_ccc: float | None  # of the two traces


@dataclass(frozen=True)
class Results:
    scale: Scale
    turns: list[TurnResult]
    raters: list[RaterResult]
    of_turns: Agreement | None
    of_frames: Agreement | None

    def notes(self) -> list[str]:
        """What a reader of these figures must know."""
        rater_counts = Counter(len(t.rated.raters) for t in self.turns if t.rated)
        if not rater_counts:
            return ["Nothing has been rated yet."]
        habits = {rater.name: rater.habits for rater in self.raters if rater.habits}
        notes = []
        if len(habits) == 1:
            notes.append(
                f"Only {listed(list(habits))} has rated, so there is no agreement to show."
            )
        elif rater_counts[1]:
            alone = counted(rater_counts[1], "turn")
            notes.append(f"A single rater has rated {alone}, which agreement leaves out.")
        constant = [name for name, rater in habits.items() if rater.constant]
        contrary = [n for n, rater in habits.items() if not (rater.weight or rater.constant)]
        for names, why in ((constant, "constant ratings"), (contrary, "no agreement with others")):
            if names:
                notes.append(f"No weight for {listed(names)} ({why}), unless nobody else rated.")
        if gaps := [f"{r.name} ({r.missing_frames:,})" for r in self.raters if r.missing_frames]:
            notes.append(f"Frames are missing for {listed(gaps)}; there the other raters count.")
        return notes


def results_of(project: Project, typical_lag_s: float | None = None) -> Results:
    """Over the turns in use. Of a turn that someone rated twice, the first rating counts."""
    plan, annotators, jobs = project.plan(), project.annotators(), project.jobs()
    entries = project.log.standing_by_job()
    names = {annotator.id: annotator.name for annotator in annotators}
    turns = _turn_results(project)
    for job in jobs:
        if (result := turns.get(job.turn)) and job.done:
            rating = rating_from(entries.get(job.id, ()))
            (result.repeats if job.repeat else result.ratings)[names[job.annotator]] = rating
        elif result:
            result.awaited += not job.repeat
    for result in turns.values():
        result.rated = _rated(result.turn, result.ratings)
    rated = [result.rated for result in turns.values() if result.rated]
    practices = {a.name: rating_from(entries.get(a.practice_job, ())).trace for a in annotators}
    lags_s = {n: lag for n, t in practices.items() if (lag := practice_lag_s(t)) is not None}
    lag_s = plan.typical_lag_s if typical_lag_s is None else typical_lag_s
    habits = judge_raters(rated, lag_s, lags_s)
    for result in turns.values():
        result.merged = merge(result.rated, habits) if result.rated else None
        result.doubt = _doubt(result, plan.brief.scale)
    raters = _rater_results(list(turns.values()), jobs, names, habits, lags_s)
    return Results(
        plan.brief.scale,
        list(turns.values()),
        raters,
        _agreement(rated, [turn.turn_scores[:, np.newaxis] for turn in rated]),
        _agreement(rated, [turn.traces[:, : turn.frame_count] for turn in rated]),
    )


def _turn_results(project: Project) -> dict[str, TurnResult]:
    tracks, counts = {track.id: track for track in project.tracks()}, Counter[str]()
    results = {}
    for turn in project.turns():
        counts[turn.track] += 1
        if turn.in_use:
            results[turn.id] = TurnResult(turn, tracks[turn.track], counts[turn.track])
    return results


def _rated(turn: Turn, ratings: dict[str, Rating]) -> RatedTurn | None:
    usable = {name: r for name, r in sorted(ratings.items()) if not (r.flag or r.trace.is_empty)}
    if not usable:
        return None
    with_tail = frame_count(turn.length_s + TAIL_S)
    traces = np.array([rating.trace.frames(with_tail) for rating in usable.values()])
    scores = np.array([rating.score for rating in usable.values()], float)
    return RatedTurn(frame_count(turn.length_s), list(usable), traces, scores)


def _doubt(result: TurnResult, scale: Scale) -> str:
    ratings, rated, merged = (
        [*result.ratings.values(), *result.repeats.values()],
        result.rated,
        result.merged,
    )
    if flags := sorted({rating.flag for rating in ratings} - {""}):
        return f"Flagged: {', '.join(flags).lower()}"
    if result.awaited or not (rated and merged):
        return ""
    if merged.spread is None:
        return "One rater only"
    if merged.spread > _WIDE_SPREAD * scale.width:
        return "Raters disagree"
    missing = np.isnan(rated.traces[:, : rated.frame_count]).mean(axis=1)
    return "Frames are missing" if missing.max() > _MUCH_MISSING else ""


def _agreement(turns: Sequence[RatedTurn], tables: Sequence[Floats]) -> Agreement | None:
    """Each turn's table has a row for each of its raters, and a column for each unit."""
    if not turns:
        return None
    places: dict[str, int] = {}
    raters = [places.setdefault(rater, len(places)) for turn in turns for rater in turn.raters]
    heights, widths = np.array([table.shape for table in tables]).T
    row_widths = widths.repeat(heights)
    first_units = (widths.cumsum() - widths).repeat(heights)
    first_cells = row_widths.cumsum() - row_widths
    units = np.arange(row_widths.sum()) + (first_units - first_cells).repeat(row_widths)
    values = np.concatenate([table.ravel() for table in tables])
    return agreement(units, np.repeat(raters, row_widths), values)


def _rater_results(
    turns: Sequence[TurnResult],
    jobs: Sequence[Job],
    names: dict[str, str],
    habits: dict[str, Rater],
    practice_lags_s: dict[str, float],
) -> list[RaterResult]:
    assigned = Counter(names[job.annotator] for job in jobs)
    done = Counter(names[job.annotator] for job in jobs if job.done)
    missing, pairs = Counter[str](), defaultdict[str, list[RatedTurn]](list)
    for result in turns:
        if rated := result.rated:
            counts = np.isnan(rated.traces[:, : rated.frame_count]).sum(axis=1)
            missing.update(dict(zip(rated.raters, counts.tolist(), strict=True)))
        for name in result.repeats.keys() & result.ratings.keys():
            both = _rated(result.turn, {"1": result.ratings[name], "2": result.repeats[name]})
            pairs[name] += [both] if both and len(both.raters) == 2 else []
    return [
        RaterResult(
            name,
            assigned[name],
            done[name],
            habits.get(name),
            practice_lags_s.get(name),
            missing[name],
            len(pairs[name]),
            *_consistency(pairs[name]),
        )
        for name in names.values()
        if assigned[name]
    ]


def _consistency(pairs: Sequence[RatedTurn]) -> tuple[float | None, float | None]:
    if not pairs:
        return None, None
    first, second = np.hstack([pair.traces[:, : pair.frame_count] for pair in pairs])
    return float(np.mean([np.ptp(p.turn_scores) for p in pairs])), concordance(first, second)
