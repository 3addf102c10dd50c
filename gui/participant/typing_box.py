"""The box for a typed answer. It is a real one, so that accents and screen keyboards work."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.participant.answering import paint_buttons
from gui.participant.canvas import BACKGROUND, SOFT, TEXT, Box, Canvas, place, unit_of
from protocol.prompts import LONGEST_ANSWER, Typing

_BOX: Box = (16, 34, 68, 34)


class TypingBox(QPlainTextEdit):
    answered = Signal(object)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.question: Typing | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.textChanged.connect(view.update)
        self.hide()

    @property
    def value(self) -> str | None:
        return self.toPlainText().strip()[:LONGEST_ANSWER] or None

    def ask(self, question: Typing) -> None:
        """What was typed outlasts a pause, but not its question."""
        if question is not self.question:
            self.question = question
            self.clear()

    def fit(self, screen: QRectF) -> None:
        self.setGeometry(place(_BOX, screen).toRect())
        unit = round(unit_of(screen))
        self.setStyleSheet(
            f"QPlainTextEdit {{ color: {TEXT}; background: {BACKGROUND}; padding: {unit}px;"
            f" border: 2px solid {SOFT}; font-size: {max(9, 4 * unit)}px; }}"
        )

    def paint_around(self, canvas: Canvas, question: Typing) -> None:
        canvas.text(question.question, (6, 9, 88, 15), 5.5, bold=True)
        canvas.text("Type your answer. Leave out names.", (8, 26, 84, 5), 2.8, SOFT)
        paint_buttons(canvas, "Confirm  ·  Enter", answered=self.value is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.value:
                self.answered.emit(self.value)
        elif event.key() == Qt.Key.Key_Delete and not (self.value or event.isAutoRepeat()):
            self.answered.emit(None)
        else:
            super().keyPressEvent(event)
