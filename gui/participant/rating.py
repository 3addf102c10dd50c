"""The 0-100 scale: a bare line with end labels, and no thumb until it is touched."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from gui.participant.answering import Answering, paint_buttons
from gui.participant.canvas import ACCENT, LEFT, RIGHT, SOFT, Box, Canvas, place
from protocol.prompts import Scale

LINE_BOX: Box = (12, 47.6, 76, 0.8)
TOUCH_BOX: Box = (6, 38, 88, 20)


class Rating(Answering):
    def __init__(self, scale: Scale) -> None:
        super().__init__(0, 100)
        self.scale = scale

    def takes(self, position: QPointF, screen: QRectF) -> bool:
        return place(TOUCH_BOX, screen).contains(position)

    def point_at(self, position: QPointF, screen: QRectF) -> None:
        line = place(LINE_BOX, screen)
        self.move_to(round(100 * (position.x() - line.left()) / line.width()))

    def paint(self, canvas: Canvas) -> None:
        canvas.text(self.scale.question, (8, 14, 84, 16), 6, bold=True)
        line = place(LINE_BOX, canvas.screen)
        canvas.block(line, SOFT)
        canvas.text(f"0\n{self.scale.low}", (12, 52, 35, 10), 3.3, SOFT, align=LEFT)
        canvas.text(f"100\n{self.scale.high}", (53, 52, 35, 10), 3.3, SOFT, align=RIGHT)
        if self.number is None:
            canvas.text("Click on the line, or type a number.", (8, 35, 84, 7), 3.2, SOFT)
        else:
            across = LINE_BOX[0] + LINE_BOX[2] * self.number / 100
            canvas.text(str(self.number), (across - 6, 35, 12, 9), 6, ACCENT, bold=True)
            canvas.painter.setBrush(QColor(ACCENT))
            canvas.painter.setPen(Qt.PenStyle.NoPen)
            centre = QPointF(line.left() + line.width() * self.number / 100, line.center().y())
            canvas.painter.drawEllipse(centre, 2.2 * canvas.unit, 2.2 * canvas.unit)
        paint_buttons(canvas, "Confirm  ·  Space", answered=self.number is not None)
