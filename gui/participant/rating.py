"""The 0-100 scale: a bare line with end labels, and no thumb until it is touched."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from gui.participant.canvas import ACCENT, LEFT, RIGHT, SOFT, Box, Canvas, place
from protocol.prompts import Scale

LINE_BOX: Box = (12, 47.6, 76, 0.8)
TOUCH_BOX: Box = (6, 38, 88, 20)
CONFIRM_BOX: Box = (37, 72, 26, 9)
SKIP_BOX: Box = (40, 85, 20, 6)

_NUDGES = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


class Rating:
    def __init__(self, scale: Scale) -> None:
        self.scale = scale
        self.value: int | None = None
        self._digits = ""

    def point_at(self, position: QPointF, screen: QRectF) -> None:
        line = place(LINE_BOX, screen)
        self._move_to(round(100 * (position.x() - line.left()) / line.width()))

    def press(self, key: int, text: str) -> None:
        if text.isascii() and text.isdigit():
            digits = self._digits + text
            self._digits = digits if int(digits) <= 100 else text
            self.value = int(self._digits)
        elif key == Qt.Key.Key_Backspace:
            self.value, self._digits = None, ""
        elif nudge := _NUDGES.get(key):
            # An arrow enters from the end of the line, so that nothing suggests the middle.
            self._move_to((0 if nudge > 0 else 100) if self.value is None else self.value + nudge)

    def paint(self, canvas: Canvas) -> None:
        canvas.text(self.scale.question, (8, 14, 84, 16), 6, bold=True)
        line = place(LINE_BOX, canvas.screen)
        canvas.block(line, SOFT)
        canvas.text(f"0\n{self.scale.low}", (12, 52, 35, 10), 3.3, SOFT, align=LEFT)
        canvas.text(f"100\n{self.scale.high}", (53, 52, 35, 10), 3.3, SOFT, align=RIGHT)
        if self.value is None:
            canvas.text("Click on the line, or type a number.", (8, 35, 84, 7), 3.2, SOFT)
        else:
            across = LINE_BOX[0] + LINE_BOX[2] * self.value / 100
            canvas.text(str(self.value), (across - 6, 35, 12, 9), 6, ACCENT, bold=True)
            canvas.painter.setBrush(QColor(ACCENT))
            canvas.painter.setPen(Qt.PenStyle.NoPen)
            centre = QPointF(line.left() + line.width() * self.value / 100, line.center().y())
            canvas.painter.drawEllipse(centre, 2.2 * canvas.unit, 2.2 * canvas.unit)
        canvas.button(
            "Confirm  ·  Space", CONFIRM_BOX, primary=True, enabled=self.value is not None
        )
        canvas.button("Prefer not to answer", SKIP_BOX, primary=False)

    def _move_to(self, value: int) -> None:
        self.value, self._digits = min(100, max(0, value)), ""
