"""Spreading the turns over the annotators."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from study.annotation.entries import undoing
from study.annotation.project import Project
from study.annotation.records import LONGEST_TURN_S, Annotator, Job, Turn, new_job
from study.errors import StresslabError
from workflows.wording import counted

_REPEAT_SHARE = 0.05
_LEAST_FOR_REPEATS = 6  # in a shorter list, a repeat would be recognised


@dataclass(frozen=True)
class Workload:
    annotator: Annotator
    jobs: int
    done: int
    packed: int  # out in a pack, and not yet back
    speech_s: float


@dataclass(frozen=True)
class Standing:
    workloads: list[Workload]
    turns: int  # that can be rated
    unassigned: int  # ratings that are wanted, and that nobody has been given
    withheld: int
    too_long: int
    refused: int  # their speakers have not agreed that annotators listen


def add_annotator(project: Project, name: str) -> None:
    if not (name := " ".join(name.split())[:60]):
        raise StresslabError("Type the annotator’s name or code first.")
    known = next((a for a in project.annotators() if a.name.casefold() == name.casefold()), None)
    if known and known.active:
        raise StresslabError(f"{known.name} is an annotator already.")
    project.save(annotators=[replace(known, active=True) if known else Annotator(name)])


def remove_annotator(project: Project, annotator: Annotator) -> str:
    """Ratings made in Stresslab always stay, and so will any that come back late."""
    jobs = project.jobs(annotator.id)
    if annotator.active:
        unfinished = [job for job in jobs if not job.done]
        project.save(annotators=[replace(annotator, active=False)], retired_jobs=unfinished)
        return f"{annotator.name}’s ratings stay. Assign to share out the rest."
    standing = project.log.standing_by_job([job.id for job in jobs])
    imported = [e for own in standing.values() for e in own if e.kind == "imported"]
    emptied = {entry.job for entry in imported}
    project.save(retired_jobs=[j for j in jobs if j.id in emptied], entries=undoing(imported))
    return f"Took out {counted(len(imported), 'imported rating')} by {annotator.name}."


def ask_for_another_rating(project: Project, turn_ids: set[str]) -> str:
    """From someone who has not rated the turn, at the end of their list."""
    jobs, chance = project.jobs(), random.Random()
    given = Counter(job.turn for job in jobs if not job.repeat)
    wanted = project.plan().ratings_per_turn
    active = [a.id for a in project.annotators() if a.active]
    turns = [
        turn._replace(extra_ratings=given[turn.id] + 1 - wanted)
        for turn in _ratable(project, project.turns())
        if turn.id in turn_ids
    ]
    dealt, lacking = _deal(turns, wanted, active, jobs, chance)
    last = 1 + max((job.position for job in jobs), default=0)
    new = [
        new_job(annotator, t, last + i)
        for annotator, own in dealt.items()
        for i, t in enumerate(own)
    ]
    asked = {job.turn for job in new}
    turns = [t._replace(extra_ratings=max(0, t.extra_ratings)) for t in turns if t.id in asked]
    project.save(turns=turns, jobs=new)
    return f"Assigned {counted(len(new), 'more rating')}." + _about_lacking(lacking)


def standing(project: Project) -> Standing:
    all_turns, jobs, wanted = project.turns(), project.jobs(), project.plan().ratings_per_turn
    lengths_s = {turn.id: turn.length_s for turn in all_turns}
    given = Counter(job.turn for job in jobs if not job.repeat)
    own = _by_annotator(jobs)
    workloads = [
        Workload(
            annotator,
            len(own[annotator.id]),
            sum(job.done for job in own[annotator.id]),
            sum(job.packed and not job.done for job in own[annotator.id]),
            sum(lengths_s[job.turn] for job in own[annotator.id]),
        )
        for annotator in project.annotators()
        if annotator.active or own[annotator.id]
    ]
    turns = _ratable(project, all_turns)
    return Standing(
        workloads,
        len(turns),
        sum(max(0, wanted + turn.extra_ratings - given[turn.id]) for turn in turns),
        sum(turn.withheld and not turn.dropped for turn in all_turns),
        sum(turn.in_use and turn.length_s > LONGEST_TURN_S for turn in all_turns),
        len(all_turns) - len(project.consented(all_turns, "listening")),
    )


def assign(project: Project, seed: int | None = None) -> str:
    """Deals out afresh all that nobody has begun or has in a pack."""
    chance, wanted = random.Random(seed), project.plan().ratings_per_turn
    annotators = [annotator.id for annotator in project.annotators() if annotator.active]
    if not annotators:
        raise StresslabError("Add at least one annotator first.")
    if not (turns := _ratable(project, project.turns())):
        raise StresslabError("No turn is ready to rate; add recordings, or review the held turns.")
    jobs = project.jobs()
    settled = [job for job in jobs if job.settled]
    dealt, lacking = _deal(turns, wanted, annotators, settled, chance)
    kept, ratable, new = _by_annotator(settled), {turn.id for turn in turns}, []
    for annotator in annotators:
        chance.shuffle(dealt[annotator])
        first = 1 + max((job.position for job in kept[annotator]), default=-1)
        order = _with_repeats(dealt[annotator], kept[annotator], ratable, chance)
        new += [
            new_job(annotator, t, first + i, repeat=again) for i, (t, again) in enumerate(order)
        ]
    project.save(retired_jobs=project.unsettled_jobs(), jobs=new)
    repeats = sum(job.repeat for job in new)
    said = (
        f"Assigned {counted(len(new) - repeats, 'rating')} and {counted(repeats, 'hidden repeat')}."
    )
    return said + _about_lacking(lacking)


def _about_lacking(count: int) -> str:
    more = f" Nobody is left to give {counted(count, 'further rating')}; add annotators."
    return more if count else ""


def _ratable(project: Project, turns: Sequence[Turn]) -> list[Turn]:
    audible = {track.id for track in project.tracks() if track.channels}
    turns = project.consented(turns, "listening")
    return [t for t in turns if t.in_use and t.track in audible and t.length_s <= LONGEST_TURN_S]


def _by_annotator(jobs: Sequence[Job]) -> dict[str, list[Job]]:
    own = defaultdict(list)
    for job in jobs:
        own[job.annotator].append(job)
    return own


def _deal(
    turns: Sequence[Turn],
    wanted: int,
    annotators: Sequence[str],
    settled: Sequence[Job],
    chance: random.Random,
) -> tuple[dict[str, list[str]], int]:
    """Longest first, to whoever has least, counting both turns and listening time.

    Chance breaks near ties, so that everyone shares turns with everyone and can be compared.
    """
    usual_s = sum(turn.length_s for turn in turns) / max(1, len(turns))
    efforts = {turn.id: 1 + turn.length_s / usual_s for turn in turns}
    raters, loads = defaultdict(set), defaultdict[str, float](float)
    for job in settled:
        if not job.repeat:
            raters[job.turn].add(job.annotator)
            loads[job.annotator] += efforts.get(job.turn, 2)
    dealt: dict[str, list[str]] = defaultdict(list)
    lacking = 0
    for turn in sorted(turns, key=lambda turn: -turn.length_s):
        needed = max(0, wanted + turn.extra_ratings - len(raters[turn.id]))
        free = [annotator for annotator in annotators if annotator not in raters[turn.id]]
        lacking += max(0, needed - len(free))
        for annotator in sorted(free, key=lambda a: loads[a] + chance.random())[:needed]:
            dealt[annotator].append(turn.id)
            loads[annotator] += efforts[turn.id]
    return dealt, lacking


def _with_repeats(
    turn_ids: Sequence[str], kept: Sequence[Job], ratable: set[str], chance: random.Random
) -> list[tuple[str, bool]]:
    """A turn from the first third of someone's work comes again in the last third."""
    order = [(turn_id, False) for turn_id in turn_ids]
    firsts = [job.turn for job in kept if not job.repeat and job.turn in ratable] + list(turn_ids)
    if len(firsts) < _LEAST_FOR_REPEATS:
        return order
    repeated = {job.turn for job in kept if job.repeat}
    early = [turn_id for turn_id in firsts[: len(firsts) // 3] if turn_id not in repeated]
    count = max(2, math.ceil(_REPEAT_SHARE * len(firsts))) - len(repeated)
    earliest = max(0, len(order) - len(firsts) // 3)
    for turn_id in chance.sample(early, max(0, min(count, len(early)))):
        order.insert(chance.randint(earliest, len(order)), (turn_id, True))
    return order
