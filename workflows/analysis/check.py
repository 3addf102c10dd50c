"""The manipulation check: did each task raise self-reports, heart rate and predicted stress?"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

from processing.effects import Effect, paired_effect
from study.field import OWN_ACCORD
from study.folder import Study
from study.progress import Progress
from workflows.analysis.figures import StepFigures
from workflows.analysis.sample import Sample, Visit, sample_of
from workflows.eligibility import eligible_sessions
from workflows.wording import counted

SELF_REPORT, HEART_RATE, PREDICTED = "Self-report", "Heart rate", "Predicted stress"
SWEAT = "Skin responses"
UNITS = {SELF_REPORT: "points", HEART_RATE: "bpm", SWEAT: "per min", PREDICTED: "points"}

# A figure of one step, which may draw on the rests of its visit.
Measure = Callable[[StepFigures, list[StepFigures]], float | None]


@dataclass(frozen=True)
class Task:
    title: str
    condition: str
    effects: dict[str, Effect]  # by measure; one that nobody has is absent


@dataclass(frozen=True)
class Check:
    tasks: list[Task]
    people: int
    sessions: int
    simulated: bool
    simulated_left_out: int
    about_predictions: list[str]


def check_study(study: Study, progress: Progress) -> Check:
    """It is for the lab's own eyes, so sharing need not be agreed to."""
    return check_of(sample_of(study, eligible_sessions(study, None, rehearsals=True), progress))


def check_of(sample: Sample) -> Check:
    measures: dict[str, Measure] = {
        SELF_REPORT: _self_report,
        HEART_RATE: _heart_rate,
        SWEAT: lambda step, rests: step.responses_change_per_min if rests else None,
        PREDICTED: _predicted,
    }
    changes = {name: by_person(sample.visits, measure) for name, measure in measures.items()}
    tasks = [
        Task(
            step.title,
            step.condition,
            {name: paired_effect(c[step.name]) for name, c in changes.items() if step.name in c},
        )
        for step in distinct_steps(sample.visits)
        if not step.at_rest
    ]
    return Check(
        tasks if any(task.effects for task in tasks) else [],
        len(sample.people),
        len(sample.visits),
        sample.simulated,
        sample.simulated_left_out,
        list(_about_predictions(sample, any(PREDICTED in task.effects for task in tasks))),
    )


def distinct_steps(visits: Iterable[Visit]) -> list[StepFigures]:
    """One of each name, in the order of the visit that has the most.

    One wearer's third voice message has nothing to do with another's, so those are left out.
    """
    found: dict[str, StepFigures] = {}
    for steps in sorted((visit.steps for visit in visits), key=len, reverse=True):
        for step in (step for step in steps if step.kind not in OWN_ACCORD):
            found.setdefault(step.name, step)
    return list(found.values())


def by_person(visits: Iterable[Visit], measure: Measure) -> dict[str, list[float]]:
    """For each step's name, a value for each person: the mean of their visits."""
    found = defaultdict[str, defaultdict[str, list[float]]](lambda: defaultdict(list))
    for visit in visits:
        steps = visit.steps
        rests = [step for step in steps if step.at_rest]
        for step in steps:
            if (value := measure(step, rests)) is not None:
                found[step.name][visit.person.code].append(value)
    return {name: list(map(fmean, people.values())) for name, people in found.items()}


def _self_report(step: StepFigures, rests: list[StepFigures]) -> float | None:
    ratings = (r.ratings.get("stress") for r in sorted(rests, key=lambda r: not r.is_baseline))
    resting = next((rating for rating in ratings if rating is not None), None)
    rating = step.ratings.get("stress")
    return None if rating is None or resting is None else rating - resting


def _heart_rate(step: StepFigures, rests: list[StepFigures]) -> float | None:
    """With no rest at all, a recording's first minute stands in, and that may be the task."""
    return step.heart_rate_change_bpm if rests else None


def _predicted(step: StepFigures, rests: list[StepFigures]) -> float | None:
    resting = [rest.predicted_stress for rest in rests if rest.predicted_stress is not None]
    if step.predicted_stress is None or not resting:
        return None
    return step.predicted_stress - fmean(resting)


def _about_predictions(sample: Sample, any_given: bool) -> Iterator[str]:
    source = "this study’s model" if sample.own_model else "the shipped models"
    why = "; the study’s own may have" * sample.passed_over
    if any_given:
        yield (
            f"Predicted stress is from {source}, which never saw the people who are scored{why}."
            " It is compared with rest outside the baseline, since a baseline is calm by"
            " definition. It draws on the same signals, so it is not separate evidence."
        )
    elif not sample.known_to_models:
        yield (
            "There is no predicted stress: it needs scores in a task, and in rest outside the"
            " baseline."
        )
    if sample.known_to_models:
        yield (
            f"Predicted stress is left out for {counted(sample.known_to_models, 'participant')},"
            " because the models learned from their recordings."
        )
