"""Figures for rating valence, arousal and dominance. They have no hair, clothes or build."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from gui.participant.canvas import TEXT

# A figure is drawn 100 wide and 150 high, standing on the origin.
_HEAD, _HEAD_RADIUS, _CHEST = QPointF(0, -108), 33, QPointF(0, -35)
_RAYS = 9


def paint_manikin(painter: QPainter, area: QRectF, dimension: str, level: float) -> None:
    """`level` runs from 0 to 1. Only the dimension that is asked about changes with it."""
    painter.save()
    size = 0.3 + 0.7 * level if dimension == "dominance" else 0.95
    scale = min(area.width() / 100, area.height() / 150)
    painter.translate(area.center().x(), area.center().y() + 72 * scale)
    painter.scale(scale * size, scale * size)
    pen = QPen(QColor(TEXT), 3.2 / math.sqrt(size))
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    body = QPainterPath(QPointF(-40, 0))
    body.cubicTo(QPointF(-46, -94), QPointF(46, -94), QPointF(40, 0))
    body.closeSubpath()
    painter.drawPath(body)
    painter.drawEllipse(_HEAD, _HEAD_RADIUS, _HEAD_RADIUS)
    _face(
        painter,
        smile=2 * level - 1 if dimension == "valence" else 0,
        alertness=level if dimension == "arousal" else 0.45,
    )
    if dimension == "arousal":
        _pulse(painter, level)
    painter.restore()


def _face(painter: QPainter, smile: float, alertness: float) -> None:
    mouth = QPainterPath(_HEAD + QPointF(-15, 15 - 5 * smile))
    mouth.quadTo(_HEAD + QPointF(0, 15 + 16 * smile), _HEAD + QPointF(15, 15 - 5 * smile))
    painter.drawPath(mouth)
    painter.setBrush(QColor(TEXT))
    for side in (-1, 1):
        eye = _HEAD + QPointF(12 * side, -6)
        painter.drawEllipse(eye, 3 + abs(alertness - 0.45) * 3, 0.1 + 5.5 * alertness)
        worry = 6 * max(0, -smile)
        brow = -9 - 5 * alertness
        painter.drawLine(
            eye + QPointF(-5 * side, brow - worry / 2), eye + QPointF(6 * side, brow + worry / 2)
        )


def _pulse(painter: QPainter, level: float) -> None:
    """A dot in the chest that grows into a burst."""
    outer = 2 + 26 * level
    radii = [outer, outer * (1 - 0.55 * level)] * _RAYS
    corners = (
        _CHEST + QPointF(math.sin(math.pi * n / _RAYS), -math.cos(math.pi * n / _RAYS)) * radius
        for n, radius in enumerate(radii)
    )
    painter.drawPolygon(QPolygonF(list(corners)))
