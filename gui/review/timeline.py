"""Every signal, step, rating and score of a session on one zoomable time axis."""

import html
import itertools
import time

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, Qt, QTimer, Signal

from gui.look.theme import font, look, px
from gui.look.widgets import is_restyling
from gui.plots.envelope import envelope
from gui.plots.lanes import TITLES, Curves, bare_plot, fit_height, style_axis, title_of
from gui.plots.step_bands import StepBands
from gui.plots.stress import StressPlot
from gui.review.lane import SignalLane
from study.events import Event
from study.scores import SCORE_INTERVAL_S
from study.session.reader import Session
from study.signals import SUMMARY_CHANNELS

_ORDER = list(TITLES)
_WORK_SLICE_S = 0.03


class Timeline(pg.GraphicsLayoutWidget):
    """The wheel zooms, a drag pans, and a click moves the playhead."""

    clicked_at = Signal(float)

    def __init__(self, session: Session, marks: list[Event], *, with_scores: bool) -> None:
        self._plots: list[pg.PlotItem] = []
        super().__init__()
        self._session, self._end_s = session, max(session.end_s(), 1)
        self._titles: list[tuple[pg.LabelItem, str, str]] = []
        self._playheads: list[pg.InfiniteLine] = []
        self.ci.setSpacing(3)
        streams = session.streams()
        names = sorted(
            (name for name in streams if streams[name].channel not in SUMMARY_CHANNELS),
            key=lambda name: [*_ORDER, streams[name].channel].index(streams[name].channel),
        )
        top = self._add_plot("Stress" if with_scores else "Self-reports", "0 to 100", share=3)
        self.stress = StressPlot(top)
        self._scores = session.scores() if with_scores else []
        self._rates = np.array(session.heart_rates()).reshape(-1, 2)
        self._marks = [pg.InfiniteLine(mark.details.get("about_s", mark.time_s)) for mark in marks]
        for line in self._marks:
            top.addItem(line)
        self._heart_rate = self._add_heart_rate(time_axis=not names)
        self.lanes = {}
        for name in names:
            stream = streams[name]
            unit = f"{stream.unit}, {stream.device}" if "@" in name else stream.unit
            plot = self._add_plot(title_of(stream.channel), unit, time_axis=name == names[-1])
            self.lanes[name] = SignalLane(plot, session, name)
        for plot in self._plots[1:]:
            StepBands(plot).show_steps(session.steps(), self._end_s)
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

    def show_playhead(self, time_s: float) -> None:
        for line in self._playheads:
            line.setValue(time_s)

    def stop(self) -> None:
        self.loader.stop()
        self._redraw.timeout.disconnect()

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event) and self._plots:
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

    def _add_heart_rate(self, *, time_axis: bool) -> Curves:
        plot = self._add_plot("Heart rate", "beats/min", time_axis=time_axis)
        if len(rates_bpm := self._rates[:, 1]):
            fit_height(plot, np.floor(rates_bpm.min()), np.ceil(rates_bpm.max()))
        return Curves(plot.vb, "rr", width_px=2)

    def _restyle(self) -> None:
        self.setBackground(look().card)
        self.stress.restyle()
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
        if self.visible()[0] <= time_s <= self.visible()[1]:
            self.clicked_at.emit(time_s)
