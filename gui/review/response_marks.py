"""The tonic level and a dot on each response, over a near view of skin conductance."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from gui.look.theme import look, px
from gui.plots.plot import Plot
from processing.skin import conductance_of
from study.recording import Recording

_LONGEST_VIEW_S, _MARGIN_S = 300.0, 15.0


class ResponseMarks:
    def __init__(self, plot: Plot, recording: Recording) -> None:
        self._recording = recording
        self.tonic, self.peaks = pg.PlotCurveItem(), pg.ScatterPlotItem(antialias=True)
        self.peaks.mouseClickEvent = lambda _: None
        plot.add(self.tonic, self.peaks)

    def show(self, start_s: float, end_s: float) -> None:
        self.tonic.clear()
        self.peaks.clear()
        if end_s - start_s > _LONGEST_VIEW_S:
            return
        eda = self._recording.read("eda", start_s - _MARGIN_S, end_s + _MARGIN_S)
        if eda.stream.unit not in ("µS", "uS", "") or not (skin := conductance_of(eda)):
            return  # in another unit, they would not lie on the trace
        dashed = pg.mkPen(look().muted, style=Qt.PenStyle.DashLine)
        self.tonic.setData(skin.times_s, skin.tonic, pen=dashed)
        peaks_s = skin.responses.peaks_s
        heights = np.interp(peaks_s, skin.times_s, skin.level)
        self.peaks.setData(peaks_s, heights, size=px(0.5), brush=look().violet, pen=None)
