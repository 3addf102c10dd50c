"""A choice among words, the points of a scale, or nine manikins."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt

from gui.participant.answering import Answering, paint_buttons
from gui.participant.canvas import ACCENT_FILL, LEFT, LINE, RIGHT, SOFT, TEXT, Box, Canvas, place
from gui.participant.manikins import paint_manikin
from protocol.prompts import Choice


class Choosing(Answering):
    nudges = Answering.nudges | {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}
    digits_join_within_s = 1.0

    def __init__(self, choice: Choice) -> None:
        super().__init__(1, count := len(choice.options))
        self._choice, self._is_scale = choice, isinstance(choice.options[0], int)
        self.boxes = (
            _in_a_row(count, tall=bool(choice.manikin)) if self._is_scale else _listed(count)
        )

    @property
    def value(self) -> object:
        return None if self.number is None else self._choice.options[self.number - 1]

    def takes(self, position: QPointF, screen: QRectF) -> bool:
        return any(place(box, screen).contains(position) for box in self.boxes)

    def point_at(self, position: QPointF, screen: QRectF) -> None:
        for number, box in enumerate(self.boxes, start=1):
            if place(box, screen).contains(position):
                self.move_to(number)

    def paint(self, canvas: Canvas) -> None:
        choice = self._choice
        canvas.text(choice.question, (6, 7, 88, 15), 5.5, bold=True)
        canvas.text("Click your answer, or type its number.", (8, 22, 84, 5), 2.8, SOFT)
        for number, (box, option) in enumerate(zip(self.boxes, choice.options, strict=True), 1):
            chosen, (left, top, width, height) = number == self.number, box
            canvas.block(place(box, canvas.screen), ACCENT_FILL if chosen else None, LINE)
            tick = "✓" * chosen
            if isinstance(option, str):
                canvas.text(str(number), (left, top, 5, height), 3, TEXT if chosen else SOFT)
                words = left + 5, top, width - 10, height
                canvas.text(option, words, 3.8, bold=chosen, align=LEFT)
                canvas.text(tick, (left + width - 5, top, 5, height), 3.8)
            else:
                foot = 8 if choice.manikin else height
                canvas.text(
                    f"{tick}{option}", (left, top + height - foot, width, foot), 4.2, bold=chosen
                )
            if choice.manikin:
                area = place((left, top + 1, width, height - 9), canvas.screen)
                paint_manikin(canvas.painter, area, choice.manikin, (number - 1) / 8)
        if self._is_scale:
            left, top, _, height = self.boxes[0]
            canvas.text(choice.low, (left, top + height + 1, 49 - left, 8), 3.3, SOFT, align=LEFT)
            canvas.text(choice.high, (51, top + height + 1, 49 - left, 8), 3.3, SOFT, align=RIGHT)
        paint_buttons(canvas, "Confirm  ·  Space", answered=self.number is not None)


def _in_a_row(count: int, *, tall: bool) -> list[Box]:
    pitch = min(13, 92 / count)
    top, height = (31, 31) if tall else (39, 15)
    return [(50.4 + pitch * (n - count / 2), top, pitch - 0.8, height) for n in range(count)]


def _listed(count: int) -> list[Box]:
    """Down each column, and then across."""
    columns = math.ceil(count / 6)
    rows, width = math.ceil(count / columns), min(50, 90 / columns)
    pitch = min(11, 43 / rows)
    left, top = 50.5 - width * columns / 2, 50.5 - pitch * rows / 2
    return [
        (left + width * (n // rows), top + pitch * (n % rows), width - 1, pitch - 1)
        for n in range(count)
    ]
