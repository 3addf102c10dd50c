"""Where a stimulus is shown, with the dial beside it if it is to be rated."""

from dataclasses import replace

from PySide6.QtCore import QObject, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from gui.look.dial import Dial
from gui.look.theme import DARK
from gui.participant.canvas import SOFT, Box, Canvas, place, unit_of
from gui.participant.stimulus_player import StimulusPlayer
from protocol.language import Language
from protocol.prompts import Media
from study.annotation.records import Scale

_BESIDE_DIAL: Box = (2, 18, 78, 80)
_DIAL_BOX: Box = (82, 14, 16, 74)
_DIAL_EVERY_MS = 40  # the annotators' frame; a mouse can report a thousand times a second


class Stage(QObject):
    dialled = Signal(float)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view, self.player = view, StimulusPlayer(self)
        self.player.changed.connect(view.update)
        self.dial: Dial | None = None
        self._media: Media | None = None
        self._value: float | None = None
        self._sent: float | None = None
        self._throttle = QTimer(self, singleShot=True, interval=_DIAL_EVERY_MS)
        self._throttle.timeout.connect(self._send)

    def show(self, media: Media, from_s: float, language: Language) -> None:
        """After a pause, the dial is where it was."""
        if media != self._media:
            self._media, self._value, self._sent = media, None, None
        if media.dial:
            low, high = (language(end)[:60] for end in (media.dial.low, media.dial.high))
            self.dial = Dial(Scale(low_label=low, high_label=high), lambda: 50)
            self.dial.setParent(self._view)
            self.dial.show_value(self._value)
            self.dial.moved.connect(self._note)
            self.fit()
            self.dial.show()
        size = self._area().size() * self._view.devicePixelRatio()
        self.player.play(media, from_s, (max(1, int(size.width())), max(1, int(size.height()))))

    def clear(self) -> None:
        self.player.stop()
        self._throttle.stop()
        if self.dial:
            self.dial.hide()
            self.dial.deleteLater()
            self.dial = None

    def fit(self) -> None:
        if self.dial:
            screen = QRectF(self._view.rect())
            self.dial.own_look = replace(DARK, unit_px=max(9, round(2.6 * unit_of(screen))))
            self.dial.setGeometry(place(_DIAL_BOX, screen).toRect())

    def paint(self, canvas: Canvas, media: Media) -> None:
        painter, area = canvas.painter, self._area()
        if media.kind != "audio":
            painter.fillRect(canvas.screen, QColor("black"))
        if image := self.player.image:
            fitted = QRectF()
            fitted.setSize(
                QSizeF(image.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(area.center())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(fitted.toRect(), image)
        elif media.file is None or media.kind == "audio":
            box: Box = _BESIDE_DIAL if media.dial else (0, 0, 100, 100)
            canvas.text("+" if media.file else f"▲ {media.name}?", box, 7, SOFT)
        if media.dial:
            canvas.text(media.dial.question, (2, 7, 78, 10), 4.6, bold=True)
            canvas.text("Drag the dial, or use ↑ and ↓.", (81, 89, 18, 9), 2.3, SOFT)

    def _area(self) -> QRectF:
        screen = QRectF(self._view.rect())
        return place(_BESIDE_DIAL, screen) if self.dial else screen

    def _note(self, value: float) -> None:
        self._value = value
        if not self._throttle.isActive():
            self._send()

    def _send(self) -> None:
        if self._value != self._sent and self.player.has_begun:
            self._sent = self._value
            self._throttle.start()
            self.dialled.emit(self._value)
