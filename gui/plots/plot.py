"""A plot with two axes and nothing else.

pyqtgraph's own builds four axes and a menu, which takes three times as long, and its automatic
range is what makes it slow to draw.
"""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QGraphicsWidget, QSizePolicy

from gui.look.theme import font, look, px
from gui.plots.lanes import round_step_s, time_label
from study.signals import Floats

_MOST_SMOOTH_POINTS, _MOST_SMOOTH_SWINGS = 300, 30
_AXIS_TEXT = 0.82
_BESIDE_AXIS = (
    Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
)


def is_worth_smoothing(values: Floats) -> bool:
    """A long or jagged line would take a tenth of a second, and look no better."""
    values = values[~np.isnan(values)]
    return 0 < len(values) < _MOST_SMOOTH_POINTS and bool(
        np.abs(np.diff(values)).sum() <= _MOST_SMOOTH_SWINGS * np.ptp(values)
    )


class _TimeAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return [(round_step_s((high - low) * 6 * look().unit_px / max(size, 1)), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [time_label(value, spacing) for value in values]


class _HeightAxis(QGraphicsWidget):
    """It names a few given values. pyqtgraph's own takes ten times as long to paint them."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        self._box, self._marks = box, dict[float, str]()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        box.sigYRangeChanged.connect(self._repaint)

    def mark(self, marks: dict[float, str]) -> None:
        self._marks = marks
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        area, (least, greatest) = self.rect(), self._box.viewRange()[1]
        painter.setPen(QColor(look().line))
        painter.drawLine(area.topRight(), area.bottomRight())
        painter.setPen(QColor(look().muted))
        painter.setFont(font(_AXIS_TEXT))
        height, taken = painter.fontMetrics().capHeight() + 2, list[QRectF]()
        for value, words in self._marks.items():
            middle = area.height() * (greatest - value) / (greatest - least)
            room = QRectF(0, middle - height / 2, area.width() - 5, height)
            if not any(map(room.intersects, taken)):
                taken.append(room)
                painter.drawText(room, _BESIDE_AXIS, words)

    def _repaint(self, *_: object) -> None:
        self.update()


class Line(pg.PlotCurveItem):
    def boundingRect(self) -> QRectF:
        """All that is in view. Its true bounds would be worked out again at every zoom."""
        box = self.getViewBox()
        return QRectF(box.viewRect()) if box else QRectF()


class Plot(pg.GraphicsWidget):
    def __init__(self, *, time_axis: bool = False, axis_width: float = 2.0) -> None:
        super().__init__()
        self._axis_width = axis_width
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.box = pg.ViewBox(self, enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.left, self._time = _HeightAxis(self.box), None
        grid = QGraphicsGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addItem(self.left, 0, 0)
        grid.addItem(self.box, 0, 1)
        if time_axis:
            self._time = _TimeAxis("bottom", linkView=self.box, parent=self)
            self._time.enableAutoSIPrefix(False)  # it lays out a title at every change of range
            grid.addItem(self._time, 1, 1)

    def add(self, *items: QGraphicsItem) -> None:
        for item in items:
            self.box.addItem(item, ignoreBounds=True)

    def fit_height(self, least: float, greatest: float) -> None:
        """A lane is low, so its axis names only these two values."""
        self.box.setYRange(least, max(greatest, least + 1e-9), padding=0.25)
        digits = min(4, max(0, 1 - math.floor(math.log10(greatest - least or 1))))
        self.left.mark({v: f"{round(v, digits) + 0:.10g}" for v in (least, greatest)})

    def restyle(self) -> None:
        self.left.setPreferredWidth(px(self._axis_width))
        if axis := self._time:
            axis.setPen(look().line)
            axis.setTextPen(look().muted)
            axis.setStyle(tickFont=font(_AXIS_TEXT), tickLength=0, tickTextOffset=5)


def view_of(plot: Plot) -> pg.GraphicsView:
    view = pg.GraphicsView()
    view.setCentralItem(plot)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return view
