"""An answer as the label to learn. It loads no learner."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from study.answers import Answer, answers_of
from study.errors import StresslabError
from study.folder import Study
from study.session.corrected import CorrectedSession
from workflows.eligibility import eligible_sessions
from workflows.wording import listed

_MOST_LISTED = 40


@dataclass(frozen=True)
class Target:
    question: str
    chosen: tuple[str, ...] = ()  # the options that count as 1; with none, it is a quantity

    @property
    def title(self) -> str:
        sides = f" ({' or '.join(self.chosen)} against the rest)" * bool(self.chosen)
        return f"answers to {self.question}{sides}"

    def label_of(self, answer: Answer) -> float | None:
        """From 0 to 1. Another protocol may put the question in a way that gives none."""
        if answer.question != self.question or answer.value is None:
            return None
        if self.chosen:
            chosen = {option.casefold() for option in self.chosen}
            offered = chosen.intersection(str(option).casefold() for option in answer.options)
            return float(str(answer.value).casefold() in chosen) if offered else None
        if isinstance(answer.value, str):
            return None
        if answer.options:
            return (answer.value - 1) / (len(answer.options) - 1)
        return answer.value / 100


def target_named(text: str, sessions: Iterable[Path]) -> Target:
    """From QUESTION or QUESTION=OPTION,OPTION."""
    name, _, wanted = (part.strip() for part in text.partition("="))
    asked = _asked_in(sessions)
    alike = [a for a in asked if a.question == name]
    alike = alike or [a for a in asked if a.question.casefold() == name.casefold()]
    if not (usable := list(filter(_is_usable, alike))):
        known = listed(list({a.question: a for a in asked if _is_usable(a)}), _MOST_LISTED)
        fix = f"choose from {known}" if known else "this study has none that can be learned"
        if not alike:
            raise StresslabError(f'No session to learn from has the question "{name}"; {fix}.')
        cause = "is typed text" if alike[0].is_typed else "is about no step, so it has no signals"
        raise StresslabError(f"The answer to {alike[0].question} {cause}; {fix}.")
    question, kind = usable[0].question, usable[0].kind
    options = {str(o).casefold(): str(o) for answer in usable for o in answer.options}
    if not wanted and kind != "choice":
        return Target(question, ("Yes",) * (kind == "yes_no"))
    if not options:
        raise StresslabError(f"The {kind} {question} has no options; give its name alone.")
    parts = [wanted] if wanted.casefold() in options else wanted.split(",")  # one may hold a comma
    keys = [part.strip().casefold() for part in parts]
    if not set(keys) <= set(options):
        raise StresslabError(
            f"Say which options of {question} to tell from the rest, as in"
            f" {question}={next(iter(options.values()))}; it has"
            f" {listed(list(options.values()), _MOST_LISTED)}."
        )
    return Target(question, tuple(option for key, option in options.items() if key in keys))


def labels_on_offer(study: Study) -> list[str]:
    """As `target_named` takes them, with each option of a choice by itself."""
    labels: list[str] = []
    sessions = eligible_sessions(study, "training", rehearsals=True).people
    for answer in filter(_is_usable, _asked_in(sessions)):
        sides = [f"={option}" for option in answer.options if answer.kind == "choice"]
        labels += [answer.question + side for side in sides or [""]]
    return list(dict.fromkeys(labels))


def _is_usable(answer: Answer) -> bool:
    return bool(answer.about) and not answer.is_typed


def _asked_in(sessions: Iterable[Path]) -> list[Answer]:
    """One answer for each way in which a question was put."""
    asked: dict[object, Answer] = {}
    for path in sessions:
        with suppress(StresslabError), CorrectedSession(path) as session:  # training names it
            asked |= {(a.question, a.kind, a.options, not a.about): a for a in answers_of(session)}
    return list(asked.values())
