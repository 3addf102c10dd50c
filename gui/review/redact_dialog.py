"""Asking once before a stretch of the voice goes for good, and following that to its end."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.look.dialog import Dialog
from gui.look.widgets import button, column, fill, label, row
from study.errors import StresslabError
from study.progress import CancelledError, Progress
from study.signals import Span
from workflows.redact import redact
from workflows.wording import clock_time


class RedactDialog(Dialog):
    beginning = Signal()
    ended = Signal(str)  # with what came of it, however it ended

    def __init__(
        self, path: Path, span: Span, is_in_use: Callable[[], bool], parent: QWidget
    ) -> None:
        """Windows cannot replace a file that is open, so its readers must let go at `beginning`."""
        super().__init__("Redact for good?", parent, 36)
        self._path, self._span, self._outcome = path, span, ""
        self._is_in_use = is_in_use
        detail = (
            f"The voice from {clock_time(span[0])} to {clock_time(span[1])} is removed from this"
            " session, its turns and its backups. That cannot be undone."
        )
        cancel, self._go = button("Cancel", self.reject), button("Redact", self._begin, "danger")
        cancel.setDefault(True)
        words = label(self.windowTitle(), "title"), label(detail, wrap=True)
        fill(self, column(*words, self.tasks, row(1, cancel, self._go)), 20)

    def _begin(self) -> None:
        self._go.setEnabled(False)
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
