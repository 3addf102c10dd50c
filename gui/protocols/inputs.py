"""One widget for each shape of field. Each tells `changed` its new value."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from gui.look.theme import px
from gui.look.widgets import choices, choose, fill, label, tick_box
from gui.protocols.captions import choice_words
from workflows.protocols.fields import Shape, shown, typed

Changed = Callable[[Any], None]


def line(value: object, shape: Shape, changed: Changed, default: object = None) -> QLineEdit:
    field = QLineEdit(shown(value, shape))
    if shape in ("time", "number"):  # emptied, these go back to their default
        field.setPlaceholderText(shown(default, shape) or "Such as 90 or 1:30" * (shape == "time"))
    field.setCursorPosition(0)
    field.textEdited.connect(lambda text: changed(typed(text, shape)))
    return field


def prose(text: str, changed: Changed, height: float = 4.2) -> QPlainTextEdit:
    field = QPlainTextEdit(text, tabChangesFocus=True)
    field.setFixedHeight(px(height))
    field.textChanged.connect(lambda: changed(field.toPlainText()))
    return field


def lines(value: object, changed: Changed) -> QPlainTextEdit:
    def split(text: str) -> None:
        changed([entry.strip() for entry in text.split("\n") if entry.strip()])

    return prose("\n".join(_entries(value)), split, 6.6)


def tick(caption: str, value: bool, changed: Changed) -> QCheckBox:
    box = tick_box(caption, value)
    box.toggled.connect(changed)
    return box


def ticks(value: object, options: dict[str, str], changed: Changed) -> QWidget:
    """What is ticked but no longer on offer is shown too, so that it can be unticked."""
    chosen, grid = _entries(value), QGridLayout()

    def gather(_ticked: bool) -> None:
        changed([name for name, box in boxes.items() if box.isChecked()])

    captions = options | {name: name for name in chosen if name not in options}
    boxes = {name: tick(words, name in chosen, gather) for name, words in captions.items()}
    for index, box in enumerate(boxes.values() or [label("No step comes before it.", "muted")]):
        grid.addWidget(box, *divmod(index, 3))
    for index in range(3):
        grid.setColumnStretch(index, 1)
    return fill(QWidget(), grid)


def choice(value: object, options: Sequence[object] | dict[str, str], changed: Changed) -> QWidget:
    names = options if isinstance(options, dict) else {}
    values = [*options] if value in [*options] else [*options, value]
    box = choices((names.get(str(one)) or choice_words(one), one) for one in values)
    choose(box, value)
    box.activated.connect(lambda index: changed(values[index]))
    box.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]  # it scrolls the form
    return box


def _entries(value: object) -> list[str]:
    return [str(entry) for entry in value] if isinstance(value, list) else [str(value)]
