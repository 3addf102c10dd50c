"""The tables of what is worked out from the signals: the one for statistics, scores, features."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from processing.baselines import WINDOW_S
from processing.features import body
from study.events import EXCLUDED
from study.progress import Progress
from study.scores import MODALITIES
from study.session.corrected import CorrectedSession
from workflows.analysis.figures import SessionFigures, figures_of
from workflows.export import glossary
from workflows.export.answer_tables import AnswerColumns
from workflows.export.log_tables import (
    PERSON,
    STEP_FACTS,
    STEP_TIMES,
    WHICH_STEP,
    WHO,
    person_row,
)
from workflows.export.tables import Column, Row, Table
from workflows.export.visits import Job, Visit
from workflows.features import SETS

_SCALES = "stress", "pain", "exertion"
_MODEL = {"model": Column("What the models that gave the predicted stress learned from")}


def _change(what: str, unit: str) -> Column:
    return Column(f"{what}, less that of the resting baseline", unit)


STATISTICS = Table(
    "statistics",
    "A row for each participant, visit and step: its last completed attempt or, with none, its"
    " last. Excluded attempts and stretches, and pauses, do not count.",
    WHO
    | PERSON
    | WHICH_STEP
    | {name: STEP_FACTS[name] for name in ("title", "condition", "outcome", "label")}
    | {
        "is_baseline": Column("1 for the rest that the changes are measured from, else 0"),
        "start_s": STEP_TIMES["start_s"],
        "duration_s": Column("How long the step lasted, pauses included", "s"),
    }
    | {f"self_{s}": Column(f"Self-reported {s}, from 0 to 100") for s in _SCALES}
    | {
        "heart_rate_bpm": Column("Mean heart rate", "beats/min"),
        "rmssd_ms": Column("Root mean square of successive differences of normal beats", "ms"),
        "breaths_per_min": Column("Mean breathing rate", "breaths/min"),
        "conductance_us": Column("Mean tonic level of skin conductance", "µS"),
        "responses_per_min": Column("Responses of skin conductance", "1/min"),
        "temperature_c": Column("Mean skin temperature", "°C"),
        "heart_rate_change_bpm": _change("Heart rate", "beats/min"),
        "rmssd_change_ms": _change("RMSSD", "ms"),
        "breaths_change_per_min": _change("Breathing rate", "breaths/min"),
        "conductance_change_us": _change("The tonic level", "µS"),
        "responses_change_per_min": _change("The rate of responses", "1/min"),
        "temperature_change_c": _change("Skin temperature", "°C"),
        "beats_corrected_share": Column("Share of beats set aside or fixed by hand, from 0 to 1"),
        "predicted_stress": Column(
            "Mean score, from 0 to 100, by the model that the session ran with"
        ),
    },
)
SCORES = Table(
    "scores",
    "A row for each score of predicted stress.",
    WHO
    | {
        "time_s": Column("The end of the minute or utterance that it describes", "s"),
        "stress": Column("Predicted stress, from 0 to 100, against the person’s own baseline"),
        "low": Column("The low end of its interval"),
        "high": Column("The high end of its interval"),
        "reason": Column("Why there is no score"),
    }
    | {m: Column(f"The score from the {m} alone, from 0 to 100") for m in MODALITIES},
)
MODELS = Table("models", "A row for each visit that has a score.", WHO | _MODEL)
FEATURES = Table(
    "features",
    "A row every 30 s, for the minute that ends there.",
    WHO
    | {"time_s": Column("The end of that minute, from the session’s start", "s")}
    | {name: glossary.body_feature(name) for name in body.GROUP_OF},
)


def figure_tables(job: Job) -> list[Table]:
    answers = AnswerColumns(job.visits).columns
    return [replace(STATISTICS, columns=STATISTICS.columns | answers), SCORES, MODELS]


def figure_rows(job: Job, progress: Progress) -> Iterator[dict[str, list[Row]]]:
    """For each visit, by table."""
    paths: list[Path] = [visit.path for visit in job.visits]
    answers = AnswerColumns(job.visits)
    for visit, figures in zip(job.visits, figures_of(paths, progress), strict=True):
        scores = [{**visit.who, **vars(score), **score.modalities} for score in figures.scores]
        scored = any(score.stress is not None for score in figures.scores)
        yield {
            STATISTICS.name: list(_statistics_rows(visit, figures, answers)),
            SCORES.name: list(scores),
            MODELS.name: [visit.who | {"model": figures.model}] if scored else [],
        }


def body_feature_rows(visit: Visit, session: CorrectedSession, progress: Progress) -> list[Row]:
    usable = body.names_for(session.streams()) and session.end_s() >= WINDOW_S - 0.01
    return list(feature_rows(visit, session, "body", progress)) if usable else []


def feature_rows(
    visit: Visit, session: CorrectedSession, set_name: str, progress: Progress
) -> Iterator[Row]:
    chosen = SETS[set_name]
    names = [*chosen.facts, *map(glossary.plain, chosen.names())]
    for end_s, values, facts in chosen.rows(session):
        progress(min(1, end_s / session.end_s()))
        cells = *facts, *(float(f"{value:.7g}") for value in values.tolist())
        yield {**visit.who, "time_s": round(end_s, 3), **dict(zip(names, cells, strict=True))}


def _statistics_rows(
    visit: Visit, figures: SessionFigures, answers: AnswerColumns
) -> Iterator[Row]:
    # Steps of one name in an imported table are separate stretches, and not attempts at one.
    keyed = [
        ((step.name, 0 if visit.guided else number), (step.outcome == "completed", number))
        for number, step in enumerate(figures.steps, start=1)
        if step.outcome != EXCLUDED
    ]
    counting = {key: number for key, (_, number) in sorted(keyed)}
    answered = answers.cells(visit)
    for number in sorted(counting.values()):
        step = figures.steps[number - 1]
        yield {
            **person_row(visit),
            **visit.who,
            **dict(step),
            **{f"self_{scale}": value for scale, value in step.ratings.items()},
            **answered.get(step.name, {}),
            **answered.get(number, {}),
            "step_number": number,
            "step": step.name,
            "duration_s": round(step.end_s - step.start_s, 3),
        }
