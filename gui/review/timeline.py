"""Every signal, step, rating and score of a session on one zoomable time axis."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, QMargins, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent

from gui.look.stepwise import Stepwise, paint_next_turn
from gui.look.theme import look, px
from gui.look.widgets import is_restyling
from gui.plots.curves import Curves
from gui.plots.envelope import envelope
from gui.plots.lanes import TITLES, title_of
from gui.plots.plot import Plot
from gui.plots.sound import Stretch
from gui.plots.step_bands import StepBands
from gui.plots.stress import StressPlot
from gui.review.beat_marks import LONGEST_VIEW_S, BeatMarks
from gui.review.lane import SignalLane
from gui.review.lane_title import LaneTitle
from gui.review.response_marks import ResponseMarks
from gui.review.selection import Selection
from gui.review.side import marks_of
from study.recording import SAME_BEAT_S, Recording
from study.scores import SCORE_INTERVAL_S, Score
from study.session.corrected import CorrectedSession
from study.signals import MIC_LEVEL, heart_channels, summary_channels

MOST_LANES = 8
_ORDER = list(TITLES)
_BESIDE_A_LINE = QMargins(2, 2, 3, 2)


def lane_names(session: Recording) -> list[str]:
    streams = session.streams()
    hidden = summary_channels(streams) if heart_channels(streams) else [MIC_LEVEL]
    return sorted(
        (name for name in streams if streams[name].channel not in hidden),
        key=lambda name: [*_ORDER, streams[name].channel].index(streams[name].channel),
    )


class Timeline(pg.GraphicsLayoutWidget):
    """The wheel zooms, a drag pans, and a click moves the playhead."""

    clicked_at = Signal(float)
    laid_out = Signal()
    filled = Signal(float)  # the share of its lanes that has been read
    beat_clicked = Signal(float, float)  # when, and how near a beat must be to be meant

    def __init__(
        self, session: CorrectedSession, names: Sequence[str], *, with_scores: bool, beats: bool
    ) -> None:
        """With `beats`, the one lane is the heart's, and a click in it is about a beat."""
        self._plots: list[Plot] = []
        self._shares: list[int] = []
        super().__init__()
        self._session, self._end_s = session, max(session.end_s(), 1)
        self._with_scores, self._scores, self._rates = with_scores, list[Score](), np.empty((0, 2))
        self.is_for_beats, self._lanes_to_add = beats, list(names)
        self.lanes: dict[str, SignalLane] = {}
        self.beats: BeatMarks | None = None
        self.responses: ResponseMarks | None = None
        self._bands: list[StepBands] = []
        self._playhead_s, self.loader = 0.0, Stepwise(self)
        self.selection = Selection(self.viewport(), self._in_view, self._end_s)
        self._redraw = QTimer(self, singleShot=True, interval=40)
        self._redraw.timeout.connect(self._draw)
        self._curves_drawn_for: object = None
        self._styled_for: object = None
        self.ci.setSpacing(3)
        self.ci.hide()  # until it has all its lanes, which would jump about
        top = self._add_plot("Stress" if with_scores else "Self-reports", "0 to 100", share=3)
        self.stress = StressPlot(top)
        self._marks_s = [mark.details.get("about_s", mark.time_s) for mark in marks_of(session)]
        self.rates_plot = self._add_plot("Heart rate", "beats/min", time_axis=not names)
        self._heart_rate = Curves(self.rates_plot.box, "rr", width_px=2)
        self._restyle()
        self.scene().sigMouseClicked.connect(self._click)
        self.zoom_to(0, self._end_s)
        self.reload()

    def reload(self) -> None:
        """Call this after a correction."""
        self._curves_drawn_for = None
        self.loader.run(self._loading())

    def visible(self) -> tuple[float, float]:
        start_s, end_s = self._plots[0].box.viewRange()[0]
        return start_s, end_s

    def zoom_to(self, start_s: float, end_s: float) -> None:
        self._plots[0].box.setXRange(start_s, end_s, padding=0)

    def show_scores(self, scores: list[Score], heart_rates: list[tuple[float, float]]) -> None:
        self._scores = scores if self._with_scores else []
        self._rates = np.array(heart_rates).reshape(-1, 2)
        if len(rates_bpm := self._rates[:, 1]):
            self.rates_plot.fit_height(np.floor(rates_bpm.min()), np.ceil(rates_bpm.max()))
        self._curves_drawn_for = None
        self._draw_soon()

    def show_playhead(self, time_s: float) -> None:
        for shown_s in (self._playhead_s, time_s):
            self.viewport().update(self._in_view().box(shown_s, shown_s).toRect() + _BESIDE_A_LINE)
        self._playhead_s = time_s

    def stop_filling(self) -> None:
        """A lane that is left empty still shows a near view."""
        self.loader.stop()
        self.filled.emit(1)

    def stop(self) -> None:
        self.stop_filling()
        self._redraw.blockSignals(True)

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event) and self._plots and self._styled_for is not look():
            self._restyle()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_the_height()
        super().resizeEvent(event)

    def _share_the_height(self) -> None:
        """Qt's stretch factors would not keep the lanes in proportion."""
        for line, share in enumerate(self._shares):
            axis_px = px(1.3) * (line == len(self._shares) - 1)
            lane_px = (self.height() - px(3)) * share / sum(self._shares)
            self.ci.layout.setRowPreferredHeight(line, max(1, lane_px) + axis_px)

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        """What lies across the lanes."""
        if not self.ci.isVisible():
            return
        stretch, top_px = self._in_view(), self._plots[0].box.sceneBoundingRect().bottom()
        painter.setClipRect(stretch.area, Qt.ClipOperation.IntersectClip)
        self.selection.paint(painter)
        painter.setPen(QPen(QColor(look().violet), 2, Qt.PenStyle.DotLine))
        for mark in (stretch.box(time_s, time_s) for time_s in self._marks_s):
            painter.drawLine(mark.topLeft(), QPointF(mark.left(), top_px))
        playhead = stretch.box(self._playhead_s, self._playhead_s)
        painter.setPen(QColor(look().text))
        painter.drawLine(playhead.topLeft(), playhead.bottomLeft())

    def _in_view(self) -> Stretch:
        first, last = (plot.box.sceneBoundingRect() for plot in (self._plots[0], self._plots[-1]))
        return Stretch(first.united(last), *self.visible())

    def _loading(self) -> Iterator[None]:
        while self._lanes_to_add:
            self._add_lane(self._lanes_to_add.pop(0))
            yield
        if not self.ci.isVisible():
            self.laid_out.emit()
            yield
            self.ci.show()
            yield
        for bands in self._bands:
            bands.show_steps(self._session.steps(), self._end_s)
        for lane in self.lanes.values():
            lane.shade_excluded()
        self._draw_soon()
        for done, lane in enumerate(self.lanes.values()):
            for share in lane.load_overview():
                self.filled.emit((done + share) / len(self.lanes))
                yield
            self._draw_soon()
        self.filled.emit(1)

    def _add_lane(self, name: str) -> None:
        stream = self._session.streams()[name]
        is_named = stream.channel == "other"
        unit = f"{stream.unit}, {stream.device}" if "@" in name and not is_named else stream.unit
        title, share = title_of(name if is_named else stream.channel), 8 if self.is_for_beats else 1
        plot = self._add_plot(title, unit, share, time_axis=not self._lanes_to_add)
        self.lanes[name] = SignalLane(plot, self._session, name)
        if name == "eda":
            self.responses = ResponseMarks(plot, self._session)
        if self.is_for_beats:
            self.beats = BeatMarks(plot, self._session, name)

    def _add_plot(self, title: str, unit: str, share: int = 1, *, time_axis: bool = False) -> Plot:
        plot, line = Plot(time_axis=time_axis, axis_width=3.4), len(self._plots)
        plot.box.setMouseEnabled(True, False)
        plot.box.setLimits(xMin=0, xMax=self._end_s, minXRange=0.5)
        plot.setPreferredHeight(0)
        plot.restyle()
        self._plots.append(plot)
        if line:  # the first has its own, with their titles
            self._bands.append(StepBands(plot))
            plot.box.setXRange(*self.visible(), padding=0)
        plot.box.sigXRangeChanged.connect(self._follow)
        self.addItem(LaneTitle(title, unit), row=line, col=0)
        self.addItem(plot, row=line, col=1)
        self._shares.append(share)
        self._share_the_height()
        return plot

    def _restyle(self) -> None:
        self._styled_for = look()
        self.setBackground(look().card)
        self.ci.layout.setColumnFixedWidth(0, px(8.5))
        self.stress.restyle()
        self._heart_rate.restyle()
        for plot in self._plots:
            plot.restyle()
        for lane in self.lanes.values():
            lane.restyle()

    def _follow(self, moved: pg.ViewBox, span: tuple[float, float]) -> None:
        for box in (plot.box for plot in self._plots):
            if box is not moved and box.viewRange()[0] != list(span):
                box.setXRange(*span, padding=0)
        self.viewport().update()
        self._draw_soon()

    def _draw_soon(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        paint_next_turn(self.viewport())
        for lane in self.lanes.values():
            lane.draw(*self.visible(), self.width())
        for marks in (self.beats, self.responses):
            if marks:
                marks.show(*self.visible())
        if (view := (self.visible(), self.width())) != self._curves_drawn_for:
            self._curves_drawn_for = view
            self._draw_curves()

    def _draw_curves(self) -> None:
        """Only what is in view, and no finer than a thick line can show."""
        start_s, end_s = self.visible()
        start_s, end_s = start_s - 2 * SCORE_INTERVAL_S, end_s + 2 * SCORE_INTERVAL_S
        most_points = max(self.width(), 100) // 4
        bin_s = (end_s - start_s) / most_points
        scores = [score for score in self._scores if start_s <= score.time_s <= end_s]
        self.stress.show(scores, self._session.steps(), self._end_s, most_points)
        first, stop = np.searchsorted(self._rates[:, 0], (start_s, end_s))
        times_s, rates_bpm = envelope(self._rates[first:stop, 0], self._rates[first:stop, 1], bin_s)
        self._heart_rate.show(times_s, rates_bpm, 1.5 * SCORE_INTERVAL_S + bin_s)

    def _click(self, event: MouseClickEvent) -> None:
        time_s = self._plots[0].box.mapSceneToView(event.scenePos()).x()
        start_s, end_s = self.visible()
        if not start_s <= time_s <= end_s:
            return
        if self.beats and self.beats.plot.sceneBoundingRect().contains(event.scenePos()):
            if end_s - start_s <= LONGEST_VIEW_S:
                self.beat_clicked.emit(
                    time_s, max(SAME_BEAT_S, 6 * (end_s - start_s) / self.width())
                )
            else:
                self.zoom_to(time_s - 6, time_s + 6)
        else:
            self.clicked_at.emit(time_s)
