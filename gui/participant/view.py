"""The participant's screen. It is given a `Display` and nothing else of the session."""

import time

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.participant.canvas import CAUTION, LEFT, LINE, RECORDING, RIGHT, SOFT, Box, Canvas, place
from gui.participant.rating import CONFIRM_BOX, SKIP_BOX, TOUCH_BOX, Rating
from protocol.prompts import Display, Ink, Message, Scale, Stimulus

_CONFIRM_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_CONTINUE_BOX: Box = (37, 68, 26, 9)
# A late key from the task before must not set the thumb of the scale that follows it.
_SCALE_DEAF_S = 0.4
_MICROPHONE = {"recording": "●  Your voice is being recorded", "muted": "Microphone muted"}


class ParticipantView(QWidget):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Stresslab: participant")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.display: Display = Message()
        self.rating: Rating | None = None
        self._shown_at = 0.0
        self._status = ("none", "")
        self._dragging = self._calling = False

    def show_display(self, display: Display) -> None:
        if display != self.display:
            self.display, self._shown_at, self._dragging = display, time.monotonic(), False
            self.rating = Rating(display) if isinstance(display, Scale) else None
            stimulus = isinstance(display, Stimulus)
            self.setCursor(Qt.CursorShape.BlankCursor if stimulus else Qt.CursorShape.ArrowCursor)
            self.update()

    def show_status(self, microphone: str, badge: str) -> None:
        if (microphone, badge) != self._status:
            self._status = microphone, badge
            self.update()

    def call_supervisor(self, calling: bool) -> None:
        if calling != self._calling:
            self._calling = calling
            self.update()

    def present(self) -> bool:
        """Hand the current display to the screen now. False if nobody could have seen it."""
        window = self.window().windowHandle()
        if visible := self.isVisible() and window is not None and window.isExposed():
            self.repaint()
        return visible

    def press(self, event: QKeyEvent) -> None:
        confirms = event.key() in _CONFIRM_KEYS and not event.isAutoRepeat()
        match self.display:
            case Message(continues=True) if confirms:
                self.answered.emit(None)
            case Stimulus(keys=keys) if not event.isAutoRepeat():
                if 0 <= (index := event.key() - Qt.Key.Key_1.value) < len(keys):
                    self.answered.emit(keys[index].name)
            case Scale() if self.rating and time.monotonic() - self._shown_at > _SCALE_DEAF_S:
                if confirms and self.rating.value is not None:
                    self.answered.emit(self.rating.value)
                else:
                    self.rating.press(event.key(), event.text())
                    self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        def within(box: Box) -> bool:
            return place(box, QRectF(self.rect())).contains(event.position())

        continues = isinstance(self.display, Message) and self.display.continues
        self._dragging = bool(self.rating) and within(TOUCH_BOX)
        if self._dragging:
            self.mouseMoveEvent(event)
        elif self.rating and within(CONFIRM_BOX) and self.rating.value is not None:
            self.answered.emit(self.rating.value)
        elif (self.rating and within(SKIP_BOX)) or (continues and within(_CONTINUE_BOX)):
            self.answered.emit(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would land on whatever the first one brought up."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.rating and self._dragging:
            self.rating.point_at(event.position(), QRectF(self.rect()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = Canvas(painter, QRectF(self.rect()))
            match self.display:
                case Message() as message:
                    _paint_message(canvas, message)
                case Stimulus() as stimulus:
                    _paint_stimulus(canvas, stimulus)
                case Scale() if self.rating:
                    self.rating.paint(canvas)
            self._paint_status(canvas)

    def _paint_status(self, canvas: Canvas) -> None:
        microphone, badge = self._status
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
        canvas.text(message.text, (14, 20, 72, 68), 4.8, align=LEFT)
        return
    canvas.text(message.title, (8, 26, 84, 16), 7.5, bold=True)
    top = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
    canvas.text(message.text, (10, 45, 80, 20), 4.4, SOFT, align=top)
    if message.continues:
        canvas.button("Go on  ·  Space", _CONTINUE_BOX, primary=True)
    _paint_keys(canvas, message.keys)


def _paint_stimulus(canvas: Canvas, stimulus: Stimulus) -> None:
    if stimulus.ink is None:
        canvas.text(stimulus.word, (8, 35, 84, 24), 7, SOFT)
    elif stimulus.word:
        canvas.text(stimulus.word, (4, 30, 92, 34), 19, stimulus.ink.colour, bold=True)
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
        canvas.text(f"{index + 1}   {ink.name}", box, 3.4, SOFT)
