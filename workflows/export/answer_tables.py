"""The participant's answers and the dial's movements, as tables and as columns for statistics."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from study.answers import Answer, standing
from study.events import EXCLUDED
from study.formats.bids_layout import joined
from study.formats.source import unique
from study.session.corrected import CorrectedSession
from workflows.export.log_tables import TIME, WHICH_STEP, WHO, WHY_MISSING, by_step, which_step
from workflows.export.tables import Column, Row, Table
from workflows.export.visits import Visit

_QUESTION = {"question": Column("The question’s name in the protocol")}
ANSWERS = Table(
    "answers",
    "A row for each question that was asked. Excluded attempts have none, and typed answers have"
    " none unless notes were asked for. In a list, | stands between the items, and || for a |.",
    WHO
    | WHICH_STEP
    | TIME
    | _QUESTION
    | {
        "kind": Column("slider, scale, choice, yes_no, text, valence, arousal, dominance or dial"),
        "value": Column(
            "An option as the protocol writes it, a point, a number from 0 to 100 (of a dial, its"
            " mean), or typed text"
        ),
        "why_missing": WHY_MISSING,
        "about": Column("The steps whose signals it describes"),
        "options": Column("What there was to choose from"),
        "wording": Column("What was shown, in the participant’s language"),
        "latency_s": Column("How long the answer took", "s"),
    },
)
DIAL = Table(
    "dial",
    "A row for each movement of the dial. A value holds until the next, or the step’s end.",
    WHO
    | WHICH_STEP
    | TIME
    | _QUESTION
    | {
        "value": Column("Where the dial stood, from 0 to 100"),
        "media_s": Column("When it moved, from the stimulus’s start and less any pause", "s"),
    },
)


def answer_rows(visit: Visit, _session: CorrectedSession) -> Iterator[Row]:
    for answer in visit.answers:
        lists = {name: joined(getattr(answer, name)) for name in ("about", "options", "wording")}
        yield vars(answer) | lists


def dial_rows(_visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    steps = session.steps()
    for number, event in by_step(session):
        if event.kind == "dial" and number and steps[number - 1].outcome != EXCLUDED:
            yield {**event.details, **which_step(number, steps[number - 1]), "time_s": event.time_s}


class AnswerColumns:
    """One for each question that any of these visits asked."""

    def __init__(self, visits: Iterable[Visit]) -> None:
        asked = {answer.question: answer for visit in visits for answer in visit.answers}
        names = unique((f"answer_{_plain(question)}" for question in asked), "{}_{}")
        self._names = dict(zip(asked, names, strict=True))
        self.columns = {self._names[q]: Column(_meaning(answer)) for q, answer in asked.items()}

    def cells(self, visit: Visit) -> dict[int | str, dict[str, object]]:
        """By the number of the attempt described or, with none, by their own step's name."""
        last = {(a.step, a.question): a for a in visit.answers if a.value is not None}.values()
        placed: list[tuple[int | str, Answer]] = [(a.step, a) for a in last if not a.described]
        placed += [(number, answer) for (number, _), answer in standing(visit.answers).items()]
        cells: dict[int | str, dict[str, object]] = {}
        for row, answer in placed:
            value = answer.value == "Yes" if answer.kind == "yes_no" else answer.value
            cells.setdefault(row, {})[self._names[answer.question]] = value
        return cells


def _plain(question: str) -> str:
    letters = unicodedata.normalize("NFKD", question).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", letters))[:48].rstrip("_") or "question"


def _meaning(answer: Answer) -> str:
    values = {"yes_no": "1 for yes and 0 for no", "text": "as typed"}.get(answer.kind)
    values = values or joined(answer.options) or "from 0 to 100"
    return f"The last answer to {answer.question} that was given about this step or in it: {values}"
