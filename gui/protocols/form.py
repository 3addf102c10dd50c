"""A form for any table of a protocol, made from the fields of its model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from gui.look.widgets import button, captioned, column, fill, label, show_text
from gui.protocols import inputs
from gui.protocols.captions import FIRST, MORE, caption_of, choice_words
from workflows.protocols.fields import Model, default_of, options_of, shape_of
from workflows.protocols.outline import columns_of
from workflows.protocols.sections import Table

Maker = Callable[[Any], QWidget]  # of a field's widget, from its value

_COLUMNS = 3
_PROSE = ("description", "debrief", "instruction", "say", "passage", "hint", "question")
_WIDE = (*_PROSE, "text", "dial_question")


class Form(QWidget):
    """`special` makes the widgets that need more than the model; `rows` fill its {column}s."""

    def __init__(
        self,
        model: Model,
        table: Table,
        keys: Iterable[str],
        changed: Callable[[str, Any], None],
        special: Mapping[str, Maker],
        rows: Sequence[Table] = (),
    ) -> None:
        super().__init__()
        self._model, self._table, self._changed = model, table, changed
        self._special, self._rows = special, list(rows)
        self.fields: dict[str, QWidget] = {}
        self._problems: dict[str, QLabel] = {}
        places = {key: place for place, key in enumerate(FIRST | MORE)}
        keys = sorted(keys, key=lambda key: places.get(key, len(FIRST)))
        self._rest = [key for key in keys if key in MORE]
        self._more = button("More…", self._show_more, "link")
        self._column = column(self._grid([key for key in keys if key not in MORE]), self._more)
        fill(self, self._column)
        self._more.setVisible(bool(self._rest))

    def show_problem(self, key: object, problem: str) -> QLabel | None:
        """Returns where it is shown, if this form has that field."""
        if key in self._rest:
            self._show_more()
        for name, note in self._problems.items():
            show_text(note, problem if name == key else "", "danger")
        return self._problems.get(str(key))

    def _show_more(self) -> None:
        self._more.hide()
        self._column.addLayout(self._grid(self._rest))
        self._rest = []

    def _grid(self, keys: list[str]) -> QGridLayout:
        grid, cell = QGridLayout(), 0
        grid.setSpacing(10)
        for index in range(_COLUMNS):
            grid.setColumnStretch(index, 1)
        for key in keys:
            self.fields[key] = field = self._input(key)
            self._problems[key] = note = label(wrap=True)
            note.hide()
            shape = shape_of(self._model, key)
            if wide := key in _WIDE or shape in ("file", "ticks", "lines"):
                cell += -cell % _COLUMNS
            least = key == "seconds" and "longest_seconds" in self._model.model_fields
            caption = caption_of(key) + ", at the least" * least
            if field.inherits("QCheckBox"):  # it has its own words, and lines up with the fields
                box = column(label(role="small"), field)
            else:
                box = captioned(caption, field)
            box.addWidget(note)
            box.addStretch()
            grid.addLayout(box, *divmod(cell, _COLUMNS), 1, _COLUMNS if wide else 1)
            cell += _COLUMNS if wide else 1
        return grid

    def _input(self, key: str) -> QWidget:
        default, shape = default_of(self._model, key), shape_of(self._model, key)
        value, changed = self._table.get(key, default), partial(self._changed, key)
        if key in self._special:
            return self._special[key](value)
        options = options_of(self._model.model_fields[key].annotation)
        if shape == "tick" and isinstance(value, bool) and not self._gaps([True, False]):
            return inputs.tick(caption_of(key), value, changed)
        if shape in ("tick", "choice"):
            options = options or [True, False]
            return inputs.choice(value, options + self._gaps(options), changed)
        if shape == "ticks":
            return inputs.ticks(value, {one: choice_words(one) for one in options}, changed)
        if shape == "lines":
            return inputs.lines(value, changed)
        if key in _PROSE:
            return inputs.prose(str(value or ""), changed)
        return inputs.line(value, shape, changed, default)

    def _gaps(self, options: list[Any]) -> list[str]:
        """The columns that hold one of these."""
        known = [str(option).lower() for option in options]
        return [
            f"{{{name}}}"
            for name in columns_of(self._rows)
            if any(str(row.get(name, "")).lower() in known for row in self._rows)
        ]
