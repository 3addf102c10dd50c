"""Reading a protocol's TOML file."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from protocol.kinds import KINDS
from protocol.kinds.base import StepSpec
from study.errors import StresslabError

SHIPPED = Path(__file__).parent / "shipped"
_LARGEST_BYTES = 1_000_000

_DEBRIEF = (
    "That is the end. Some tasks were made to be too hard for anyone, and they say nothing about"
    " your ability. How do you feel now? Do you have any questions?"
)

Table = TypeVar("Table", bound=BaseModel)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1]
    title: str
    description: str = ""
    debrief: str = _DEBRIEF
    steps: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=1000)]


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    description: str
    debrief: str
    steps: tuple[StepSpec, ...]
    toml: str


def protocol_files(own_folder: Path) -> dict[str, Path]:
    """By name. A study's own file stands in for a shipped one of the same name."""
    shipped = [SHIPPED / f"{name}.toml" for name in ("stress", "paper", "short")]
    return {path.stem: path for path in [*shipped, *sorted(own_folder.glob("*.toml"))]}


def load_protocol(path: Path) -> Protocol:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise StresslabError(f"{path} is over 1 MB, too large for a protocol; check the file.")
        return parse_protocol(path.read_text("utf-8-sig"), path.stem)
    except (OSError, UnicodeDecodeError) as error:
        raise StresslabError(f"{path} cannot be read ({error}); save it as UTF-8 text.") from error


def parse_protocol(text: str, name: str) -> Protocol:
    place = f"the protocol {name}"
    try:
        file = _checked(_File, tomllib.loads(text), place)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise StresslabError(f"In {place}: {error}; correct that line.") from error
    steps = []
    for number, table in enumerate(file.steps, start=1):
        if (kind := KINDS.get(str(table.get("kind")))) is None:
            raise StresslabError(f"In {place}, step {number}: kind must be {', '.join(KINDS)}.")
        steps.append(_checked(kind, table, f"{place}, step {number}"))
    (commonest, count), *_ = Counter(step.name for step in steps).most_common(1)
    if count > 1:
        raise StresslabError(f'In {place}, {count} steps are named "{commonest}"; rename them.')
    return Protocol(name, file.title, file.description, file.debrief, tuple(steps), text)


def _checked(kind: type[Table], table: dict[str, Any], place: str) -> Table:
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise StresslabError(f"In {place}, {field}: {first['msg']}; correct it.") from error
