"""A stretch of the timeline with edges to drag, across all its lanes."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from gui.look.theme import look
from gui.plots.lanes import faded
from gui.plots.sound import Stretch
from study.signals import Span

_GRIP_PX = 7


class Selection(QObject):
    """It takes the mouse only at its edges, so a drag elsewhere still pans."""

    moved = Signal(tuple)

    def __init__(self, viewport: QWidget, in_view: Callable[[], Stretch], end_s: float) -> None:
        super().__init__(viewport)
        self._viewport, self._in_view, self._end_s = viewport, in_view, end_s
        self.span: Span | None = None
        self._anchor_s: float | None = None  # the edge that stays while the other is dragged
        self._pressed_px: float | None = None  # until the drag has really begun
        viewport.installEventFilter(self)

    def select(self, span: Span | None) -> None:
        self.span = span
        self._viewport.update()
        if span is None:
            self._viewport.unsetCursor()

    def paint(self, painter: QPainter) -> None:
        if self.span:
            band = self._in_view().box(*self.span)
            painter.fillRect(band, faded(look().accent, 40))
            painter.setPen(QPen(QColor(look().accent), 3))
            painter.drawLine(band.topLeft(), band.bottomLeft())
            painter.drawLine(band.topRight(), band.bottomRight())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and self.span):
            return False
        stretch = self._in_view()
        time_s = min(max(0.0, stretch.time_at(event.position().x())), self._end_s)
        if self._anchor_s is not None:
            # A click, even an unsteady one, must leave typed times as they are.
            if self._pressed_px is None or abs(event.position().x() - self._pressed_px) > 2:
                self._pressed_px = None
                self.select((min(self._anchor_s, time_s), max(self._anchor_s, time_s)))
                self.moved.emit(self.span)
            self._anchor_s = self._anchor_s if event.buttons() else None
            return True
        near_s, far_s = sorted(self.span, key=lambda edge_s: abs(edge_s - time_s))
        at_edge = abs(near_s - time_s) * stretch.px_per_s < _GRIP_PX
        shapes = Qt.CursorShape
        self._viewport.setCursor(shapes.SizeHorCursor if at_edge else shapes.ArrowCursor)
        is_press = event.type() == QEvent.Type.MouseButtonPress
        if at_edge and is_press and event.button() == Qt.MouseButton.LeftButton:
            self._anchor_s, self._pressed_px = far_s, event.position().x()
        return self._anchor_s is not None
