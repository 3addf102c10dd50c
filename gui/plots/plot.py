"""A plot with two axes and nothing else.

pyqtgraph's own builds four axes and a menu, which takes three times as long, and its automatic
range is what makes it slow to draw.
"""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QSizePolicy

from gui.look.theme import font, look
from gui.plots.lanes import round_step_s, time_label


class _TimeAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return [(round_step_s((high - low) * 6 * look().unit_px / max(size, 1)), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [time_label(value, spacing) for value in values]


class Plot(pg.GraphicsWidget):
    def __init__(self, *, time_axis: bool = False) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.box = pg.ViewBox(self, enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.left = pg.AxisItem("left", linkView=self.box, parent=self)
        self.left.setTicks([])
        self._axes = [self.left]
        grid = QGraphicsGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addItem(self.left, 0, 0)
        grid.addItem(self.box, 0, 1)
        if time_axis:
            self._axes.append(_TimeAxis("bottom", linkView=self.box, parent=self))
            grid.addItem(self._axes[-1], 1, 1)
        for axis in self._axes:
            axis.enableAutoSIPrefix(False)  # it lays out a title at every change of range

    def add(self, *items: QGraphicsItem) -> None:
        for item in items:
            self.box.addItem(item, ignoreBounds=True)

    def fit_height(self, least: float, greatest: float) -> None:
        """A lane is low, so its axis names only these two values."""
        self.box.setYRange(least, max(greatest, least + 1e-9), padding=0.25)
        digits = min(4, max(0, 1 - math.floor(math.log10(greatest - least or 1))))
        self.left.setTicks([[(v, f"{round(v, digits) + 0:.10g}") for v in (least, greatest)]])

    def restyle(self) -> None:
        for axis in self._axes:
            axis.setPen(look().line)
            axis.setTextPen(look().muted)
            axis.setStyle(tickFont=font(0.82), tickLength=0, tickTextOffset=5)


def view_of(plot: Plot) -> pg.GraphicsView:
    view = pg.GraphicsView()
    view.setCentralItem(plot)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return view
