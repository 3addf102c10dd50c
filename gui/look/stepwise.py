"""Long work that must be done on the window's own thread, a little at a time."""

import time
from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

_SLICE_S = 0.02
_BREATH_MS = 8


def paint_next_turn(widget: QWidget) -> None:
    """So that keys and clicks get a turn between building what it holds and painting that."""
    widget.setUpdatesEnabled(False)
    QTimer.singleShot(1, widget, partial(widget.setUpdatesEnabled, True))


class Stepwise(QTimer):
    """Keys, clicks and painting get their turn between the steps. It is active until the last."""

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._steps: Iterator[object] = iter(())
        self._rested_at, self._has_given_way = 0.0, False
        self.timeout.connect(self._take_some)

    def run(self, steps: Iterable[object]) -> None:
        """In place of whatever is left of the last."""
        self._steps, self._rested_at = iter(steps), 0.0
        self.start(1)

    def _take_some(self) -> None:
        """If the window has only just done something long, it is left its next turn."""
        began_at = time.perf_counter()
        if not self._has_given_way and began_at - self._rested_at > _SLICE_S:
            self._has_given_way = True
            self.start(_BREATH_MS)
            return
        self._has_given_way = False
        for _ in self._steps:
            self._rested_at = time.perf_counter()
            if self._rested_at > began_at + _SLICE_S / 2:
                if self.isActive():
                    self.start(1)  # from now, so that whatever fell due meanwhile goes first
                return
        self.stop()
