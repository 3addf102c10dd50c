"""Painting sound, and ratings over it, straight onto a widget."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from gui.look.theme import font, look, px
from gui.plots.lanes import round_step_s, time_label
from study.annotation.records import Scale
from study.annotation.trace import FRAME_S
from study.signals import Floats, Samples

_RANGE_DB = 60  # of the spectrogram, down from its loudest


@dataclass(frozen=True)
class Stretch:
    """A stretch of time, laid across a part of a widget."""

    area: QRectF
    start_s: float
    end_s: float

    @property
    def px_per_s(self) -> float:
        return self.area.width() / (self.end_s - self.start_s)

    def x_of(self, time_s: float) -> float:
        return self.area.left() + (time_s - self.start_s) * self.px_per_s

    def time_at(self, x_px: float) -> float:
        return self.start_s + (x_px - self.area.left()) / self.px_per_s

    def box(self, start_s: float, end_s: float) -> QRectF:
        left, right = (
            min(max(self.x_of(t), -99), self.area.right() + 99) for t in (start_s, end_s)
        )
        return QRectF(left, self.area.top(), right - left, self.area.height())

    def columns(self, column_s: float) -> Floats:
        """Where each pixel begins, and the last one ends, in columns of this length."""
        return np.linspace(self.start_s, self.end_s, max(1, int(self.area.width())) + 1) / column_s


def paint_waveform(
    painter: QPainter, stretch: Stretch, peaks: Samples, column_s: float, colour: str
) -> None:
    """The loudest in view fills the height."""
    edges = stretch.columns(column_s)
    first = min(int(edges[0]), len(peaks))
    seen = np.pad(peaks[first : int(edges[-1]) + 2].astype(np.float64), (0, 1))
    if edges[1] - edges[0] >= 1:
        starts = np.minimum(edges.astype(int) - first, len(seen) - 1)
        heights = np.maximum.reduceat(seen, starts)[:-1]
    else:
        heights = np.interp(edges[:-1] - first - 0.5, np.arange(len(seen)), seen)
    half = max(1, int(stretch.area.height() / 2))
    reach = (heights / max(heights.max(), 0.02) * half).astype(np.int16)
    inside = np.abs(np.arange(-half, half + 1, dtype=np.int16))[:, np.newaxis] <= reach
    _paint_indexed(painter, stretch.area, inside.view(np.uint8), [0, QColor(colour).rgba()])


def paint_spectrogram(
    painter: QPainter, stretch: Stretch, spectrum: NDArray[np.uint8], column_s: float
) -> None:
    columns = np.minimum(stretch.columns(column_s)[:-1].astype(int) + 1, len(spectrum) - 1)
    levels = spectrum[columns].T[::-1]
    loudest = max(int(levels.max()), 2 * _RANGE_DB - 20)
    stops = [QColor(c).getRgb() for c in (look().card, look().accent_fill, look().text)]
    places = loudest - _RANGE_DB, loudest - _RANGE_DB / 3, loudest
    shades = [np.interp(np.arange(256), places, part).astype(int) for part in np.array(stops).T]
    colours = (shades[3] << 24 | shades[0] << 16 | shades[1] << 8 | shades[2]).tolist()
    _paint_indexed(painter, stretch.area, levels, colours)


def paint_time_axis(painter: QPainter, stretch: Stretch) -> None:
    """Under the stretch."""
    step_s = round_step_s(px(6) / stretch.px_per_s)
    painter.setFont(font(0.82))
    painter.setPen(QColor(look().muted))
    for time_s in np.arange(np.ceil(stretch.start_s / step_s) * step_s, stretch.end_s, step_s):
        x_px, y_px = stretch.x_of(time_s), stretch.area.bottom()
        if x_px + px(3.5) < stretch.area.right():
            painter.drawLine(QLineF(x_px, y_px, x_px, y_px + px(0.5)))
            painter.drawText(round(x_px) + 4, round(y_px) + px(1.2), time_label(time_s, step_s))


def paint_scale(painter: QPainter, area: QRectF, scale: Scale) -> None:
    """Lines across the area, with their values to its left."""
    painter.setFont(font(0.82))
    for share in (0, 0.5, 1):
        y_px = area.bottom() - share * area.height()
        painter.setPen(QColor(look().line))
        painter.drawLine(QLineF(area.left(), y_px, area.right(), y_px))
        painter.setPen(QColor(look().muted))
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        box = QRectF(0, y_px - px(1), area.left() - 6, px(2))
        painter.drawText(box, flags, f"{scale.at(share):g}")


def paint_frames(
    painter: QPainter, stretch: Stretch, frames: Floats, scale: Scale, pen: QPen
) -> None:
    """A rating's line, with a gap wherever it is unrated."""
    every = max(1, int(1 / (FRAME_S * stretch.px_per_s)))
    xs = stretch.x_of(0) + np.arange(0.5, len(frames), every) * FRAME_S * stretch.px_per_s
    ys = stretch.area.bottom() - stretch.area.height() * (frames[::every] - scale.low) / scale.width
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(pg.arrayToQPath(xs, ys, "finite"), pen)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def paint_cursor(painter: QPainter, stretch: Stretch, time_s: float) -> None:
    x_px = stretch.box(time_s, time_s).left()
    painter.setPen(QPen(QColor(look().danger), 2))
    painter.drawLine(QLineF(x_px, stretch.area.top(), x_px, stretch.area.bottom()))


def _paint_indexed(
    painter: QPainter, area: QRectF, indices: NDArray[np.uint8], colours: list[int]
) -> None:
    height, width = indices.shape
    pixels = indices.tobytes()
    image = QImage(pixels, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    painter.drawImage(area, image)
