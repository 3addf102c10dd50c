"""The label histogram, and one turn's raters over its waveform."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui.look.theme import font, look, px
from gui.plots.lanes import series_colour
from gui.plots.sound import (
    Stretch,
    paint_cursor,
    paint_frames,
    paint_scale,
    paint_time_axis,
    paint_waveform,
)
from study.annotation.records import Scale
from study.annotation.track_files import Clip
from study.signals import Floats, Samples
from workflows.annotation.results import TurnResult

_BINS = 10


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._scale, self.counts = Scale(), [0] * _BINS

    def show_scores(self, scores: Sequence[float], scale: Scale) -> None:
        inside = np.clip(scores, scale.low, scale.high)
        self._scale = scale
        self.counts = np.histogram(inside, _BINS, (scale.low, scale.high))[0].tolist()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, centred = (
            QRectF(self.rect()).adjusted(0, px(1.2), 0, -px(1.3)),
            Qt.AlignmentFlag.AlignCenter,
        )
        width, tallest = area.width() / _BINS, max(1, *self.counts)
        with QPainter(self) as painter:
            painter.setFont(font(0.75))
            painter.setPen(QColor(look().muted))
            painter.fillRect(QRectF(0, area.bottom(), area.width(), 1), QColor(look().edge))
            for index, count in enumerate(self.counts):
                bar = QRectF(index * width + 1, 0, width - 2, area.height() * count / tallest)
                bar.moveBottom(area.bottom())
                painter.fillRect(bar, QColor(look().accent_fill))
                above = QRectF(bar.left() - width, bar.top() - px(1.2), 3 * width - 2, px(1.2))
                painter.drawText(above, centred, str(count or ""))
            under = QRectF(0, area.bottom(), area.width(), px(1.3))
            sides = (
                Qt.AlignmentFlag.AlignLeft,
                Qt.AlignmentFlag.AlignHCenter,
                Qt.AlignmentFlag.AlignRight,
            )
            for share, side in zip((0, 0.5, 1), sides, strict=True):
                flags = side | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(under, flags, f"{self._scale.at(share):g}")


class Overlay(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._scale = Scale()
        self._peaks: tuple[Samples, float] | None = None
        self.result: TurnResult | None = None
        self.cursor_s: float | None = None

    def show_turn(self, result: TurnResult | None, clip: Clip | None, scale: Scale) -> None:
        self.result, self._peaks, self._scale = result, clip.peaks() if clip else None, scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (result := self.result) is None:
            return
        lines = self._lines(result)
        with QPainter(self) as painter:
            top_px = self._paint_legend(painter, lines)
            area = QRectF(self.rect()).adjusted(px(3), top_px + px(0.8), -2, -px(1.6))
            stretch = Stretch(area, 0, result.turn.length_s)
            if self._peaks:
                paint_waveform(painter, stretch, *self._peaks, look().wash)
            paint_scale(painter, area, self._scale)
            paint_time_axis(painter, stretch)
            for _, frames, pen in lines:
                paint_frames(painter, stretch, frames, self._scale, pen)
            if self.cursor_s is not None:
                paint_cursor(painter, stretch, self.cursor_s)

    def _lines(self, result: TurnResult) -> list[tuple[str, Floats, QPen]]:
        if not ((rated := result.rated) and (merged := result.merged)):
            return []
        lines = []
        for index, (name, trace) in enumerate(zip(rated.raters, rated.traces, strict=True)):
            score = rated.scores[index]
            caption = name[:24] if np.isnan(score) else f"{name[:24]} {self._scale.show(score)}"
            pen = QPen(QColor(series_colour(index)), px(0.11))
            lines.append((caption, trace[: rated.frame_count], pen))
        ink = QColor(look().text)
        lines.append(("Plain mean", merged.plain, QPen(ink, px(0.11), Qt.PenStyle.DashLine)))
        return [*lines, ("Corrected mean", merged.corrected, QPen(ink, px(0.22)))]

    def _paint_legend(self, painter: QPainter, lines: Sequence[tuple[str, Floats, QPen]]) -> int:
        """Returns its height."""
        painter.setFont(font(0.86))
        x_px, y_px = px(3), px(0.7)
        for name, _, pen in lines:
            width_px = painter.fontMetrics().horizontalAdvance(name) + px(2.8)
            if x_px + width_px > self.width():
                x_px, y_px = px(3), y_px + px(1.2)
            painter.setPen(pen)
            painter.drawLine(x_px, y_px, x_px + px(1.3), y_px)
            painter.setPen(QColor(look().muted))
            painter.drawText(x_px + px(1.7), y_px + px(0.32), name)
            x_px += width_px
        return y_px + px(0.5)
