"""A study's report. Those who are left out of it are counted, and never named."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean, stdev

from study.folder import Study
from study.participant import Participant
from study.progress import Progress, part_of, watched
from study.session.corrected import CorrectedSession
from workflows.analysis import wording
from workflows.analysis.check import UNITS, Check, Measure, by_person, check_of, distinct_steps
from workflows.analysis.records import SessionFigures
from workflows.analysis.sample import Sample, Visit, sample_of
from workflows.analysis.wording import number, percent
from workflows.eligibility import replayed_in
from workflows.enrolment import Enrolment, enrolment
from workflows.pages import Block, Heading, Plot, Styled, Table, without_empty_columns
from workflows.reporting import plots
from workflows.reporting.conduct import Conduct, conduct_of, without_address
from workflows.reporting.methods import methods
from workflows.sharing import OLDEST_AGE, Included, shareable
from workflows.wording import counted, listed

_TASKS_IN_A_PLOT = 18  # as many as fit on a sheet of paper
_DESCRIBED: dict[str, Measure] = {
    "Rated stress": lambda step, _: step.ratings.get("stress"),
    "Rated pain": lambda step, _: step.ratings.get("pain"),
    "Rated exertion": lambda step, _: step.ratings.get("exertion"),
    "Predicted stress": lambda step, _: step.predicted_stress,
    "Heart rate, bpm": lambda step, _: step.heart_rate_bpm,
    "RMSSD, ms": lambda step, _: step.rmssd_ms,
    "Breaths a minute": lambda step, _: step.breaths_per_min,
    "Skin conductance, µS": lambda step, _: step.conductance_us,
    "Its responses a minute": lambda step, _: step.responses_per_min,
}
_PLOT = (
    "A grey dot is a person. A circle is the mean, with its 95% interval; it is filled where that"
    " leaves out zero."
)
_STATISTICS = (
    "Each task was compared with rest within participants, using the last attempt that was not"
    " excluded and averaging over visits. We report mean changes with 95% confidence intervals, and"
    " Hedges’ g for paired data with intervals from the noncentral t distribution, uncorrected for"
    " multiple comparisons."
)


def study_page(
    study: Study, included: Included, progress: Progress
) -> tuple[list[Block], list[str], list[str]]:
    """The page, the people on it, and notes for the lab."""
    eligible = shareable(study, included)
    sample = sample_of(study, eligible, part_of(progress, 0, 0.9))
    check, conducts = check_of(sample), []
    for visit in watched(sample.visits, part_of(progress, 0.9, 1)):
        with CorrectedSession(visit.path) as session:
            conducts.append(conduct_of(session))
    scored = any(s.predicted_stress is not None for visit in sample.visits for s in visit.steps)
    scored |= any(visit.figures.is_scored for visit in sample.visits)
    counts, people = enrolment(study), len(sample.people)
    headings = ["Enrolled", "Excluded", "Withdrawn", "In this report", "Their sessions"]
    numbers = counts.enrolled, counts.excluded, counts.withdrawn, people, len(sample.visits)
    blocks: list[Block] = [
        Heading(study.name, 1),
        *_about(conducts, included),
        *[Styled(wording.SIMULATED, "banner")] * sample.simulated,
        Heading("Participants"),
        Table([headings, list(map(str, numbers))]),
        *_sample(sample, included),
        *_check(check),
        *_descriptives(sample.visits),
        *_watches(sample, conducts),
        *_quality(sample.visits, conducts, included),
        *methods(
            _opening(sample, counts, included),
            conducts,
            sample.models if scored else None,
            _STATISTICS * bool(check.tasks),
            simulated=sample.simulated,
        ),
    ]
    on_the_page = {person.code for person in sample.people} & set(study.codes())
    on_the_page |= {source.code for visit in sample.visits for source in replayed_in(visit.path)}
    return blocks, sorted(on_the_page), eligible.notes


def _opening(sample: Sample, counts: Enrolment, included: Included) -> str:
    described = "; ".join(_description(sample.people))
    analysed = (
        f"We analysed {counted(len(sample.visits), 'session')} from"
        f" {counted(len(sample.people), 'participant')}{f' ({described})' * bool(described)}."
    )
    if sample.simulated:
        return analysed
    others = counts.enrolled - counts.withdrawn - counts.excluded - len(sample.people)
    lacking = "no finished session" + " or no consent to sharing" * (not included.in_house)
    return (
        f"We enrolled {counted(counts.enrolled, 'participant')}, of whom"
        f" {counts.withdrawn or 'none'} withdrew, and excluded {counts.excluded or 'none'}"
        f"{f'; a further {others} had {lacking}' * (others > 0)}. {analysed}"
    )


def _about(conducts: Sequence[Conduct], included: Included) -> Iterator[Block]:
    days = sorted(c.started_at.date() for c in conducts if c.started_at and included.dates)
    parts = ["Study report", f"Recorded from {days[0]} to {days[-1]}" if days else ""]
    parts += ["For use inside the lab only" * included.in_house]
    yield Styled("  ·  ".join(filter(None, parts)), "small")


def _sample(sample: Sample, included: Included) -> Iterator[Block]:
    if described := _description(sample.people):
        yield f"In this report: {'; '.join(described)}."
    left_out = ["the excluded", "the withdrawn", "unfinished sessions"]
    left_out[2:2] = ["those who refused sharing"] * (not included.in_house)
    if sample.simulated_left_out:
        left_out.append(counted(sample.simulated_left_out, "simulated or replayed session"))
    yield Styled(f"This report leaves out {listed(left_out)}.", "small")


def _description(people: Sequence[Participant]) -> list[str]:
    parts = []
    if ages := [min(person.age, OLDEST_AGE) for person in people if person.age is not None]:
        spread = f", SD {stdev(ages):.1f}, range {min(ages)}–{max(ages)}" if ages[1:] else ""
        known = f", known for {len(ages)}" * (len(ages) < len(people))
        parts.append(f"mean age {fmean(ages):.1f} years{spread}{known}")
    for trait in ("sex", "handedness", "group"):
        values = Counter(getattr(person, trait) or "not noted" for person in people)
        if set(values) != {"not noted"}:
            parts.append(f"{trait}: {listed([f'{n} {v}' for v, n in values.most_common()])}")
    return parts


def _check(check: Check) -> Iterator[Block]:
    yield Heading("Manipulation check")
    if not check.tasks:
        yield f"There is nothing to check. {wording.NOTHING_TO_CHECK}"
        return
    tasks = [task for task in check.tasks if task.effects]
    measures = [measure for measure in UNITS if any(measure in task.effects for task in tasks)]
    for first in range(0, len(tasks), _TASKS_IN_A_PLOT):
        some = tasks[first : first + _TASKS_IN_A_PLOT]
        yield Plot(
            "Each task’s change from rest",
            partial(plots.changes, some, measures, simulated=check.simulated),
        )
    yield Styled(_PLOT, "small")
    rows = [
        [
            task.title * (not place),
            f"{measure}, {UNITS[measure]}",
            str(len(effect.changes)),
            wording.with_interval(effect.mean, effect.interval, 1),
            wording.with_interval(effect.hedges_g, effect.g_interval, 2),
            wording.verdict(effect),
        ]
        for task in tasks
        for place, (measure, effect) in enumerate(task.effects.items())
    ]
    headings = ["Task", "Measure", "n", "Mean change (95% CI)", "g (95% CI)", "Verdict"]
    yield without_empty_columns([headings, *rows])
    for note in [wording.HOW_TO_READ, *check.about_predictions]:
        yield Styled(note, "small")


def _descriptives(visits: Sequence[Visit]) -> Iterator[Block]:
    if not (steps := distinct_steps(visits)):
        return
    present = by_person(visits, lambda *_: 1)
    columns = [by_person(visits, measure) for measure in _DESCRIBED.values()]
    rows = [
        [step.title, str(n := len(present[step.name]))]
        + [_mean_and_sd(column.get(step.name, []), n) for column in columns]
        for step in steps
    ]
    yield Heading("Each step")
    yield without_empty_columns([["Step", "n", *_DESCRIBED], *rows])
    yield Styled("Mean (SD) over people; in square brackets, how many, if not all.", "small")


def _watches(sample: Sample, conducts: Sequence[Conduct]) -> Iterator[Block]:
    teams: dict[str, dict[str, SessionFigures]] = {}
    for visit, conduct in zip(sample.visits, conducts, strict=True):
        if conduct.team and (visit.figures.is_scored or visit.figures.self_reports):
            name = f"{visit.person.code}, visit {conduct.visit}"
            teams.setdefault(conduct.team, {})[name] = visit.figures
    if teams:
        yield Heading("In the field")
        for wearers in teams.values():
            draw = partial(plots.team, wearers, simulated=sample.simulated)
            yield Plot("Each wearer’s predicted stress", draw)
        yield Styled("Predicted stress with its 80% interval. A diamond is a self-report.", "small")


def _mean_and_sd(values: Sequence[float], everyone: int) -> str:
    if not values:
        return ""
    parts = [number(fmean(values)), f"({number(stdev(values))})" if values[1:] else ""]
    parts.append(f"[{len(values)}]" * (len(values) < everyone))
    return "\N{NO-BREAK SPACE}".join(filter(None, parts))


def _quality(
    visits: Sequence[Visit], conducts: Sequence[Conduct], included: Included
) -> Iterator[Block]:
    rows = []
    for visit, conduct in zip(visits, conducts, strict=True):
        coverage, started_at = visit.figures.coverage, conduct.started_at
        least = min(coverage, key=coverage.__getitem__, default="")
        shares = [s.beats_corrected_share for s in visit.steps]
        known = [share for share in shares if share is not None]
        rows.append(
            [
                visit.person.code,
                str(conduct.visit),
                f"{started_at:%Y-%m-%d}" if started_at and included.dates else "",
                conduct.outcome.capitalize() * conduct.guided,
                percent(coverage.get(least))
                + f" ({without_address(least)})" * (coverage.get(least, 1) < 0.995),
                percent(visit.figures.quality),
                f"{fmean(known):.1%}" if known else "",
                str(conduct.deviations or "0" * conduct.guided),
                str(conduct.corrections.total()),
            ]
        )
    headings = ["Participant", "Visit", "Date", "Ending", "Least coverage", "Usable heart signal"]
    headings += ["Beats corrected, mean of steps", "Deviations", "Corrections"]
    yield Heading("Data quality")
    yield without_empty_columns([headings, *rows])
