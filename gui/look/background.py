"""Doing something slow without holding the window."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from study.errors import StresslabError


class Background(QObject):
    """The signals arrive on the window's thread, and not at all if the parent has gone."""

    done = Signal(object)
    failed = Signal(str)

    def start(self, work: Callable[[], Any]) -> None:
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            signal, result = "done", work()
        except StresslabError as error:
            signal, result = "failed", str(error)
        with suppress(RuntimeError):  # Qt has deleted this object with its parent
            getattr(self, signal).emit(result)
