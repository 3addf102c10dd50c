"""One scrolling signal."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from gui.look.theme import look
from gui.plots.envelope import envelope, joined_to_next
from gui.plots.lanes import colours_of
from study.signals import MIC_LEVEL, Floats, Signal

SPANS_S = {
    "ecg": 5.0,
    "rr": 30.0,
    "resp": 30.0,
    "bvp": 5.0,
    "eda": 30.0,
    "temp": 30.0,
    "acc": 10.0,
    MIC_LEVEL: 10.0,
}
AHEAD_S = 1.5  # the strip reaches this far past the view, which lags the newest sample
_LEAST_HEIGHTS = {
    "g": 0.3,
    "m/s^2": 3,
    "ms": 100,
    "uS": 0.2,
    "µS": 0.2,
    "°C": 1.0,
}  # so that stillness does not get magnified into noise
_LEVEL_RANGE_DB = (-70, 0)


class Trace(QWidget):
    """Works like a chart recorder: each sample is inked once, and a frame only slides the strip.

    A plotting library strokes the whole curve for every frame, which for smooth, thick lines that
    read from a metre away costs over ten times as much.
    """

    def __init__(self, channel: str) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.span_s, self._channel = SPANS_S[channel], channel
        self._signal: Signal | None = None
        self._strip = QPixmap()
        self._made_for: object = None
        self._strip_end = self._view_end = 0  # in pixels since the session began
        self._inked_until_s = -math.inf
        self._middles: Floats = np.zeros(1)
        self._reach = 0.0  # from an axis's middle to the strip's edge, in the signal's unit

    def show_signal(self, signal: Signal) -> None:
        """Give all that may be in view. Only what is new gets drawn."""
        self._signal = signal
        if len(signal):
            self._ink(signal)
            self.update()

    def scroll_to(self, time_s: float) -> None:
        if (view_end := round(time_s * self._px_per_s())) != self._view_end:
            self._view_end = view_end
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._signal and self._made_for != self._conditions():
            self._ink(self._signal)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look().card))
            painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
            right = (
                round(self.width() * self.devicePixelRatioF()) + self._strip_end - self._view_end
            )
            if right > 0:
                painter.drawPixmap(right - self._strip.width(), 0, self._strip)

    def _px_per_s(self) -> float:
        return self.width() * self.devicePixelRatioF() / self.span_s

    def _conditions(self) -> object:
        return self.size(), self.devicePixelRatioF(), look()

    def _ink(self, signal: Signal) -> None:
        values = signal.values.reshape(len(signal), -1)
        if self._channel == MIC_LEVEL:
            values = values.clip(*_LEVEL_RANGE_DB)
        end = math.ceil(signal.times_s[-1] * self._px_per_s()) + 4
        if self._refit(values, signal.stream.unit) or self._made_for != self._conditions():
            self._made_for, self._inked_until_s = self._conditions(), -math.inf
            width = math.ceil((self.span_s + AHEAD_S) * self._px_per_s())
            self._strip = QPixmap(width, round(self.height() * self.devicePixelRatioF()))
            self._strip_end = end - width
        if self._strip.isNull():
            return
        moved, self._strip_end = min(end - self._strip_end, self._strip.width()), end
        self._strip.scroll(-moved, 0, self._strip.rect())
        first = max(0, int(np.searchsorted(signal.times_s, self._inked_until_s, "right")) - 1)
        self._inked_until_s = signal.times_s[-1]
        with QPainter(self._strip) as painter:
            blank = QRect(self._strip.width() - moved, 0, moved, self._strip.height())
            painter.fillRect(blank, QColor(look().card))
            self._stroke(
                painter, signal.times_s[first:], values[first:], signal.stream.longest_step_s
            )

    def _stroke(self, painter: QPainter, times_s: Floats, values: Floats, step_s: float) -> None:
        bin_s = 1 / self._px_per_s()
        times_s, values = envelope(times_s, values, bin_s)
        joined = joined_to_next(times_s, step_s + bin_s)[:-1]
        xs = times_s / bin_s - self._strip_end + self._strip.width()
        heights = self._strip.height() / 2 * (1 - (values - self._middles) / self._reach)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        width = look().unit_px / 8 * self.devicePixelRatioF()
        for ys, colour in zip(heights.T, colours_of(self._channel), strict=False):
            painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
            lines = np.column_stack([xs[:-1], ys[:-1], xs[1:], ys[1:]])[joined]
            painter.drawLines([QLineF(*line) for line in lines.tolist()])

    def _refit(self, values: Floats, unit: str) -> bool:
        """Change the scale only when the signal leaves it or has shrunk to half, and say so."""
        least, greatest = values.min(axis=0), values.max(axis=0)
        if self._channel == MIC_LEVEL:
            least, greatest = np.array(_LEVEL_RANGE_DB, float).reshape(2, 1)
        needed = max((greatest - least).max(), _LEAST_HEIGHTS.get(unit, 1e-9)) / 2
        outside = np.abs(np.array([least, greatest]) - self._middles).max() > self._reach
        if changed := bool(outside or not 0 < self._reach / 2 <= needed):
            self._middles, self._reach = (least + greatest) / 2, 1.2 * needed
        return changed
