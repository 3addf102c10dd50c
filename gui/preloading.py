"""Loading the screens' code after the window is up, so that neither start nor click waits for it.

It is done on the window's own thread, a module at a time, since two threads that import one
package at once can each be handed half of it.
"""

import importlib
import pkgutil
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

import gui

_PAUSE_MS = 1  # lets keys, clicks and painting go first


def preload() -> None:
    for _ in _imports():
        pass


def preload_when_idle(owner: QObject) -> None:
    imports, timer = _imports(), QTimer(owner, interval=_PAUSE_MS)

    def load_one() -> None:
        if next(imports, None) is None:
            timer.stop()

    timer.timeout.connect(load_one)
    timer.start()


def _imports() -> Iterator[object]:
    for module in pkgutil.walk_packages(gui.__path__, "gui."):
        yield importlib.import_module(module.name)
