"""What the models say of their fields: what each holds, its default, and what typing means."""

import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from protocol.blocks import BLOCK, Block
from protocol.definition import SHIPPED
from protocol.kinds import KINDS
from protocol.kinds.base import FileName
from study.errors import StresslabError
from workflows.protocols.sections import Table
from workflows.wording import minutes, parse_time

Model = type[BaseModel]
Shape = Literal["words", "file", "time", "number", "tick", "choice", "ticks", "lines"]

MODELS: dict[str, Model] = {**KINDS, BLOCK: Block}

# These tasks make no sense to a participant without the words that explain them.
_AS_SHIPPED = ("stroop", "subtraction", "cold_water", "activity")


def model_of(table: Table) -> Model | None:
    return MODELS.get(str(table.get("kind")))


def default_of(model: Model, key: str) -> Any:
    """As TOML would hold it. None if it has none."""
    if (info := model.model_fields.get(key)) is None or info.is_required():
        return None
    if isinstance(info.default, list) and info.default and isinstance(info.default[0], BaseModel):
        return [item.model_dump(exclude_defaults=True) for item in info.default]
    return to_jsonable_python(info.default)


def without_default(model: Model | None, key: str, value: object) -> object:
    return None if model and value == default_of(model, key) else value


def options_of(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    inner = get_args(annotation)
    options = [option for one in inner for option in options_of(one)]
    return [None, *options] if options and type(None) in inner else options


def shape_of(model: Model, key: str) -> Shape:
    info = model.model_fields[key]
    if get_origin(info.annotation) is list:
        return "ticks" if options_of(info.annotation) else "lines"
    if options_of(info.annotation):
        return "choice"
    if info.annotation is str:
        return "file" if get_args(FileName)[-1] in info.metadata else "words"
    return "tick" if info.annotation is bool else "time" if key.endswith("seconds") else "number"


def typed(text: str, shape: Shape) -> object:
    """What is no number stays text: a {column}, or a slip that the protocol's check will name."""
    if shape not in ("time", "number"):
        return text
    number = None
    if re.fullmatch(r"-?\d{1,15}([.,]\d*)?", text := text.strip().replace("−", "-")):
        number = float(text.replace(",", "."))
    elif shape == "time" and len(text) < 15:
        with suppress(StresslabError):
            number = round(parse_time(text), 6)
    return (text or None) if number is None else int(number) if number % 1 == 0 else number


def shown(value: object, shape: Shape) -> str:
    if shape == "time" and isinstance(value, int | float) and value > 0 and value % 1 == 0:
        return minutes(value)
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def free_name(wanted: str, taken: Collection[object]) -> str:
    stem = re.sub(r"_\d+$", "", wanted)[:26]
    names = (f"{stem}_{number}" for number in count(2))
    return next(name for name in names if name not in taken) if wanted in taken else wanted


def new_step(kind: str, title: str) -> Table:
    """Words that only the lab can supply are left out, so that the check asks for them."""
    if kind in _AS_SHIPPED:
        files = (tomllib.loads(path.read_text("utf-8")) for path in sorted(SHIPPED.glob("*.toml")))
        return dict(next(step for file in files for step in file["steps"] if step["kind"] == kind))
    starts = {
        "title": title,
        "seconds": 60,
        "usual_seconds": 60,
        "questions": [{"kind": "scale", "name": "question"}],
        "steps": [new_step("timed", "Rest")] if kind == BLOCK else [],
    }
    needed = [key for key, info in MODELS[kind].model_fields.items() if info.is_required()]
    return {"kind": kind, "name": kind} | {key: starts[key] for key in needed if key in starts}
