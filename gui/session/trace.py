"""One scrolling signal."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt

from gui.look.theme import look
from gui.look.widgets import is_restyling
from gui.plots.envelope import envelope
from gui.plots.lanes import Curves
from study.signals import MIC_LEVEL, Signal

SPANS_S = {"ecg": 5.0, "rr": 30.0, "resp": 30.0, "acc": 10.0, MIC_LEVEL: 10.0}
_LEAST_HEIGHTS = {"g": 0.3, "ms": 100}  # so that stillness does not get magnified into noise
_LEVEL_RANGE_DB = (-70, 0)


class Trace(pg.GraphicsView):
    """A bare view box with no axes. New samples redraw the curve; a frame only moves the view."""

    def __init__(self, channel: str) -> None:
        self._curves: Curves | None = None
        super().__init__(background=look().card)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.span_s = SPANS_S[channel]
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self.setCentralItem(self._box)
        self._curves = Curves(self._box, channel, width_px=2)
        self._range: np.ndarray | None = None

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event) and self._curves:
            self.setBackground(look().card)
            self._curves.restyle()
        super().changeEvent(event)

    def show_signal(self, signal: Signal) -> None:
        assert self._curves
        bin_s = 2 * self.span_s / max(self.width(), 100)
        times_s, values = envelope(signal.times_s, signal.values, bin_s)
        if signal.stream.channel == MIC_LEVEL:
            values = values.clip(*_LEVEL_RANGE_DB)
            self._box.setYRange(*_LEVEL_RANGE_DB, padding=0.05)
        elif len(values):
            values = values - values.mean(axis=0) if values.ndim > 1 else values
            self._fit(values.min(), values.max(), _LEAST_HEIGHTS.get(signal.stream.unit, 1e-6))
        self._curves.show(times_s, values, signal.stream.longest_step_s + 2 * bin_s)

    def scroll_to(self, time_s: float) -> None:
        self._box.setXRange(time_s - self.span_s, time_s, padding=0)

    def _fit(self, low: float, high: float, least_height: float) -> None:
        """Grow at once and shrink slowly, so that the trace does not pump."""
        spare = max(0.0, least_height - (high - low)) / 2
        wanted = np.array([low - spare, high + spare])
        eased = wanted if self._range is None else 0.85 * self._range + 0.15 * wanted
        self._range = np.array([min(eased[0], wanted[0]), max(eased[1], wanted[1])])
        self._box.setYRange(*self._range, padding=0.08)
