"""One recording's waveform and spectrogram, with its turns to point at and drag."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from gui.annotation.turn_boxes import TurnBoxes
from gui.look.theme import look, px
from gui.plots.sound import (
    Stretch,
    paint_cursor,
    paint_spectrogram,
    paint_time_axis,
    paint_waveform,
)
from study.annotation.records import Track, Turn
from study.annotation.track_files import COLUMN_S, Picture

_FIRST_VIEW_S, _CLOSEST_VIEW_S = 30.0, 2.0
_GRIP_PX = 6


@dataclass
class _Drag:
    turn: Turn  # as it was; with no id, it is a new one
    edges: tuple[bool, bool]  # whether its start and its end go along
    from_x_px: float
    shift_s: float | None = None  # None until the mouse has really moved

    def dragged(self) -> Turn:
        shift_s, (start_goes, end_goes) = self.shift_s or 0, self.edges
        ends_s = self.turn.start_s + shift_s * start_goes, self.turn.end_s + shift_s * end_goes
        return self.turn._replace(start_s=min(ends_s), end_s=max(ends_s))


class TurnCanvas(QWidget):
    pointed = Signal(object)  # the turn that was clicked, or None
    dragged = Signal(object, object)  # the turn as it was, or None if it is new; and as it is

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.valueChanged.connect(self._scrolled)
        self._track = Track("", "", _FIRST_VIEW_S)
        self._picture: Picture | None = None
        self._drag: _Drag | None = None
        self._boxes = TurnBoxes([], [])
        self.selected: Turn | None = None
        self.cursor_s, self.cursor_channel = 0.0, 0
        self.start_s, self.width_s = 0.0, _FIRST_VIEW_S

    def show_track(self, track: Track, picture: Picture | None) -> None:
        self._track, self._picture, self._drag = track, picture, None
        self.cursor_s, self.cursor_channel = 0.0, 0
        self.look_at(0, _FIRST_VIEW_S)

    def show_turns(self, turns: list[Turn], speakers: list[str]) -> None:
        self._boxes = TurnBoxes(turns, speakers)
        self.update()

    def look_at(self, start_s: float, width_s: float) -> None:
        length_s = max(self._track.length_s, 0.1)
        self.width_s = min(max(width_s, _CLOSEST_VIEW_S), length_s)
        self.start_s = min(max(0.0, start_s), length_s - self.width_s)
        with QSignalBlocker(bar := self.scroll_bar):
            bar.setRange(0, round(100 * (length_s - self.width_s)))
            bar.setPageStep(round(100 * self.width_s))
            bar.setSingleStep(round(10 * self.width_s))
            bar.setValue(round(100 * self.start_s))
        self.update()

    def bring_into_view(self, start_s: float, end_s: float) -> None:
        if start_s < self.start_s or end_s > self.start_s + self.width_s:
            self.look_at(start_s - 0.1 * self.width_s, self.width_s)
        self.update()

    def zoom(self, factor: float, around_s: float) -> None:
        width_s = min(max(self.width_s * factor, _CLOSEST_VIEW_S), self._track.length_s)
        self.look_at(around_s - (around_s - self.start_s) * width_s / self.width_s, width_s)

    def lane(self, channel: int) -> Stretch:
        height = (self.height() - px(1.6)) / max(1, self._track.channels)
        area = QRectF(0, channel * height, self.width(), height - 4)
        return Stretch(area, self.start_s, self.start_s + self.width_s)

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, down = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(down):
            self.look_at(self.start_s - 0.1 * self.width_s * (across or down), self.width_s)
        else:
            self.zoom(0.8**down, self.lane(0).time_at(event.position().x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = drag = self._grip_at(event.position())
            self.cursor_s = self.lane(0).time_at(drag.from_x_px)
            self.cursor_channel = drag.turn.channel
            self.pointed.emit(drag.turn if drag.turn.id else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if drag := self._drag:
            shift_px = event.position().x() - drag.from_x_px
            if drag.shift_s is not None or abs(shift_px) > _GRIP_PX:
                drag.shift_s = shift_px / self.lane(0).px_per_s
                self.update()
        else:
            grip, shapes = self._grip_at(event.position()), Qt.CursorShape
            at_edge = grip.turn.id and not all(grip.edges)
            self.setCursor(shapes.SizeHorCursor if at_edge else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.shift_s is not None:
            self.dragged.emit(drag.turn if drag.turn.id else None, drag.dragged())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        moving = self._drag.dragged() if self._drag and self._drag.shift_s is not None else None
        with QPainter(self) as painter:
            for channel in range(max(1, self._track.channels)):
                lane = self.lane(channel)
                if picture := self._picture:
                    middle_px = lane.area.height() * 0.5
                    upper = replace(lane, area=lane.area.adjusted(0, px(1.7), 0, -middle_px))
                    lower = replace(lane, area=lane.area.adjusted(0, middle_px + 2, 0, 0))
                    paint_waveform(
                        painter, upper, picture.peaks[:, channel], COLUMN_S, look().faint
                    )
                    paint_spectrogram(painter, lower, picture.spectrum[:, channel], COLUMN_S)
                self._boxes.paint(painter, lane, channel, moving or self.selected)
                if channel == self.cursor_channel:
                    paint_cursor(painter, lane, self.cursor_s)
            paint_time_axis(painter, lane)

    def _scrolled(self, value: int) -> None:
        self.look_at(value / 100, self.width_s)

    def _grip_at(self, point: QPointF) -> _Drag:
        """An edge, the selected turn's first; or else the shortest turn there; or a new one."""
        lanes = max(1, self._track.channels)
        channel = min(lanes - 1, max(0, int(point.y() / (self.lane(0).area.height() + 4))))
        time_s, grip_s = self.lane(0).time_at(point.x()), _GRIP_PX / self.lane(0).px_per_s
        near = self._boxes.between(time_s - grip_s, time_s + grip_s, channel)
        near.sort(key=lambda turn: (turn != self.selected, turn.length_s))
        for turn in near:
            edges = abs(time_s - turn.start_s) < grip_s, abs(time_s - turn.end_s) < grip_s
            if any(edges):
                return _Drag(turn, edges, point.x())
        if near:
            return _Drag(min(near, key=lambda turn: turn.length_s), (True, True), point.x())
        return _Drag(Turn("", "", time_s, time_s, channel), (False, True), point.x())
