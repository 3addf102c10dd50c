"""The box for a typed answer. It is a real one, so that accents and screen keyboards work."""

import math
import time

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.participant.answering import paint_buttons
from gui.participant.canvas import BACKGROUND, RIGHT, SOFT, TEXT, Box, Canvas, place, unit_of
from protocol.prompts import LONGEST_ANSWER, Typing

_BOX: Box = (16, 34, 68, 34)
# One Del too many, while rubbing out, must not decline the question.
_STILL_EDITING_S = 2.0


class TypingBox(QPlainTextEdit):
    answered = Signal(object)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.question: Typing | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._edited_at = -math.inf
        self.textChanged.connect(self._keep_within_limit)
        self.textChanged.connect(view.update)
        self.hide()

    @property
    def value(self) -> str | None:
        return self.toPlainText().strip() or None

    def ask(self, question: Typing) -> None:
        """What was typed outlasts a pause, but not its question."""
        if question is not self.question:
            self.question, self._edited_at = question, -math.inf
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
        if (length := len(self.toPlainText())) > 0.9 * LONGEST_ANSWER:
            canvas.text(f"{length} / {LONGEST_ANSWER}", (64, 68, 20, 5), 2.8, SOFT, align=RIGHT)
        paint_buttons(canvas, "Confirm  ·  Enter", answered=self.value is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.value:
                self.answered.emit(self.value)
        elif event.key() == Qt.Key.Key_Delete and not self.toPlainText():
            if time.monotonic() - self._edited_at > _STILL_EDITING_S and not event.isAutoRepeat():
                self.answered.emit(None)
        else:
            self._edited_at = time.monotonic()
            super().keyPressEvent(event)

    def _keep_within_limit(self) -> None:
        """What has just been typed or pasted gives way, and never what was there."""
        if (excess := len(self.toPlainText()) - LONGEST_ANSWER) > 0:
            cursor = QTextCursor(self.document())
            cursor.setPosition(max(excess, self.textCursor().position()))
            cursor.movePosition(cursor.MoveOperation.Left, cursor.MoveMode.KeepAnchor, excess)
            cursor.removeSelectedText()
