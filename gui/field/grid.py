"""Laying out a team's tiles, or its curves, so that as many as can be are in view."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from gui.look.theme import px
from gui.look.widgets import column, fill

_GAP = 8


class Grid(QScrollArea):
    """The sizes are in text heights."""

    def __init__(self, least_width: float, heights: tuple[float, float], columns: int) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._least_width, self._heights, self._least_columns = least_width, heights, columns
        self.cells: list[QWidget] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(_GAP)
        self.setWidget(fill(QWidget(), column(self._grid, 1, gap=0)))

    def add(self, cell: QWidget) -> None:
        self.cells.append(cell)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        least, most = map(px, self._heights)
        fitting = max(1, self.width() // px(self._least_width))
        columns = min(fitting, max(self._least_columns, math.ceil(math.sqrt(len(self.cells)))))
        rows = max(1, math.ceil(len(self.cells) / columns))
        height = max(least, min(most, (self.height() - _GAP * rows) // rows))
        while self._grid.takeAt(0):
            pass
        for place, cell in enumerate(self.cells):
            cell.setFixedHeight(height)
            self._grid.addWidget(cell, *divmod(place, columns))
        for place in range(max(columns, self._grid.columnCount())):
            self._grid.setColumnStretch(place, place < columns)
