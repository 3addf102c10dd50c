"""Every signal, step, rating and score of a session on one zoomable time axis."""

import html
import itertools
import time
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QColor

from gui.look.theme import font, look, px
from gui.look.widgets import is_restyling
from gui.plots.envelope import envelope
from gui.plots.lanes import TITLES, Curves, bare_plot, fit_height, style_axis, title_of
from gui.plots.step_bands import StepBands
from gui.plots.stress import StressPlot
from gui.review.beat_marks import LONGEST_VIEW_S, BeatMarks
from gui.review.lane import SignalLane
from gui.review.response_marks import ResponseMarks
from gui.review.selection import Selection
from gui.review.side import marks_of
from study.recording import SAME_BEAT_S, Recording
from study.scores import SCORE_INTERVAL_S, Score
from study.session.corrected import CorrectedSession
from study.signals import MIC_LEVEL, Span, heart_channels, summary_channels

MOST_LANES = 8
_ORDER = list(TITLES)
_WORK_SLICE_S = 0.03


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
    beat_clicked = Signal(float, float)  # when, and how near a beat must be to be meant

    def __init__(
        self, session: CorrectedSession, names: Sequence[str], *, with_scores: bool, beats: bool
    ) -> None:
        """With `beats`, the one lane is the heart's, and a click in it is about a beat."""
        self._plots: list[pg.PlotItem] = []
        super().__init__()
        self._session, self._end_s = session, max(session.end_s(), 1)
        self._titles: list[tuple[pg.LabelItem, str, str]] = []
        self._playheads: list[pg.InfiniteLine] = []
        self.ci.setSpacing(3)
        streams = session.streams()
        top = self._add_plot("Stress" if with_scores else "Self-reports", "0 to 100", share=3)
        self.stress = StressPlot(top)
        self._with_scores, self._scores, self._rates = with_scores, list[Score](), np.empty((0, 2))
        times_s = (mark.details.get("about_s", mark.time_s) for mark in marks_of(session))
        self._marks = list(map(pg.InfiniteLine, times_s))
        for line in self._marks:
            top.addItem(line)
        self._rates_plot = self._add_plot("Heart rate", "beats/min", time_axis=not names)
        self._heart_rate = Curves(self._rates_plot.vb, "rr", width_px=2)
        self.lanes = {}
        self.responses: ResponseMarks | None = None
        self._excluded: list[pg.LinearRegionItem] = []
        for name in names:
            stream = streams[name]
            unit = (
                f"{stream.unit}, {stream.device}"
                if "@" in name and stream.channel != "other"
                else stream.unit
            )
            title = title_of(name if stream.channel == "other" else stream.channel)
            plot = self._add_plot(title, unit, 8 if beats else 1, time_axis=name == names[-1])
            self._excluded += [_shade(plot, span) for span in session.excluded(name)]
            self.lanes[name] = SignalLane(plot, session, name)
            if name == "eda":
                self.responses = ResponseMarks(plot, session)
        for plot in self._plots[1:]:
            StepBands(plot).show_steps(session.steps(), self._end_s)
        self.beats = BeatMarks(self._plots[-1], session, names[0]) if beats else None
        self.selection = Selection(self._plots, self._end_s, self)
        self._restyle()

        self._loading = itertools.chain.from_iterable(
            itertools.zip_longest(*(lane.load_overview() for lane in self.lanes.values()))
        )
        self.loader = QTimer(self, interval=0)
        self.loader.timeout.connect(self._load_some)
        self.loader.start()
        self._redraw = QTimer(self, singleShot=True, interval=40)
        self._redraw.timeout.connect(self._draw)
        for plot in self._plots:
            plot.vb.sigXRangeChanged.connect(self._follow)
        self.scene().sigMouseClicked.connect(self._click)
        self._curves_drawn_for: object = None
        self.zoom_to(0, self._end_s)

    def visible(self) -> tuple[float, float]:
        start_s, end_s = self._plots[0].viewRange()[0]
        return start_s, end_s

    def zoom_to(self, start_s: float, end_s: float) -> None:
        self._plots[0].setXRange(start_s, end_s, padding=0)

    def show_scores(self, scores: list[Score], heart_rates: list[tuple[float, float]]) -> None:
        self._scores = scores if self._with_scores else []
        self._rates = np.array(heart_rates).reshape(-1, 2)
        if len(rates_bpm := self._rates[:, 1]):
            fit_height(self._rates_plot, np.floor(rates_bpm.min()), np.ceil(rates_bpm.max()))
        self._draw_curves()

    def show_playhead(self, time_s: float) -> None:
        for line in self._playheads:
            line.setValue(time_s)

    def stop(self) -> None:
        self.loader.stop()
        self._redraw.blockSignals(True)

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event) and hasattr(self, "selection"):
            self._restyle()
        super().changeEvent(event)

    def _add_plot(
        self, title: str, unit: str, share: int = 1, *, time_axis: bool = False
    ) -> pg.PlotItem:
        plot, line = bare_plot(time_axis=time_axis), len(self._plots)
        plot.showAxis("left")
        plot.getAxis("left").setTicks([])
        plot.setMouseEnabled(True, False)
        plot.setLimits(xMin=0, xMax=self._end_s, minXRange=0.5)
        self._titles.append((self.addLabel("", row=line, col=0, justify="left"), title, unit))
        self.addItem(plot, row=line, col=1)
        self.ci.layout.setRowStretchFactor(line, 2 * share + time_axis)
        self.ci.layout.setRowPreferredHeight(line, 0)  # so that the shares alone decide
        plot.setPreferredHeight(0)
        self._playheads.append(pg.InfiniteLine(0))
        plot.addItem(self._playheads[-1])
        self._plots.append(plot)
        return plot

    def _restyle(self) -> None:
        self.setBackground(look().card)
        self.stress.restyle()
        self.selection.restyle()
        for shade in self._excluded:
            shade.setBrush(QBrush(QColor(look().faint), Qt.BrushStyle.BDiagPattern))
        for curves in (self._heart_rate, *(lane.curves for lane in self.lanes.values())):
            curves.restyle()
        for plot in self._plots:
            plot.getAxis("left").setWidth(px(3.4))
            for side in ("left", "bottom"):
                style_axis(plot.getAxis(side))
        for item, title, unit in self._titles:
            item.item.setFont(font(0.9))
            item.setText(
                f'<b style="color: {look().text}">{html.escape(title)}</b><br>{html.escape(unit)}',
                color=look().muted,
            )
        self.ci.layout.setColumnFixedWidth(0, px(8.5))
        for line in self._playheads:
            line.setPen(pg.mkPen(look().text))
        for line in self._marks:
            line.setPen(pg.mkPen(look().violet, width=2, style=Qt.PenStyle.DotLine))

    def _follow(self, moved: pg.ViewBox, span: tuple[float, float]) -> None:
        for plot in self._plots:
            if plot.vb is not moved and plot.viewRange()[0] != list(span):
                plot.setXRange(*span, padding=0)
        if not self._redraw.isActive():
            self._redraw.start()

    def _load_some(self) -> None:
        until = time.perf_counter() + _WORK_SLICE_S
        for _ in self._loading:
            if time.perf_counter() > until:
                break
        else:
            self.loader.stop()
        if not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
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
        bin_s = 4 * (end_s - start_s) / max(self.width(), 100)
        scores = [score for score in self._scores if start_s <= score.time_s <= end_s]
        every = max(1, int(bin_s / SCORE_INTERVAL_S))
        self.stress.show(scores, self._session.steps(), self._end_s, every=every)
        first, stop = np.searchsorted(self._rates[:, 0], (start_s, end_s))
        times_s, rates_bpm = envelope(self._rates[first:stop, 0], self._rates[first:stop, 1], bin_s)
        self._heart_rate.show(times_s, rates_bpm, 1.5 * SCORE_INTERVAL_S + bin_s)

    def _click(self, event: MouseClickEvent) -> None:
        time_s = self._plots[0].vb.mapSceneToView(event.scenePos()).x()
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


def _shade(plot: pg.PlotItem, span: Span) -> pg.LinearRegionItem:
    plot.addItem(
        shade := pg.LinearRegionItem(span, movable=False, pen=pg.mkPen(None)), ignoreBounds=True
    )
    return shade
