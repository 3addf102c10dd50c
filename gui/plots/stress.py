"""The stress curve with its interval, over the steps, with the self-reports on it."""

import itertools
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem

from gui.look.theme import look, px
from gui.plots.lanes import faded
from gui.plots.plot import Line, Plot, is_worth_smoothing
from gui.plots.step_bands import StepBands
from study.events import Step
from study.scores import Score

LEGEND = "━ predicted, 80% interval    – – body    ··· voice    ◆ self-report"
_PARTS = {"body": ("good", Qt.PenStyle.DashLine), "voice": ("caution", Qt.PenStyle.DotLine)}


def _leave_room_for_titles(box: pg.ViewBox) -> None:
    per_px = 100 / max(box.height() - px(2.4), 10)
    box.setYRange(-px(0.7) * per_px, 100 + px(1.7) * per_px, padding=0)


def thinned(scores: Sequence[Score], most_points: int) -> list[Score]:
    """The highest and the lowest of every so many, and also those beside a stretch with none."""
    every = 1 + 2 * len(scores) // most_points
    stress = np.array([score.stress for score in scores], float)
    missing = np.r_[True, np.isnan(stress), True]
    kept = (missing[1:-1] != missing[:-2]) | (missing[1:-1] != missing[2:])
    groups = np.pad(stress, (0, -len(stress) % every), constant_values=np.nan).reshape(-1, every)
    for heights in (groups, -groups):
        kept[every * np.arange(len(groups)) + np.nan_to_num(heights, nan=-np.inf).argmax(1)] = True
    return list(itertools.compress(scores, kept))


class _Area(QGraphicsPathItem):
    is_smooth = True

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_smooth)
        painter.fillPath(self.path(), self.brush())


class StressPlot:
    def __init__(self, plot: Plot, *, titled: bool = True) -> None:
        self._plot = plot
        plot.left.mark({value: str(value) for value in (0, 100, 50)})
        plot.box.setYRange(0, 100, padding=0.1)
        if titled:
            plot.box.sigResized.connect(_leave_room_for_titles)
        self._bands = StepBands(plot, titled=titled)
        self._middle = pg.InfiniteLine(50, angle=0)
        self._interval = _Area()
        self.curve = Line()
        self.curve.setSegmentedLineMode("on")  # far quicker than stroking one thick, smooth path
        self._latest = pg.ScatterPlotItem()
        self.reports = pg.ScatterPlotItem(symbol="d", antialias=True)
        self.parts = {name: Line() for name in _PARTS}
        plot.add(self._middle, self._interval, *self.parts.values())
        plot.add(self.curve, self._latest, self.reports)

    def restyle(self) -> None:
        self._plot.restyle()
        self._middle.setPen(pg.mkPen(look().edge, style=Qt.PenStyle.DashLine))
        self._interval.setPen(Qt.PenStyle.NoPen)
        self._interval.setBrush(faded(look().accent, 55))
        pen = pg.mkPen(look().accent, width=px(0.19))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        self.curve.setPen(pen)
        for name, (colour, dashes) in _PARTS.items():
            self.parts[name].setPen(pg.mkPen(getattr(look(), colour), width=px(0.14), style=dashes))
        for points, colour, size in ((self._latest, "accent", 0.5), (self.reports, "text", 1.1)):
            points.setBrush(getattr(look(), colour))
            points.setPen(None)
            points.setSize(px(size))

    def show(
        self, scores: Sequence[Score], steps: Sequence[Step], now_s: float, most_points: int
    ) -> None:
        self._bands.show_steps(steps, now_s)
        drawn = thinned(scores, most_points)
        table = np.array([(s.time_s, s.stress, s.low, s.high) for s in drawn], float).reshape(-1, 4)
        self._interval.is_smooth = is_smooth = is_worth_smoothing(table[:, 1])
        style = {"connect": "finite", "antialias": is_smooth}
        self.curve.setData(table[:, 0], table[:, 1], **style)
        # Where the body is alone, its curve is the predicted one.
        spoken = [score.modalities if "voice" in score.modalities else {} for score in drawn]
        for name, curve in self.parts.items():
            curve.setData(
                table[:, 0], np.array([parts.get(name) for parts in spoken], float), **style
            )
        pieces = np.split(table, np.flatnonzero(np.isnan(table[:, 1])))
        runs = [run for piece in pieces if len(run := piece[~np.isnan(piece[:, 1])])]
        outline = QPainterPath()
        for run in runs:
            edge = np.concatenate([run[:, [0, 2]], run[::-1, [0, 3]]])
            outline.addPolygon(QPolygonF([QPointF(x, y) for x, y in edge.tolist()]))
        self._interval.setPath(outline)
        # A dot ends each run, so that a lone score, which has no line, still shows.
        self._latest.setData(pos=[run[-1, :2] for run in runs])
        self.reports.setData(pos=[(s.end_s, s.stress) for s in steps if s.stress is not None])
