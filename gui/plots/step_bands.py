"""The steps as shaded bands behind a plot."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from gui.look.theme import font, look, px
from gui.plots.lanes import faded
from gui.plots.plot import Plot
from study.events import Step


class StepBands(pg.GraphicsObject):
    def __init__(self, plot: Plot, *, titled: bool = False) -> None:
        super().__init__()
        self._titled = titled
        self._steps: Sequence[Step] = ()
        self._now_s = 0.0
        self.setZValue(-10)
        plot.add(self)

    def show_steps(self, steps: Sequence[Step], now_s: float) -> None:
        self._steps, self._now_s = steps, now_s
        self.update()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def paint(self, painter: QPainter, *_: object) -> None:
        view, to_pixels = self.boundingRect(), painter.transform()
        tints = {"stress": faded(look().danger, 26), "exercise": faded(look().caution, 32)}
        plain = faded(look().faint, 30)
        painter.resetTransform()
        painter.setFont(font(0.8, bold=True))
        painter.setPen(look().muted)
        for step in self._steps:
            end_s = self._now_s if step.end_s is None else step.end_s
            if end_s < view.left() or step.start_s > view.right():
                continue
            span = QRectF(step.start_s, view.top(), end_s - step.start_s, view.height())
            band = to_pixels.mapRect(span.intersected(view)).adjusted(0, 0, -1, 0)
            if band.width() <= 0:
                continue
            painter.fillRect(band, tints.get(step.condition, plain))
            if self._titled and band.width() > px(2.6):
                room = band.adjusted(4, 3, -2, 0)
                title = painter.fontMetrics().elidedText(
                    step.title, Qt.TextElideMode.ElideRight, int(room.width())
                )
                painter.drawText(room, Qt.TextFlag.TextSingleLine, title)
