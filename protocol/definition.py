"""Reading a protocol's TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from protocol.blocks import Group, Names, Placed, filled_in, group_of
from protocol.kinds.base import StepSpec, Words
from protocol.kinds.cold_water import MOST_IMMERSIONS, ColdWater
from protocol.kinds.questionnaire import Questionnaire
from protocol.language import ENGLISH, Code, Translations
from protocol.mistakes import ProtocolError, checked, choose_from
from protocol.safety import OwnTranslations
from study.errors import StresslabError
from study.text import decoded, read_bytes

SHIPPED = Path(__file__).parent / "shipped"
_LARGEST_BYTES = 1_000_000

_DEBRIEF = "That is the end. How do you feel now? Do you have any questions?"
_HARD_TASKS = ("stroop", "subtraction")
HARD_TASKS_DEBRIEF = (
    "That is the end. Some tasks were made to be too hard for anyone, and they say nothing about"
    " your ability. How do you feel now? Do you have any questions?"
)


class ProtocolFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1]
    title: Annotated[Words, Field(min_length=1)]
    description: Words = ""
    language: Code = ENGLISH  # that its own words are written in
    debrief: Words = _DEBRIEF
    translations: dict[Code, OwnTranslations] = {}  # of its own words, by language
    steps: Annotated[list[dict[str, Any]], Field(min_length=1)]


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    description: str
    debrief: str
    language: str
    translations: dict[str, Translations]
    outline: Group
    steps: tuple[StepSpec, ...]  # as written, until it is put in someone's order
    toml: str

    def order_for(self, seed: int, position: int) -> list[str]:
        return [step.name for step in self.outline.as_run(seed, position)]

    def in_order(self, names: Sequence[str]) -> Self:
        by_name = {step.name: step for step in self.steps}
        return replace(self, steps=tuple(by_name[name] for name in names))


def protocol_files(own_folder: Path) -> dict[str, Path]:
    """By name. A study's own file stands in for a shipped one of the same name."""
    shipped = [SHIPPED / f"{name}.toml" for name in ("stress", "paper", "short", "wemac")]
    return {path.stem: path for path in [*shipped, *sorted(own_folder.glob("[!.]*.toml"))]}


def load_protocol(path: Path) -> Protocol:
    return parse_protocol(toml_text(path), path.stem)


def toml_text(path: Path) -> str:
    return decoded(read_bytes(path, _LARGEST_BYTES))


def parse_toml(text: str, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise StresslabError(
            f"In {what}: {error}; check that line. Words go in straight double quotes, and"
            " decimals take a point."
        ) from error


@lru_cache(32)
def parse_protocol(text: str, name: str) -> Protocol:
    """A mistake in what the TOML says is raised as a ProtocolError, which knows its step."""
    document = parse_toml(text, f"the protocol {name}")
    try:
        file = checked(ProtocolFile, document)
        debrief = filled_in(file.debrief, {}, (), "debrief")
        _check_together(outline := group_of(file.steps))
    except ProtocolError as error:
        raise error.located(name, text, document) from error.__cause__
    steps = tuple(placed.step for placed in outline.as_written())
    if "debrief" not in document and any(step.kind in _HARD_TASKS for step in steps):
        debrief = HARD_TASKS_DEBRIEF
    about = file.title, file.description, debrief, file.language, file.translations
    return Protocol(name, *about, outline, steps, text)


def _check_together(outline: Group) -> None:
    names: list[str] = []
    answers: set[tuple[str, str]] = set()
    immersions = 0
    for placed, earlier in outline.with_earlier():
        step, place = placed.step, placed.place
        if step.name in names:
            raise ProtocolError(f'two steps are named "{step.name}"; rename one', place, ("name",))
        if (immersions := immersions + isinstance(step, ColdWater)) > MOST_IMMERSIONS:
            problem = f"there are over {MOST_IMMERSIONS} immersions in cold water; remove this one"
            raise ProtocolError(problem, place)
        for other in step.about if isinstance(step, Questionnaire) else ():
            if other not in earlier:
                raise ProtocolError(_not_earlier(other, placed, earlier, names), place, ("about",))
        for other, question in (answer for answer in step.answers() if answer in answers):
            problem = (
                f'an earlier step asks "{question}" about {other.removeprefix(placed.prefix)} too;'
                " rename this question, or change what it is about"
            )
            raise ProtocolError(problem, place)
        answers.update(step.answers())
        names.append(step.name)


def _not_earlier(name: str, placed: Placed, earlier: Names, written_before: list[str]) -> str:
    """In the names as they are written, without those of their rows."""
    written, prefix = name.removeprefix(placed.prefix), placed.prefix
    if name in written_before:
        return (
            f'about names "{written}", which its block’s order can put after this step; put the'
            " two in a block of their own"
        )
    known = [other.removeprefix(prefix) for other in earlier if other.startswith(prefix)]
    fix = choose_from(written, known[-12:]) if known else "remove it"
    scope = ", and in a block with rows only the block’s own steps count" * bool(prefix)
    return f'about names no earlier step "{written}"{scope}; {fix}'
