"""A part of the overview that works only while it can be seen."""

import threading
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gui.look.task_bar import TaskBar
from study.progress import CancelledError, Progress


class LazyPanel(QWidget):
    """Its work starts when it is shown, stops when it is hidden, and goes on when it is back."""

    def __init__(self, doing: str) -> None:
        super().__init__()
        self.tasks, self._doing, self._due = TaskBar(), doing, True
        self._gone = gone = threading.Event()
        self.destroyed.connect(lambda: gone.set())

    def reload(self) -> None:
        self._due = True
        self.tasks.cancel()
        self._start()

    def showEvent(self, event: QShowEvent) -> None:
        self._start()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.tasks.busy and not event.spontaneous():  # it is being left, not minimised
            self._due = True
            self.tasks.cancel()

    def _work(self, progress: Progress) -> Any:
        """Runs on another thread."""
        raise NotImplementedError

    def _show_result(self, result: Any) -> None:
        raise NotImplementedError

    def _start(self) -> None:
        if self._due and self.isVisible() and not self.tasks.busy:
            self._due = False
            self.tasks.run(self._doing, self._watched, self._show_result, self._start_soon)

    def _start_soon(self) -> None:
        QTimer.singleShot(0, self, self._start)

    def _watched(self, progress: Progress) -> Any:
        def watch(share: float) -> None:
            if self._gone.is_set():
                raise CancelledError
            progress(share)

        return self._work(watch)
