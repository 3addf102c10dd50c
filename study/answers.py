"""What a participant answered, and which attempts at which steps each answer describes."""

from collections.abc import Iterable
from dataclasses import dataclass

from study.events import EXCLUDED
from study.session.corrected import CorrectedSession


@dataclass(frozen=True)
class Answer:
    step: str  # that asked it
    attempt: int
    step_number: int  # that attempt's place in the session, from 1
    time_s: float
    question: str
    kind: str
    value: str | float | None
    why_missing: str | None  # declined, skipped, cut_off, or of a dial untouched
    options: tuple[str | int, ...]
    wording: tuple[str, ...]  # as shown, with the question first
    latency_s: float | None
    about: tuple[str, ...]
    described: tuple[int, ...]  # the numbers of the attempts at those steps that it followed

    @property
    def is_typed(self) -> bool:
        return self.kind == "text"

    @property
    def shown(self) -> str:
        return (
            (self.why_missing or "missing").replace("_", " ")
            if self.value is None
            else str(self.value)
        )


def answers_of(session: CorrectedSession) -> list[Answer]:
    """In the order given. An excluded attempt gives none, and none describes one."""
    steps, number, answers = session.steps(), 0, []
    latest: dict[str, int] = {}
    for event in session.events():
        details = event.details
        if event.kind == "step_start":
            latest[details["name"]] = number = number + 1
        elif event.kind == "answer" and number and steps[number - 1].outcome != EXCLUDED:
            followed = (latest[name] for name in details["about"] if name in latest)
            answers.append(
                Answer(
                    steps[number - 1].name,
                    steps[number - 1].attempt,
                    number,
                    event.time_s,
                    details["question"],
                    details["kind"],
                    details["value"],
                    details.get("why_missing"),
                    tuple(details["options"]),
                    tuple(details["wording"]),
                    details.get("latency_s"),
                    tuple(details["about"]),
                    tuple(n for n in followed if steps[n - 1].outcome != EXCLUDED),
                )
            )
    return answers


def standing(answers: Iterable[Answer]) -> dict[tuple[int, str], Answer]:
    """By the number of the attempt described, and the question: the last that was not skipped."""
    return {
        (number, answer.question): answer
        for answer in answers
        if answer.value is not None
        for number in answer.described
    }
