"""Long work that must be done on the window's own thread, a little at a time."""

import time
from collections.abc import Iterable, Iterator

from PySide6.QtCore import QObject, QTimer

_SLICE_S = 0.02


class Stepwise(QTimer):
    """Keys, clicks and painting get their turn between the steps. It is active until the last."""

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner, interval=1)
        self._steps: Iterator[object] = iter(())
        self.timeout.connect(self._take_some)

    def run(self, steps: Iterable[object]) -> None:
        """In place of whatever is left of the last."""
        self._steps = iter(steps)
        self.start()

    def _take_some(self) -> None:
        until = time.perf_counter() + _SLICE_S
        for _ in self._steps:
            if time.perf_counter() > until:
                return
        self.stop()
