"""A tall dial for rating continuously, by mouse, wheel or keys."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.look.theme import Look, font, look, px
from study.annotation.records import Scale

Key = Qt.Key

# In shares of the scale.
_TAP, _NOTCH, _PAGE, _GLIDE_PER_S = 0.03, 0.04, 0.1, 0.6
_HELD_MS = 160  # a key's own repeat starts too late to follow a voice with
_DIRECTIONS = {Key.Key_Up.value: 1, Key.Key_Down.value: -1}
_PAGES = {Key.Key_PageUp.value: _PAGE, Key.Key_PageDown.value: -_PAGE}
_PLACES = {Key.Key_Home.value: 1.0, Key.Key_End.value: 0.0}
_PLACES |= {Key.Key_0.value + digit: digit / 10 for digit in range(10)}


def travel(widget: QWidget) -> QRectF:
    """Where the scale lies in a dial, or in a plot of the same height beside it."""
    margin = 3.4 * (getattr(widget, "own_look", None) or look()).unit_px
    return QRectF(widget.rect()).adjusted(0, margin, 0, -margin)


def share_at(widget: QWidget, y_px: float) -> float:
    area = travel(widget)
    return (area.bottom() - y_px) / area.height()


class Dial(QWidget):
    """With no value it shows no thumb, and keys and wheel start from `resting_value`."""

    moved = Signal(float)

    def __init__(self, scale: Scale, resting_value: Callable[[], float]) -> None:
        super().__init__()
        self._scale, self._resting_value = scale, resting_value
        self._value: float | None = None
        self.own_look: Look | None = None  # on a screen that does not follow the window’s
        self._direction, self._glided_ms = 0, 0
        self._held = QElapsedTimer()
        self._glide = QTimer(self, interval=16)
        self._glide.timeout.connect(self._go_on_gliding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(scale.name)
        self.setCursor(Qt.CursorShape.SizeVerCursor)

    def sizeHint(self) -> QSize:
        return QSize(px(13), px(16))

    def show_value(self, value: float | None) -> None:
        if value != self._value:
            self._value = value
            self.update()

    def move_to(self, share: float) -> None:
        self.show_value(self._scale.at(min(1.0, max(0.0, round(share, 3)))))
        self.moved.emit(self._value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := event.key()) in _DIRECTIONS:
            if not event.isAutoRepeat():
                self._direction, self._glided_ms = _DIRECTIONS[key], _HELD_MS
                self._move_by(self._direction * _TAP)
                self._held.start()
                self._glide.start()
        elif key in _PAGES:
            self._move_by(_PAGES[key])
        elif key in _PLACES:
            self.move_to(_PLACES[key])
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and _DIRECTIONS.get(event.key()) == self._direction:
            self._glide.stop()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._glide.stop()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if notches := event.angleDelta().y() / 120 * (-1 if event.inverted() else 1):
            self._move_by(notches * _NOTCH)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.move_to(share_at(self, event.position().y()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, area, now = self._scale, travel(self), self.own_look or look()
        zoom = now.unit_px / look().unit_px

        def size(units: float) -> int:
            return px(zoom * units)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(0.9 * zoom, bold=True))
            painter.setPen(QColor(now.muted))
            for top, words in ((0, scale.high_label), (area.bottom() + size(1.2), scale.low_label)):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(QRectF(0, top, self.width(), size(2.2)), flags, words)
            groove = QRectF(area.center().x() - size(1.6), area.top(), size(3.2), area.height())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(now.wash))
            painter.drawRoundedRect(groove, size(0.6), size(0.6))
            if self._value is None:
                return
            groove.setTop(area.bottom() - area.height() * (self._value - scale.low) / scale.width)
            painter.setBrush(QColor(now.accent_wash))
            painter.drawRoundedRect(groove, size(0.6), size(0.6))
            thumb = QRectF(
                area.center().x() - size(3.6), groove.top() - size(1.15), size(7.2), size(2.3)
            )
            painter.setBrush(QColor(now.accent_fill))
            painter.drawRoundedRect(thumb, size(0.7), size(0.7))
            painter.setFont(font(1.5 * zoom, bold=True))
            painter.setPen(QColor("white"))
            painter.drawText(thumb, Qt.AlignmentFlag.AlignCenter, scale.show(self._value))

    def _move_by(self, share: float) -> None:
        value = self._resting_value() if self._value is None else self._value
        self.move_to((value - self._scale.low) / self._scale.width + share)

    def _go_on_gliding(self) -> None:
        if (held_ms := self._held.elapsed()) > self._glided_ms:
            self._move_by(self._direction * _GLIDE_PER_S * (held_ms - self._glided_ms) / 1000)
            self._glided_ms = held_ms
