"""Questions about a protocol's document, which may have mistakes in it."""

from collections.abc import Iterator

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


def earlier_names(document: Table, place: Place) -> list[str]:
    """What a questionnaire can be about. In a block with rows, that is its own row's steps."""
    names: list[str] = []
    for depth, index in enumerate(place):
        holder = table_at(document, place[:depth])
        names = [] if holder.get("rows") else names
        names += [name for step in holder["steps"][:index] for name in _run_names(step)]
    return names


def _run_names(step: Table) -> list[str]:
    if not (inner := [name for part in tables_in(step) for name in _run_names(part)]):
        return [str(step.get("name"))]
    return [f"{row.get('name')}_{n}" for row in tables_in(step, "rows") for n in inner] or inner
