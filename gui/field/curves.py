"""A finished watch, as the paper's Figure 7 shows its pilot: a curve for each wearer."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QFrame, QWidget

from gui.field.grid import Grid
from gui.look.stepwise import Stepwise
from gui.look.task_bar import TaskBar
from gui.look.theme import look
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import button, column, fill, is_restyling, label, row
from gui.plots.plot import Plot, view_of
from gui.plots.stress import LEGEND, StressPlot
from workflows.field.past import Curve, curves_of
from workflows.wording import counted, minutes

_MOST_POINTS = 150
NOT_FOR_SAFETY = "Predicted stress is for research. It must never decide anyone’s safety."


class _CurveCard(QFrame):
    def __init__(self, curve: Curve, end_s: float, review: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._view = view_of(plot := Plot(time_axis=True))
        self.stress = StressPlot(plot, titled=False)
        self._restyle()
        self.stress.show(curve.scores, curve.steps, curve.end_s, _MOST_POINTS)
        plot.box.setXRange(-curve.joined_s, end_s - curve.joined_s, padding=0.02)
        badge = label(curve.badge.lower(), "small")
        top = row(label(curve.code, "heading"), badge, 1, label(curve.summary(), "small"), review)
        fill(self, column(top, (self._view, 1), gap=0), 7)

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event):
            self._restyle()

    def _restyle(self) -> None:
        self._view.setBackground(look().card)
        self.stress.restyle()


class CurvesScreen(QWidget):
    left = Signal()
    review = Signal(Path)

    def __init__(self, paths: Sequence[Path], back_to: str, *, with_scores: bool) -> None:
        super().__init__()
        self.grid, self.tasks = Grid(20, (11, 30), columns=1), TaskBar()
        self._about = label(role="muted")
        top = top_bar(back_link(back_to, self.left.emit), "The watch", self._about, (self.tasks, 1))
        bottom = row(label(LEGEND, "small"), 1, label(NOT_FOR_SAFETY, "small"))
        fill(self, column(top, (self.grid, 1), bottom), 12)
        self.tasks.run("Reading…", partial(curves_of, paths, with_scores=with_scores), self._show)

    def _show(self, curves: list[Curve]) -> None:
        end_s = max((curve.joined_s + curve.end_s for curve in curves), default=0)
        day = f"{min(curve.started_at for curve in curves):%Y-%m-%d %H:%M}" if curves else ""
        self._about.setText(f"{day}  ·  {counted(len(curves), 'wearer')}  ·  {minutes(end_s)}")
        Stepwise(self).run(self._adding(curves, end_s))

    def _adding(self, curves: list[Curve], end_s: float) -> Iterator[None]:
        for curve in curves:
            review = button("Review", partial(self.review.emit, curve.path), "link")
            self.grid.add(_CurveCard(curve, end_s, review))
            yield
