"""What every question on the screen has: a number that keys can set, and two buttons."""

import math
import time

from PySide6.QtCore import QPointF, QRectF, Qt

from gui.participant.canvas import Box, Canvas

CONFIRM_BOX: Box = (35, 74, 30, 9)
SKIP_BOX: Box = (33, 87, 34, 7)

_NUDGES = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


def paint_buttons(canvas: Canvas, confirm: str, *, answered: bool) -> None:
    canvas.button(confirm, CONFIRM_BOX, primary=True, enabled=answered)
    canvas.button("Prefer not to answer  ·  Del", SKIP_BOX, primary=False)


class Answering:
    """Nothing is chosen until it is touched."""

    nudges = _NUDGES
    digits_join_within_s = math.inf

    def __init__(self, lowest: int, highest: int) -> None:
        self._lowest, self._highest = lowest, highest
        self.number: int | None = None
        self._digits, self._typed_at = "", 0.0

    @property
    def value(self) -> object:
        return self.number

    def takes(self, position: QPointF, screen: QRectF) -> bool:
        raise NotImplementedError

    def point_at(self, position: QPointF, screen: QRectF) -> None:
        raise NotImplementedError

    def paint(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def press(self, key: int, text: str) -> None:
        if text.isascii() and text.isdigit():
            joins = time.monotonic() - self._typed_at < self.digits_join_within_s
            for digits in (self._digits * joins + text, text):
                if self._lowest <= int(digits) <= self._highest:
                    self.number, self._digits, self._typed_at = (
                        int(digits),
                        digits,
                        time.monotonic(),
                    )
                    break
        elif key == Qt.Key.Key_Backspace:
            self.number, self._digits = None, ""
        elif nudge := self.nudges.get(key):
            # An arrow enters from the end, so that nothing suggests the middle.
            end = self._lowest if nudge > 0 else self._highest
            self.move_to(end if self.number is None else self.number + nudge)

    def move_to(self, number: int) -> None:
        self.number, self._digits = min(self._highest, max(self._lowest, number)), ""
