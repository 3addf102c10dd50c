"""Reading a protocol's TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from protocol.blocks import Group, group_of
from protocol.kinds.base import StepSpec, Words
from protocol.kinds.cold_water import MOST_IMMERSIONS, ColdWater
from protocol.kinds.questionnaire import Questionnaire
from protocol.language import ENGLISH, Translations
from protocol.mistakes import ProtocolError, checked, choose_from
from study.errors import StresslabError
from study.text import decoded, read_bytes

SHIPPED = Path(__file__).parent / "shipped"
_LARGEST_BYTES = 1_000_000

_DEBRIEF = (
    "That is the end. Some tasks were made to be too hard for anyone, and they say nothing about"
    " your ability. How do you feel now? Do you have any questions?"
)


class ProtocolFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1]
    title: Annotated[Words, Field(min_length=1)]
    description: Words = ""
    language: str = ENGLISH  # that its own words are written in
    debrief: Words = _DEBRIEF
    translations: dict[str, Translations] = {}  # of its own words, by language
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


def parse_protocol(text: str, name: str) -> Protocol:
    """A mistake in what the TOML says is raised as a ProtocolError, which knows its step."""
    document = parse_toml(text, f"the protocol {name}")
    try:
        file = checked(ProtocolFile, document)
        _check_together(outline := group_of(file.steps))
    except ProtocolError as error:
        raise error.located(name, text, document) from error.__cause__
    steps = tuple(placed.step for placed in outline.as_written())
    about = file.title, file.description, file.debrief, file.language, file.translations
    return Protocol(name, *about, outline, steps, text)


def _check_together(outline: Group) -> None:
    names: list[str] = []
    immersions = 0
    for step, place in ((placed.step, placed.place) for placed in outline.as_written()):
        if step.name in names:
            raise ProtocolError(f'two steps are named "{step.name}"; rename one', place, ("name",))
        if (immersions := immersions + isinstance(step, ColdWater)) > MOST_IMMERSIONS:
            problem = f"there are over {MOST_IMMERSIONS} immersions in cold water; remove this one"
            raise ProtocolError(problem, place)
        for other in step.about if isinstance(step, Questionnaire) else ():
            if other not in names:
                fix = choose_from(other, names[-12:]) if names else "remove it"
                raise ProtocolError(
                    f'about names no earlier step "{other}"; {fix}', place, ("about",)
                )
        names.append(step.name)
