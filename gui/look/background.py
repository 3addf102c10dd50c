"""Doing something slow without holding the window."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.look.stepwise import Stepwise
from study.errors import StresslabError

_LONGEST_WAIT_S = 0.2


def share_the_interpreter() -> None:
    """The window waits this long for a busy thread whenever Qt calls Python; by default, 5 ms."""
    sys.setswitchinterval(0.0002)


class Background(QObject):
    """The signals arrive on the window's thread, and not at all if the parent has gone."""

    done = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._painted, self._giving_way = threading.Event(), Stepwise(self)

    def start(self, work: Callable[[], Any]) -> None:
        """It begins once the window is painted, which is slow beside a busy thread."""
        share_the_interpreter()
        self._painted.clear()
        self._giving_way.run(self._letting_it_begin())
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _letting_it_begin(self) -> Iterator[None]:
        self._painted.set()
        yield

    def _run(self, work: Callable[[], Any]) -> None:
        self._painted.wait(_LONGEST_WAIT_S)
        try:
            self._emit("done", work())
        except StresslabError as error:
            self._emit("failed", str(error))
        except Exception as error:
            self._emit("failed", f"That failed unexpectedly ({error}); please report it.")
            raise

    def _emit(self, signal: str, result: object) -> None:
        with suppress(RuntimeError):  # Qt has deleted this object with its parent
            getattr(self, signal).emit(result)
