"""A table that words only the rows in view, so that thousands open as fast as ten."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.look.theme import look, px
from gui.look.widgets import is_restyling

_WORDS = Qt.ItemDataRole.DisplayRole.value
_ELIDED = Qt.TextElideMode.ElideMiddle


class _Model(QStandardItemModel):
    """It holds no items. Qt asks for its size and headings hundreds of times, and quickest so."""

    def __init__(self, headings: Sequence[str], cells_of: Callable[[Any], Sequence[str]]) -> None:
        super().__init__()
        self.setHorizontalHeaderLabels(headings)
        self._cells_of = cells_of
        self.items: Sequence[Any] = ()

    def flags(self, _index: object) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Any, role: int = _WORDS) -> str | None:
        if role != _WORDS:
            return None
        return str(self._cells_of(self.items[index.row()])[index.column()])


class Rows(QTableView):
    """`columns` gives each heading its width in text heights, or 0 for a share of the rest."""

    chosen = Signal(object)

    def __init__(self, columns: dict[str, float], cells_of: Callable[[Any], Sequence[str]]) -> None:
        super().__init__()
        self._widths, self._cells_of = list(columns.values()), cells_of
        self._model = _Model(list(columns), cells_of)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.selectionModel().currentRowChanged.connect(self._announce)
        self._size_sections()

    @property
    def items(self) -> Sequence[Any]:
        return self._model.items

    @property
    def current(self) -> Any:
        index = self.currentIndex()
        return self.items[index.row()] if index.isValid() else None

    def show_items(self, items: Sequence[Any], current: int = 0) -> None:
        self.reset()
        self._model.setRowCount(0)
        self._model.items = items
        self._model.setRowCount(len(items))
        if items:
            self.setCurrentIndex(self._model.index(min(max(0, current), len(items) - 1), 0))
        else:
            self.chosen.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own would ask Python ten questions about each cell, and take five times as long."""
        now, metrics, margin_px = look(), self.fontMetrics(), px(0.5)
        spans = [
            (
                self.columnViewportPosition(index) + margin_px,
                self.columnWidth(index) - 2 * margin_px,
            )
            for index in range(len(self._widths))
        ]
        chosen = self.currentIndex().row() if self.selectionModel().hasSelection() else None
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(now.text if self.isEnabled() else now.faint))
            for index in range(max(0, self.rowAt(0)), len(self.items)):
                top, height = self.rowViewportPosition(index), self.rowHeight(index)
                if top > event.rect().bottom():
                    break
                if index == chosen:
                    painter.fillRect(0, top, self.width(), height, QColor(now.accent_wash))
                line_px = top + (height - metrics.height()) // 2 + metrics.ascent()
                for (left, width), text in zip(
                    spans, self._cells_of(self.items[index]), strict=False
                ):
                    words = str(text).replace("\n", " ")
                    painter.drawText(left, line_px, metrics.elidedText(words, _ELIDED, width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The chosen row stays in view, unless it had been scrolled away."""
        was_in_view = 0 <= self.visualRect(self.currentIndex()).top() < event.oldSize().height()
        super().resizeEvent(event)
        if was_in_view or not event.oldSize().isValid():
            self.scrollTo(self.currentIndex())

    def sizeHintForColumn(self, _column: int) -> int:
        """Qt would measure the words of many rows, though no width depends on them."""
        return 0

    def keyboardSearch(self, search: str) -> None:
        """Letters are the screen's shortcuts."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_restyling(event):
            self._size_sections()

    def _announce(self, _index: QModelIndex) -> None:
        self.chosen.emit(self.current)

    def _size_sections(self) -> None:
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(px(1.75))
        modes = QHeaderView.ResizeMode
        for index, width in enumerate(self._widths):
            self.horizontalHeader().setSectionResizeMode(
                index, modes.Fixed if width else modes.Stretch
            )
            if width:
                self.setColumnWidth(index, px(width))
