"""Blocks: steps that are shuffled, counterbalanced, or repeated for each row of a table."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from protocol.kinds import KINDS
from protocol.kinds.base import Name, StepSpec
from protocol.mistakes import Place, ProtocolError, checked, choose_from

BLOCK = "block"
MOST_STEPS, DEEPEST = 1000, 3
Order = Literal["fixed", "shuffled", "latin_square"]
Row = dict[str, str | int | float | bool]
Names = tuple[str, ...]

_GAP = re.compile(r"\{ *(\w[\w -]*?) *\}")
_NO_ROWS = "only a block with rows can fill in; remove the braces, or use it in one"


class Block(BaseModel):
    """With rows, `order` is theirs, and each runs all the steps. Without, it is the steps' own."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["block"]
    name: Name
    title: str = ""
    order: Order = "fixed"
    rows: Annotated[list[Row], Field(max_length=MOST_STEPS)] = []
    steps: Annotated[list[dict[str, Any]], Field(min_length=1)]

    @field_validator("rows")
    @classmethod
    def _are_named(cls, rows: list[Row]) -> list[Row]:
        for number, row in enumerate(rows, start=1):
            if not re.fullmatch(r"[\w-]{1,30}", str(row.get("name", ""))):
                raise ValueError(f"has no plain name in row {number}; give it one, such as clip1")
        return rows


@dataclass(frozen=True)
class Placed:
    step: StepSpec
    place: Place  # of its table in the file
    prefix: str  # that its rows put before its name


@dataclass(frozen=True)
class Group:
    name: str
    order: Order
    parts: tuple[Placed | Group, ...]

    def as_written(self) -> Iterator[Placed]:
        for part in self.parts:
            yield from part.as_written() if isinstance(part, Group) else [part]

    def with_earlier(self, earlier: Names = ()) -> Iterator[tuple[Placed, Names]]:
        """As written, each with the steps that come before it in everyone's order."""
        for part in self.parts:
            inside = [(part, earlier)] if isinstance(part, Placed) else part.with_earlier(earlier)
            yield from (found := list(inside))
            if self.order == "fixed":
                earlier += tuple(placed.step.name for placed, _ in found)

    def as_run(self, seed: int, position: int) -> Iterator[StepSpec]:
        """`position` counts the participants, from 0, and picks their row of each Latin square."""
        parts = list(self.parts)
        if self.order == "shuffled":
            random.Random(f"{seed} {self.name}").shuffle(parts)
        elif self.order == "latin_square":
            parts = [parts[index] for index in latin_row(len(parts), position)]
        for part in parts:
            yield from part.as_run(seed, position) if isinstance(part, Group) else [part.step]

    def orders(self) -> set[Order]:
        inner = (part.orders() for part in self.parts if isinstance(part, Group))
        return {self.order}.union(*inner)


def latin_row(count: int, position: int) -> list[int]:
    """Williams (1949): each part comes in each place, and after each other, equally often.

    That takes `count` people, or twice as many if it is odd: the second half go backwards.
    """
    first = [(place + 1) // 2 * (1 if place % 2 else -1) for place in range(count)]
    row = [(index + position) % count for index in first]
    return row[::-1] if count % 2 and position // count % 2 else row


def prefix_of(row: Mapping[str, Any]) -> str:
    """What goes before the name of each step that runs for this row."""
    return f"{row.get('name')}_"


def group_of(tables: Sequence[Mapping[str, Any]]) -> Group:
    return Group("", "fixed", _Unfolding().parts(tables, (), {}, ""))


class _Unfolding:
    def __init__(self) -> None:
        self._count = 0
        self._block_places: dict[str, Place] = {}

    def parts(
        self, tables: Sequence[Mapping[str, Any]], place: Place, row: Row, prefix: str
    ) -> tuple[Placed | Group, ...]:
        return tuple(
            self._part(table, (*place, index), row, prefix) for index, table in enumerate(tables)
        )

    def _part(
        self, table: Mapping[str, Any], place: Place, row: Row, prefix: str
    ) -> Placed | Group:
        if (kind := str(table.get("kind", ""))) == BLOCK:
            return self._block(checked(Block, table, place), place, row, prefix)
        if kind not in KINDS:
            fix = choose_from(kind, [*KINDS, BLOCK])
            raise ProtocolError(f'kind is "{kind}"; {fix}', place, ("kind",))
        if (count := self._count + 1) > MOST_STEPS:
            raise ProtocolError(f"there are over {MOST_STEPS:,} steps in all; split it", place)
        self._count = count
        filled = {key: filled_in(value, row, place, key) for key, value in table.items()}
        try:
            return Placed(checked(KINDS[kind], filled, place).within(prefix), place, prefix)
        except ProtocolError as error:
            if (
                row
                and error.field
                and filled.get(str(error.field[0])) != table.get(str(error.field[0]))
            ):
                error.problem = f"in the row {row['name']}, {error.problem}"
            raise

    def _block(self, block: Block, place: Place, row: Row, prefix: str) -> Group:
        if len(place) > DEEPEST:
            raise ProtocolError(f"blocks lie over {DEEPEST} deep; take this one out", place)
        name = prefix + block.name
        if self._block_places.setdefault(name, place) != place:
            raise ProtocolError(
                f'two blocks are named "{block.name}"; rename one', place, ("name",)
            )
        if not block.rows:
            return Group(name, block.order, self.parts(block.steps, place, row, prefix))
        passes = (
            self.parts(block.steps, place, row | own, prefix + prefix_of(own)) for own in block.rows
        )
        return Group(name, block.order, tuple(Group("", "fixed", parts) for parts in passes))


def filled_in(value: Any, row: Row, place: Place, key: str) -> Any:
    """With each {column} replaced from the row. The step's model then reads any number in it."""
    if isinstance(value, list):
        return [filled_in(item, row, place, key) for item in value]
    if isinstance(value, dict):
        return {name: filled_in(item, row, place, key) for name, item in value.items()}
    if not isinstance(value, str):
        return value
    for column in (column for column in _GAP.findall(value) if column not in row):
        lack = f"the row {row['name']} lacks; add it there" if row else _NO_ROWS
        raise ProtocolError(f"{key} needs {column}, which {lack}", place, (key,))
    return _GAP.sub(lambda gap: str(row[gap[1]]), value)
