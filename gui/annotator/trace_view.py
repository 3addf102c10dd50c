"""The turn's waveform, with the rating drawn over it as it is made."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from gui.look.dial import share_at, travel
from gui.look.theme import look, px
from gui.plots.sound import (
    Stretch,
    paint_cursor,
    paint_frames,
    paint_scale,
    paint_time_axis,
    paint_waveform,
)
from study.annotation.trace import TAIL_S, frame_count
from workflows.annotation.desk import Desk
from workflows.annotation.practice import true_frames


class TraceView(QWidget):
    pointed = Signal(float, float)  # the time, and the share of the scale

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._backdrop = QPixmap()
        self._backdrop_of: object = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self.pointed.emit(self._stretch().time_at(point.x()), share_at(self, point.y()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        desk, stretch = self._desk, self._stretch()
        if (shown := (desk.job, self.size(), look())) != self._backdrop_of:
            self._backdrop, self._backdrop_of = self._paint_backdrop(stretch), shown
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if desk.practising and desk.stage == "scoring":
                truth = desk.scale.low + desk.scale.width * true_frames()
                pen = QPen(QColor(look().good), px(0.16), Qt.PenStyle.DashLine)
                paint_frames(painter, stretch, truth, desk.scale, pen)
            frames = desk.trace().frames(frame_count(stretch.end_s))
            pen = QPen(QColor(look().accent), px(0.22))
            paint_frames(painter, stretch, frames, desk.scale, pen)
            paint_cursor(painter, stretch, desk.position_s)

    def _stretch(self) -> Stretch:
        area = travel(self).adjusted(px(3), 0, -2, 0)
        return Stretch(area, 0.0, self._desk.clip.length_s + TAIL_S)

    def _paint_backdrop(self, stretch: Stretch) -> QPixmap:
        backdrop, clip = QPixmap(self.size() * self.devicePixelRatio()), self._desk.clip
        backdrop.setDevicePixelRatio(self.devicePixelRatio())
        backdrop.fill(QColor(look().card))
        with QPainter(backdrop) as painter:
            painter.fillRect(stretch.box(clip.length_s, stretch.end_s), QColor(look().page))
            # The hum's waveform would give its level away, and the lag would seem shorter.
            if len(clip.samples) and not self._desk.practising:
                paint_waveform(painter, stretch, *clip.peaks(), look().edge)
            paint_scale(painter, stretch.area, self._desk.scale)
            paint_time_axis(painter, stretch)
        return backdrop
