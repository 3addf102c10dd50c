"""One session's report."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from study.answers import answers_of
from study.errors import StresslabError
from study.participant import Participant
from study.progress import Progress
from study.session.corrected import CorrectedSession
from study.session.corrections import (
    BeatFix,
    Correction,
    ExcludedStretch,
    RatingFix,
    StepTimes,
)
from workflows.analysis.figures import SessionFigures, StepFigures
from workflows.analysis.sample import fingerprints_of, is_of_a_person, learned_from_any
from workflows.analysis.session_figures import session_figures
from workflows.analysis.wording import SIMULATED, number, percent
from workflows.describe import outcome
from workflows.deviations import ENOUGH_COVERAGE, deviations
from workflows.eligibility import replayed_in, why_left_out
from workflows.pages import Block, Heading, Plot, Styled, without_empty_columns
from workflows.reporting import plots
from workflows.reporting.conduct import conduct_of, without_address
from workflows.reporting.methods import methods
from workflows.score import model_for
from workflows.sharing import Included
from workflows.wording import minutes

_NUMBERS = "The numbers on top are the steps below. "
_PREDICTIONS = "A prediction is for the minute that ends there, and its band is an 80% interval. "
_BREAKS = "A break in a line means that nothing could be measured."
_STEPS = (
    "In brackets: the change from the resting baseline. Pauses and excluded stretches do not count."
)
_CORRECTED = " Beats corrected: intervals left out as not normal, and beats fixed by hand."


def session_page(
    path: Path, included: Included, progress: Progress
) -> tuple[list[Block], list[str], list[str]]:
    """The page, the people on it, and notes for the lab."""
    with CorrectedSession(path) as session:
        person, header = session.person, session.header
        replayed = replayed_in(path)
        for shown in filter(None, [person, *replayed]):
            _refuse_if_left_out(shown, included)
        figures = session_figures(path, None, progress, jobs=None)
        simulated, models = not is_of_a_person(session), model_for(session)
        scored = figures.is_scored
        known = header.fingerprint in fingerprints_of(models)
        known |= learned_from_any(models, [header.participant])
        seen = "The model learned from this person, so its predictions here flatter it."
        blocks: list[Block] = [
            Heading(f"{header.participant}, visit {header.visit}", 1),
            *_about(session, included),
            *[Styled(SIMULATED, "banner")] * simulated,
            *[Styled(seen, "banner")] * (known and scored),
            *_timeline(figures, session.end_s(), simulated=simulated),
            *_steps(figures.steps),
            *_answers(session, figures.steps, included),
            *_coverage(figures),
            *_deviations(session, included),
            *_corrections(session, included),
            *(_notes(session) if included.notes else ()),
            *methods("", [conduct_of(session)], models if scored else None, simulated=simulated),
        ]
        notes = session.warnings()
        if not (header.rehearsal or (person and person.consent)):
            notes.append(f"No consent is noted here for {header.participant}; check theirs.")
        own = [] if header.rehearsal else [header.participant]
        return blocks, own + [source.code for source in replayed], notes


def _refuse_if_left_out(person: Participant, included: Included) -> None:
    if why := why_left_out(person, None if included.in_house else "sharing"):
        advice = "ask for an in-house report" if "consent" in why else "choose another session"
        raise StresslabError(f"{person.code} is left out of reports ({why}); {advice}.")


def _about(session: CorrectedSession, included: Included) -> Iterator[Block]:
    header, started_at = session.header, session.started_at
    parts = [
        f"Started {started_at:%Y-%m-%d %H:%M}" if started_at and included.dates else "",
        f"Imported from {header.imported_as}" if header.imported_as else "",
        f"Protocol: {header.protocol_name}" if header.protocol_name else "",
        f"Length: {minutes(session.end_s())}",
        f"Ending: {outcome(session)}" * (not header.imported_as),
        "For use inside the lab only" * included.in_house,
    ]
    yield Styled("  ·  ".join(filter(None, parts)), "small")


def _timeline(figures: SessionFigures, end_s: float, *, simulated: bool) -> Iterator[Block]:
    yield Heading("Timeline")
    scored = figures.is_scored
    if figures.heart_rates or scored or figures.self_reports:
        png = partial(plots.timeline, figures, end_s, simulated=simulated)
        yield Plot("Stress and heart rate over the steps", png)
        yield Styled(_NUMBERS * bool(figures.steps) + _PREDICTIONS * scored + _BREAKS, "small")
    else:
        yield "This session has no usable heart signal, no predictions and no self-reports."


def _steps(steps: Sequence[StepFigures]) -> Iterator[Block]:
    if not steps:
        return
    scales = list(dict.fromkeys(scale for step in steps for scale in step.ratings))
    headings = ["", "Step", "Start", "Length", *(f"Rated {scale}" for scale in scales)]
    headings += ["Predicted stress", "Heart rate, bpm", "RMSSD, ms", "Breaths a minute"]
    headings += ["Skin conductance, µS", "Its responses a minute", "Skin, °C"]
    rows = [
        [
            str(place),
            _title(step),
            minutes(step.start_s),
            minutes(round(step.length_s)),
            *(number(step.ratings.get(s), 0) or "skipped" * (s in step.ratings) for s in scales),
            number(step.predicted_stress, 0),
            _with_change(step.heart_rate_bpm, step.heart_rate_change_bpm),
            _with_change(step.rmssd_ms, step.rmssd_change_ms),
            _with_change(step.breaths_per_min, step.breaths_change_per_min),
            _with_change(step.conductance_us, step.conductance_change_us, 2),
            _with_change(step.responses_per_min, step.responses_change_per_min),
            _with_change(step.temperature_c, step.temperature_change_c),
            "" if step.beats_corrected_share is None else f"{step.beats_corrected_share:.1%}",
        ]
        for place, step in enumerate(steps, start=1)
    ]
    yield Heading("Steps")
    yield without_empty_columns([[*headings, "Beats corrected"], *rows])
    yield Styled(_STEPS + _CORRECTED * any(row[-1] for row in rows), "small")


def _title(step: StepFigures) -> str:
    remarks = [f"attempt {step.attempt}"] * (step.attempt > 1)
    remarks += [step.outcome.replace("_", " ")] * (step.outcome != "completed")
    return step.title + f" ({', '.join(remarks)})" * bool(remarks)


def _with_change(value: float | None, change: float | None, decimals: int = 1) -> str:
    bracketed = f"\N{NO-BREAK SPACE}({number(change, decimals, '+')})"
    return number(value, decimals) + bracketed * (change is not None)


def _answers(
    session: CorrectedSession, steps: Sequence[StepFigures], included: Included
) -> Iterator[Block]:
    answers, rows = [a for a in answers_of(session) if included.notes or not a.is_typed], []
    for (place, described), own in groupby(answers, lambda a: (a.step_number, a.described)):
        about = ", ".join(f"{n}. {steps[n - 1].title}" for n in described)
        given = "; ".join(f"{answer.question}: {answer.shown}" for answer in own)
        rows.append([f"{place}. {_title(steps[place - 1])}", about, given])
    if rows:
        yield Heading("Answers")
        yield without_empty_columns([["Step", "About", "Answers"], *rows])


def _coverage(figures: SessionFigures) -> Iterator[Block]:
    if not figures.coverage:
        return
    yield Heading("Coverage")
    usable = f" The heart signal was usable {percent(figures.quality)} of the time."
    yield (
        f"How much of each signal arrived, with every step that has under {ENOUGH_COVERAGE:.0%}."
        + usable * (figures.quality is not None)
    )
    names = list(figures.coverage)
    rows = [("Whole session", figures.coverage)] + [
        (f"{place}. {_title(step)}", step.coverage)
        for place, step in enumerate(figures.steps, start=1)
        if min(step.coverage.values(), default=1) < ENOUGH_COVERAGE
    ]
    cells = ([title, *(percent(shares.get(name)) for name in names)] for title, shares in rows)
    yield without_empty_columns([["", *map(without_address, names)], *cells])


def _deviations(session: CorrectedSession, included: Included) -> Iterator[Block]:
    if not session.guided and not deviations(session, []):
        return
    yield Heading("Deviations")
    titles = {step.name: step.title for step in session.steps()}
    rows = [
        [
            minutes(d.time_s),
            titles.get(d.step or "") or d.step or "",
            without_address(d.reason),
            {True: "Yes", False: "No", None: ""}[d.usable],
        ]
        for d in deviations(session)
    ]
    headings = ["Time", "Step", "What happened", "Step still usable"]
    yield without_empty_columns([headings, *rows]) if rows else "None."


def _corrections(session: CorrectedSession, included: Included) -> Iterator[Block]:
    yield Heading("Corrections")
    rows = [
        [_correction(c), f"{c.made_at:%Y-%m-%d}" * included.dates, c.reason * included.notes]
        for c in session.corrections.values()
    ]
    yield without_empty_columns([["What was changed", "On", "Why"], *rows]) if rows else "None."


def _correction(fix: Correction) -> str:
    if isinstance(fix, BeatFix):
        return f"A beat was {fix.kind.removeprefix('beat_')} at {minutes(fix.time_s)}"
    if isinstance(fix, ExcludedStretch):
        what = without_address(fix.stream) or "every signal"
        return f"{minutes(fix.start_s)} to {minutes(fix.end_s)} of {what} was excluded"
    step = f"{fix.step}, attempt {fix.attempt}"
    if isinstance(fix, StepTimes):
        return f"The step {step}, was set to {minutes(fix.start_s)} to {minutes(fix.end_s)}"
    if isinstance(fix, RatingFix):
        return f"The {fix.scale} rating of {step}, was set to {number(fix.value, 0) or 'skipped'}"
    return f"The step {step}, was excluded"


def _notes(session: CorrectedSession) -> Iterator[Block]:
    before = session.header.visit_notes.items()
    rows = [
        [key.replace("_", " ").capitalize(), str(v)] for key, v in before if v not in (None, "")
    ]
    notes = (event for event in session.events() if event.kind == "note")
    rows += [[minutes(e.details.get("about_s", e.time_s)), e.details["text"]] for e in notes]
    yield Heading("Notes")
    yield without_empty_columns([["About", "Note"], *rows]) if rows else "None."
