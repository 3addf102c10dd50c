"""The participant's screen. It is given a `Display` and nothing else of the session."""

import time

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from gui.participant.answering import CONFIRM_BOX, SKIP_BOX, Answering
from gui.participant.canvas import CAUTION, LEFT, LINE, RECORDING, RIGHT, SOFT, Box, Canvas, place
from gui.participant.choice import Choosing
from gui.participant.rating import Rating
from gui.participant.stage import Stage
from gui.participant.typing_box import TypingBox
from protocol.language import Language
from protocol.prompts import Asking, Choice, Display, Ink, Media, Message, Scale, Stimulus, Typing

_CONFIRM_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_CONTINUE_BOX: Box = (35, 68, 30, 9)
# A late key from the task before must not set the thumb of the scale that follows it.
_SCALE_DEAF_S = 0.4
# A key that comes this soon after a word was pressed before it, while it was being held back.
_WORD_DEAF_S = 0.02
_MICROPHONE = {"recording": "●  Your voice is being recorded", "muted": "Microphone muted"}


class ParticipantView(QWidget):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Stresslab: participant")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.language = Language()
        self.has_photodiode_patch = False
        self.display: Display | None = None
        self.rating: Answering | None = None
        self._unconfirmed: tuple[Display, Answering] | None = None
        self.stage, self.typing = Stage(self), TypingBox(self)
        self.typing.answered.connect(self._answer)
        self._shown_at = self._pressed_at = self._held_until = 0.0
        self._status = ("none", "")
        self._dragging = self._calling = False

    def show_display(self, display: Display | None, from_s: float = 0) -> None:
        """`from_s` is how far into its step a stimulus is."""
        if display is self.display or (display == self.display and not isinstance(display, Asking)):
            return
        if self.display and self.rating:
            self._unconfirmed = self.display, self.rating
        self.display, self._shown_at, self._dragging = display, time.monotonic(), False
        self.rating = None
        self.stage.clear()
        match display:
            case _ if self._unconfirmed and self._unconfirmed[0] is display:  # after a pause
                self.rating = self._unconfirmed[1]
            case Scale():
                self.rating = Rating(display)
            case Choice():
                self.rating = Choosing(display)
            case Typing():
                self.typing.ask(display)
            case Media():
                self.stage.show(display, from_s, self.language)
        self.typing.setVisible(isinstance(display, Typing))
        if (widget := self._key_widget()) and not isinstance(QApplication.focusWidget(), QLineEdit):
            self.window().activateWindow()
            widget.setFocus()
        watching = isinstance(display, Stimulus | Media) and not widget
        self.setCursor(Qt.CursorShape.BlankCursor if watching else Qt.CursorShape.ArrowCursor)
        self.update()

    def show_status(self, microphone: str, badge: str) -> None:
        if (microphone, badge) != self._status:
            self._status = microphone, badge
            self.update()

    def call_supervisor(self, calling: bool) -> None:
        if calling != self._calling:
            self._calling = calling
            self.update()

    def present(self, in_s: float = 0) -> bool:
        """Draw the display now, and hand it to the screen then. False if nobody could see it."""
        window = self.window().windowHandle()
        if isinstance(self.display, Media) and not self.stage.player.has_begun:
            return False
        if visible := self.isVisible() and window is not None and window.isExposed():
            self._held_until = time.perf_counter() + in_s
            self.repaint()
            self._shown_at = time.monotonic()
        return visible

    def press(self, event: QKeyEvent) -> bool:
        """False if the key should go on its way, to the box or the dial that has the focus."""
        if widget := self._key_widget():
            if widget.hasFocus():
                return False
            QApplication.sendEvent(widget, event)
            # Its release goes to whichever window has the focus.
            QApplication.sendEvent(
                widget, QKeyEvent(QEvent.Type.KeyRelease, event.key(), event.modifiers())
            )
        fresh = not event.isAutoRepeat()
        confirms = fresh and event.key() in _CONFIRM_KEYS
        match self.display:
            case Message(continues=True) if confirms:
                self.answered.emit(None)
            case Stimulus(keys=keys) if fresh and time.monotonic() - self._shown_at > _WORD_DEAF_S:
                if 0 <= (index := event.key() - Qt.Key.Key_1.value) < len(keys):
                    self.answered.emit(keys[index].name)
            case _ if self.rating and time.monotonic() - self._shown_at > _SCALE_DEAF_S:
                if confirms and self.rating.value is not None:
                    self._answer(self.rating.value)
                elif fresh and event.key() == Qt.Key.Key_Delete:
                    self._answer(None)
                else:
                    self.rating.press(event.key(), event.text())
                    self.update()
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        screen, self._pressed_at = QRectF(self.rect()), time.monotonic()

        def within(box: Box) -> bool:
            return place(box, screen).contains(event.position())

        asking, value = isinstance(self.display, Asking), (self.rating or self.typing).value
        self._dragging = bool(self.rating and self.rating.takes(event.position(), screen))
        if self._dragging:
            self.mouseMoveEvent(event)
        elif asking and within(CONFIRM_BOX) and value is not None:
            self._answer(value)
        elif asking and within(SKIP_BOX):
            self._answer(None)
        elif isinstance(self.display, Message) and self.display.continues and within(_CONTINUE_BOX):
            self.answered.emit(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Any two quick taps come as a pair. The second must not land on the next display."""
        if self._shown_at < self._pressed_at:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.rating and self._dragging:
            self.rating.point_at(event.position(), QRectF(self.rect()))
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.typing.fit(QRectF(self.rect()))
        self.stage.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = Canvas(painter, QRectF(self.rect()), self.language)
            match self.display:
                case Message() as message:
                    _paint_message(canvas, message)
                case Stimulus() as stimulus:
                    _paint_stimulus(canvas, stimulus)
                case Media() as media:
                    self.stage.paint(canvas, media)
                case Typing() as question:
                    self.typing.paint_around(canvas, question)
                case _ if self.rating:
                    self.rating.paint(canvas)
            self._paint_status(canvas)
            if self.has_photodiode_patch:
                self._paint_patch(canvas)
        # Qt hands the picture to the window system as soon as this returns.
        if (early_s := self._held_until - time.perf_counter()) > 0:
            time.sleep(early_s)

    def _key_widget(self) -> QWidget | None:
        return self.typing if isinstance(self.display, Typing) else self.stage.dial

    def _answer(self, value: object) -> None:
        """The same question may come next, and must start blank."""
        self.show_display(None)
        self._unconfirmed = None
        self.typing.clear()
        self.answered.emit(value)

    def _paint_patch(self, canvas: Canvas) -> None:
        lit = self.display.ink if isinstance(self.display, Stimulus) else self.stage.player.image
        side = 7 * canvas.unit
        corner = QRectF(0, canvas.screen.bottom() - side, side, side)
        canvas.painter.fillRect(corner, QColor("white" if lit else "black"))

    def _paint_status(self, canvas: Canvas) -> None:
        microphone, badge = self._status
        if isinstance(self.display, Media) and microphone != "recording":
            microphone = "none"  # no words lie over a stimulus that need not
        # Beside a Stroop word, no other colour may be in sight.
        red, amber = (SOFT, SOFT) if isinstance(self.display, Stimulus) else (RECORDING, CAUTION)
        if microphone != "none":
            text = _MICROPHONE.get(microphone, "Your voice is not being recorded")
            colour = red if microphone == "recording" else SOFT
            canvas.text(text, (58, 2, 40, 5), 2.4, colour, align=RIGHT)
        if self._calling:
            canvas.text("▲ Supervisor: press F6 and check the console", (25, 8, 50, 5), 2.6, amber)
        canvas.text(badge, (2, 2, 40, 5), 2.4, amber, bold=True, align=LEFT)


def _paint_message(canvas: Canvas, message: Message) -> None:
    if len(message.text) > 200:
        canvas.text(message.title, (8, 9, 84, 10), 4, SOFT, bold=True)
        canvas.text(message.text, (14, 20, 72, 47 if message.continues else 68), 4.8, align=LEFT)
    else:
        canvas.text(message.title, (8, 22, 84, 21), 7.5, bold=True)
        top = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        canvas.text(message.text, (10, 45, 80, 20), 4.4, SOFT, align=top)
    if message.continues:
        canvas.button("Go on  ·  Space", _CONTINUE_BOX, primary=True)
    _paint_keys(canvas, message.keys)


def _paint_stimulus(canvas: Canvas, stimulus: Stimulus) -> None:
    if stimulus.ink is None:
        canvas.text(stimulus.word, (8, 35, 84, 24), 7, SOFT)
    elif stimulus.word:
        canvas.text(
            stimulus.word, (4, 30, 92, 34), 19, stimulus.ink.colour, bold=True, capitals=True
        )
    else:
        patch = QRectF(0, 0, 30 * canvas.unit, 30 * canvas.unit)
        patch.moveCenter(place((0, 0, 100, 94), canvas.screen).center())
        canvas.block(patch, stimulus.ink.colour)
    _paint_keys(canvas, stimulus.keys)


def _paint_keys(canvas: Canvas, keys: tuple[Ink, ...]) -> None:
    """In plain grey: a coloured legend would let people match the ink without naming it."""
    for index, ink in enumerate(keys):
        box: Box = (50.75 - 7.5 * len(keys) + 15 * index, 85, 13.5, 8)
        canvas.block(place(box, canvas.screen), None, LINE)
        canvas.text(str(index + 1), (box[0], 85, 3.5, 8), 3.4, SOFT)
        canvas.text(ink.name, (box[0] + 3.5, 85, 9.5, 8), 3.4, SOFT, align=LEFT)
