"""What the ratings come to: merged turns, agreement, and each rater's habits."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from processing.agreement import Agreement, agreement, concordance
from processing.merging import MergedTurn, Rater, judge_raters, merge
from processing.panel import Panel, RatedTurn
from study.annotation.entries import Rating, rating_from
from study.annotation.project import Project
from study.annotation.records import Job, Scale, Track, Turn
from study.annotation.trace import TAIL_S, frame_count
from study.progress import Progress, part_of, unwatched, watched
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
    done: int  # ratings, hidden repeats included
    assigned: int
    # An outline has nothing below this line, and none of its turns' ratings.
    raters: list[RaterResult] = field(default_factory=list)
    of_turns: Agreement | None = None
    of_frames: Agreement | None = None
    left_out: int = 0  # turns that an export may not hold

    def notes(self) -> list[str]:
        """What a reader of these figures must know."""
        rater_counts = Counter(len(t.rated.raters) for t in self.turns if t.rated)
        why = "for lack of consent, or as excluded"
        notes = [f"Left out {why}: {counted(self.left_out, 'turn')}."] * bool(self.left_out)
        if not rater_counts:
            return [*notes, "Nothing has been rated yet."]
        habits = {rater.name: rater.habits for rater in self.raters if rater.habits}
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


def outline_of(project: Project) -> Results:
    """What can be shown at once, while the ratings are being merged."""
    done, assigned = project.job_counts()
    return Results(project.plan().brief.scale, _turn_results(project), done, assigned)


def results_of(
    project: Project, typical_lag_s: float | None = None, progress: Progress = unwatched
) -> Results:
    """Over the turns in use. Of a turn that someone rated twice, the first rating counts."""
    results, jobs, entries = outline_of(project), project.jobs(), project.log.standing_by_job()
    names, lags_s = {}, {}
    for annotator in project.annotators():
        names[annotator.id] = annotator.name
        practice = rating_from(entries.get(annotator.practice_job, ())).trace
        if (lag_s := practice_lag_s(practice)) is not None:
            lags_s[annotator.name] = lag_s
    turns = {result.turn.id: result for result in results.turns}
    for job in watched(jobs, part_of(progress, 0.1, 0.5)):
        if (result := turns.get(job.turn)) and job.done:
            rating = rating_from(entries.get(job.id, ()))
            (result.repeats if job.repeat else result.ratings)[names[job.annotator]] = rating
        elif result:
            result.awaited += not job.repeat
    for result in watched(results.turns, part_of(progress, 0.5, 0.7)):
        result.rated = _rated(result.turn, result.ratings)
    habits: dict[str, Rater] = {}
    if rated := [result for result in results.turns if result.rated]:
        panel = Panel([result.rated for result in rated if result.rated])
        lag_s = project.plan().typical_lag_s if typical_lag_s is None else typical_lag_s
        habits = judge_raters(panel, lag_s, lags_s)
        for result, merged in zip(rated, merge(panel, habits), strict=True):
            result.merged = merged
        heard = panel.heard
        of_frames = agreement(
            panel.cell_frames[heard], panel.cell_raters[heard], panel.values[heard]
        )
        of_turns = agreement(panel.row_turns, panel.row_raters, panel.row_scores)
        results = replace(results, of_turns=of_turns, of_frames=of_frames)
    for result in results.turns:
        result.doubt = _doubt(result, results.scale)
    return replace(results, raters=_rater_results(results.turns, jobs, names, habits, lags_s))


def _turn_results(project: Project) -> list[TurnResult]:
    turns, tracks = project.turns(), {track.id: track for track in project.tracks()}
    return [
        TurnResult(turn, tracks[track], number)
        for track, own in itertools.groupby(turns, lambda turn: turn.track)
        for number, turn in enumerate(own, start=1)
        if turn.in_use
    ]


def _rated(turn: Turn, ratings: dict[str, Rating]) -> RatedTurn | None:
    names = sorted(name for name, rating in ratings.items() if not rating.flag)
    count, with_tail = frame_count(turn.length_s), frame_count(turn.length_s + TAIL_S)
    traces = np.array([ratings[name].trace.frames(with_tail) for name in names]).reshape(
        -1, with_tail
    )
    scores = np.array([ratings[name].score for name in names], float)
    rated = RatedTurn(count, names, traces, scores)
    if usable := [
        name for name, missing in zip(names, rated.missing, strict=True) if missing < count
    ]:
        return rated if usable == names else _rated(turn, {name: ratings[name] for name in usable})
    return None


def _doubt(result: TurnResult, scale: Scale) -> str:
    ratings = [*result.ratings.values(), *result.repeats.values()]
    rated = result.rated
    merged = result.merged
    if flags := sorted({rating.flag for rating in ratings} - {""}):
        return f"Flagged: {', '.join(flags).lower()}"
    if result.awaited or not (rated and merged):
        return ""
    if len(rated.raters) == 1:
        return "One rater only"
    if merged.spread > _WIDE_SPREAD * scale.width:
        return "Raters disagree"
    return "Frames are missing" if max(rated.missing) > _MUCH_MISSING * rated.frame_count else ""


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
            for name, count in zip(rated.raters, rated.missing, strict=True):
                missing[name] += count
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
    distances = np.ptp(Panel(pairs).row_scores.reshape(-1, 2), axis=1)
    return float(distances.mean()), concordance(first, second)
