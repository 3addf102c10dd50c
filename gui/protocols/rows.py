"""A block's rows, as a table to type in."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, row
from workflows.protocols.fields import free_name, shown, typed
from workflows.protocols.outline import column_shape, columns_of
from workflows.protocols.sections import Table, tables_in

_ADVICE = (
    "With rows, the block’s steps run once for each row, and it is the rows that are ordered."
    " Write a column’s name in curly brackets, as {clip}, in any field of those steps."
    " Double-click a cell to change it."
)


class RowsEditor(QWidget):
    def __init__(self, block: Table, changed: Callable[[Any, object], None]) -> None:
        super().__init__()
        self._block, self._changed = block, changed
        self._rows = [dict(one) for one in tables_in(block, "rows")]
        self.table = QTableWidget()
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(px(2.1))
        self.table.verticalHeader().hide()
        self.table.itemChanged.connect(self._set)
        self.new_column = QLineEdit(placeholderText="Name of a new column", maxLength=30)
        self.new_column.returnPressed.connect(self._add_column)
        actions = row(
            button("Add a row", self._add_row, "link"),
            button("Remove row", self._remove_row, "link"),
            button("Remove column", self._remove_column, "link"),
            (self.new_column, 1),
            button("Add the column", self._add_column, "link"),
            gap=22,
        )
        fill(self, column(label(_ADVICE, "muted", wrap=True), actions, self.table))
        self._list()

    def _list(self) -> None:
        columns = columns_of(self._rows)
        self.table.blockSignals(True)
        self.table.setRowCount(len(self._rows))
        self.table.setColumnCount(len(columns))
        self.table.setHorizontalHeaderLabels(columns)
        for across, name in enumerate(columns):
            shape = column_shape(self._block, name)
            for down, one in enumerate(self._rows):
                self.table.setItem(down, across, QTableWidgetItem(shown(one.get(name), shape)))
        self.table.blockSignals(False)
        self.table.setFixedHeight(px(2.1) * min(14, len(self._rows)) + px(2.6) * bool(self._rows))

    def _set(self, cell: QTableWidgetItem) -> None:
        name = columns_of(self._rows)[cell.column()]
        value = typed(cell.text(), column_shape(self._block, name))
        self._rows[cell.row()][name] = "" if value is None else value
        self._changed(self._rows, object())

    def _add_row(self) -> None:
        name = free_name("row_1", [one.get("name") for one in self._rows])
        self._keep([*self._rows, dict.fromkeys(columns_of(self._rows), "") | {"name": name}])

    def _remove_row(self) -> None:
        self._keep([one for at, one in enumerate(self._rows) if at != self.table.currentRow()])

    def _add_column(self) -> None:
        if name := "_".join(
            "".join(c if c.isalnum() else " " for c in self.new_column.text()).split()
        ):
            self.new_column.clear()
            self._keep(
                [one | {name: one.get(name, "")} for one in self._rows or [{"name": "row_1"}]]
            )
        self.new_column.setFocus()

    def _remove_column(self) -> None:
        if self.table.currentColumn() > 0:  # the first names the rows
            name = columns_of(self._rows)[self.table.currentColumn()]
            self._keep([{key: one[key] for key in one if key != name} for one in self._rows])

    def _keep(self, rows: list[Table]) -> None:
        self._rows = rows
        self._changed(rows, object())
        self._list()
