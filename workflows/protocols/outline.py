"""Questions about a protocol's document, which may have mistakes in it."""

from collections.abc import Iterator

from protocol.blocks import prefix_of
from protocol.mistakes import Place
from workflows.protocols.fields import Shape, model_of, shape_of
from workflows.protocols.sections import Table, tables_in


def steps_in(table: Table, place: Place = ()) -> Iterator[tuple[Place, Table]]:
    """Blocks too, each before what it holds."""
    for index, step in enumerate(tables_in(table)):
        yield (*place, index), step
        yield from steps_in(step, (*place, index))


def table_at(document: Table, place: Place) -> Table:
    return table_at(document["steps"][place[0]], place[1:]) if place else document


def names_in(document: Table) -> list[str]:
    return [str(step.get("name")) for _, step in steps_in(document)]


def question_names(document: Table) -> list[object]:
    return [q.get("name") for _, step in steps_in(document) for q in tables_in(step, "questions")]


def columns_of(rows: list[Table]) -> list[str]:
    return list(dict.fromkeys(["name", *(column for row in rows for column in row)]))


def rows_around(document: Table, place: Place) -> list[Table]:
    blocks = (table_at(document, place[:depth]) for depth in range(len(place)))
    return [row for block in blocks for row in tables_in(block, "rows")]


def column_shape(block: Table, column: str) -> Shape:
    """That of the field which it fills."""
    for _, step in steps_in(block):
        for key in (key for key, value in step.items() if value == f"{{{column}}}"):
            if (model := model_of(step)) and key in model.model_fields:
                return shape_of(model, key)
    return "words"


def earlier_steps(document: Table, place: Place) -> dict[str, Table]:
    """What a questionnaire can be about, by name. In a block with rows, its own row's steps."""
    steps: dict[str, Table] = {}
    for depth, index in enumerate(place):
        holder = table_at(document, place[:depth])
        steps = {} if holder.get("rows") else steps
        if holder.get("rows") or holder.get("order", "fixed") == "fixed":
            steps.update(pair for step in tables_in(holder)[:index] for pair in _as_run(step))
    return steps


def _as_run(step: Table) -> list[tuple[str, Table]]:
    if not (inner := [pair for part in tables_in(step) for pair in _as_run(part)]):
        return [(str(step.get("name")), step)]
    prefixes = [prefix_of(row) for row in tables_in(step, "rows")] or [""]
    return [(prefix + name, table) for prefix in prefixes for name, table in inner]
