"""Saying where in a protocol's file a mistake is, and how to mend it."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from study.errors import StresslabError

Place = tuple[int, ...]  # a step's index in the protocol, then in each block that holds it
Field = tuple[str | int, ...]  # such as ("questions", 2, "options")

_STEP_HEADING = re.compile(r"\s*\[\[\s*steps(\.steps)*\s*\]\]")
_FIXES = {
    "missing": "is missing; add it",
    "string_too_short": "is empty; fill it in",
    "string_too_long": "is too long; keep it to {max_length} characters",
    "too_short": "has too few entries; give at least {min_length}",
    "too_long": "has too many entries; give at most {max_length}",
    "greater_than": "is {input}; make it more than {gt:g}",
    "greater_than_equal": "is {input}; make it at least {ge:g}",
    "less_than_equal": "is {input}; make it at most {le:g}",
    "literal_error": "is {input!r}; make it {expected}",
    "string_pattern_mismatch": "is {input!r}; use only letters, digits, - and _",
    "string_type": "is not text; put it in quotes",
    "list_type": 'is not a list; write it like ["one", "two"]',
    "bool": "is {input!r}; make it true or false",
    "int": "is {input!r}; make it a whole number",
    "float": "is {input!r}; make it a number, such as 90 or 2.5",
    "value_error": "{error}",
}


class ProtocolError(StresslabError):
    """`problem` is the sentence without its place, for a form that shows the place itself."""

    def __init__(self, problem: str, place: Place = (), field: Field = ()) -> None:
        super().__init__(problem)
        self.problem, self.place, self.field = problem, place, field

    def located(self, name: str, text: str, document: Mapping[str, Any]) -> ProtocolError:
        where = [f"In the protocol {name}"]
        if line := _line_of(self.place, self.field, text, document):
            where.append(f"line {line}")
        if self.place:
            where.append(f"step {'.'.join(str(index + 1) for index in self.place)}")
        self.args = (f"{', '.join(where)}, {self.problem}.",)
        return self


def checked[Table: BaseModel](kind: type[Table], table: object, place: Place = ()) -> Table:
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        # A misspelt field is also a missing one, and its spelling says more.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        field = tuple(part for part in first["loc"] if part != "[key]")
        named = " ".join(str(part + 1) if isinstance(part, int) else part for part in field)
        raise ProtocolError(f"{named} {_fix(first, kind)}".strip(), place, field) from error


def choose_from(wrong: str, known: Sequence[str]) -> str:
    near = difflib.get_close_matches(wrong.lower(), known, 1)
    return f"make it {near[0]}" if near else f"choose from {', '.join(known)}"


def _fix(error: ErrorDetails, kind: type[BaseModel]) -> str:
    if error["type"] == "extra_forbidden":
        schema = kind.model_json_schema()
        inner = (table["properties"] for table in schema.get("$defs", {}).values())
        known: dict[str, object] = (
            next(inner, {}) if len(error["loc"]) > 1 else schema["properties"]
        )
        return f"is not known here; remove it, or {choose_from(str(error['loc'][-1]), list(known))}"
    if error["loc"] == ("format_version",) and isinstance(error["input"], int):
        return "is from a newer Stresslab; update to open it"
    fix = _FIXES.get(error["type"]) or _FIXES.get(error["type"].partition("_")[0])
    if fix is None:
        return f"is wrong ({error['msg'].lower()}); correct it"
    return fix.format(input=error["input"], **error.get("ctx", {}))


def _line_of(place: Place, field: Field, text: str, document: Mapping[str, Any]) -> int | None:
    """None for steps that are written inline, which have no heading to count."""
    lines, places = text.splitlines(), _places(document)
    headings = [number for number, line in enumerate(lines) if _STEP_HEADING.match(line)]
    if place and len(headings) != len(places):
        return None
    found = headings[places.index(place)] if place else None
    stop = next((n for n in headings if found is None or n > found), len(lines))
    for part, index in zip(field, [*field[1:], None], strict=False):
        key = re.escape(str(part))
        pattern = rf"\s*({key}\s*=|\[\[[\w.]*\.{key}\]\])"
        hits = [n for n in range(found or 0, stop) if re.match(pattern, lines[n])]
        if hits and isinstance(part, str):
            found = hits[min(index, len(hits) - 1) if isinstance(index, int) else 0]
    return None if found is None else found + 1


def _places(table: object, place: Place = ()) -> list[Place]:
    steps = table.get("steps") if isinstance(table, Mapping) else None
    inside = enumerate(steps if isinstance(steps, list) else ())
    return [p for index, step in inside for p in [(*place, index), *_places(step, (*place, index))]]
