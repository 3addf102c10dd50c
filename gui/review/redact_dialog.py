"""Asking once before a stretch of the voice goes for good, and following that to its end."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.look.dialog import Question
from study.errors import StresslabError
from study.progress import CancelledError, Progress
from study.signals import Span
from workflows.redact import redact
from workflows.wording import clock_time


class RedactDialog(Question):
    beginning = Signal()
    ended = Signal(str)  # with what came of it, however it ended

    def __init__(
        self, path: Path, span: Span, is_in_use: Callable[[], bool], parent: QWidget
    ) -> None:
        """Windows cannot replace a file that is open, so its readers must let go at `beginning`."""
        detail = (
            f"The voice from {clock_time(span[0])} to {clock_time(span[1])} is removed from this"
            " session, its turns and its backups. That cannot be undone."
        )
        super().__init__(parent, "Redact for good?", detail, "Redact")
        self._path, self._span, self._outcome = path, span, ""
        self._is_in_use = is_in_use
        self.go.clicked.connect(self._begin)

    def _begin(self) -> None:
        self.go.setEnabled(False)
        self.finished.connect(lambda: self.ended.emit(self._outcome))
        self.beginning.emit()
        self.tasks.run("Redacting…", self._work, self._end)

    def _work(self, progress: Progress) -> str:
        try:
            while self._is_in_use():
                progress(0)
                time.sleep(0.05)
            return redact(self._path, self._span, progress)
        except CancelledError:
            return "▲ Stopped. Nothing was redacted."
        except StresslabError as error:
            return f"▲ {error}"

    def _end(self, outcome: str) -> None:
        self._outcome = outcome
        self.accept()
