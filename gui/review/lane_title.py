"""The name and the unit beside a lane of the timeline."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsWidget

from gui.look.theme import font, look, px

_ELIDED = Qt.TextElideMode.ElideRight


class LaneTitle(QGraphicsWidget):
    """In a low lane the unit comes after the name, if there is room for it at all."""

    def __init__(self, title: str, unit: str) -> None:
        super().__init__()
        self._title, self._unit = title, unit
        self.setPreferredHeight(0)

    def paint(self, painter: QPainter, *_: object) -> None:
        room_px, line_px = round(self.size().width()), px(1.15)
        painter.setFont(font(0.9, bold=True))
        painter.setPen(QColor(look().text))
        title = painter.fontMetrics().elidedText(self._title, _ELIDED, room_px)
        painter.drawText(QPointF(0, line_px), title)
        after_px = painter.fontMetrics().horizontalAdvance(f"{title} ")
        painter.setFont(font(0.9))
        painter.setPen(QColor(look().muted))
        unit = painter.fontMetrics().elidedText(self._unit, _ELIDED, room_px)
        if self.size().height() > 2.4 * line_px:
            painter.drawText(QPointF(0, 2 * line_px), unit)
        elif after_px + painter.fontMetrics().horizontalAdvance(unit) <= room_px:
            painter.drawText(QPointF(after_px, line_px), unit)
