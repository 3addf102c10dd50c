"""Loading the screens' code on another thread, so that it holds neither the start nor a click."""

import builtins
import gc
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate

from PySide6 import QtCore, QtGui, QtWidgets

import gui
from gui.garbage import collect_between_screens_from_now
from gui.look.background import share_the_interpreter
from gui.look.dialog import wait_until

if TYPE_CHECKING:
    from gui.main_window import MainWindow

type _Method[**Given] = Callable[Concatenate[MainWindow, Given], None]

_SOONEST_WANTED = "gui.setup.screen", "gui.session.flow", "gui.review.screen"
_USED_LATER = "bs4", "pandas"
_INTERTWINED = {"scipy", "bs4", "pandas", "pyarrow"}
_unloaded: list[str] = []


def preloading() -> Iterator[object]:
    """Steps for the window's own thread, none of them long."""
    screens = (module.name for module in pkgutil.walk_packages(gui.__path__, "gui."))
    _unloaded[:] = dict.fromkeys([*_SOONEST_WANTED, *screens, *_USED_LATER])
    _unloaded.remove("gui.self_test")
    share_the_interpreter()
    gc.disable()  # each full collection would hold the window to look through all that is new
    try:
        for qt in (QtCore, QtGui, QtWidgets):  # pyqtgraph would have all their classes made at once
            yield from (getattr(qt, name) for name in dir(qt))
        with _importing_in_turns(), ThreadPoolExecutor(1) as thread:
            while _unloaded:
                loading = thread.submit(_load, name := _unloaded[0])
                while wait([loading], timeout=0.01).not_done:
                    yield None
                _unloaded.remove(name)
                yield None
        collect_between_screens_from_now()
    finally:
        _unloaded.clear()
        gc.enable()


def once_loaded[**Given](module: str) -> Callable[[_Method[Given]], _Method[Given]]:
    """If that module has yet to be loaded, it goes next, and the window's method waits for it."""

    def decorate(show: _Method[Given]) -> _Method[Given]:
        @wraps(show)
        def show_in_time(window: MainWindow, /, *given: Given.args, **named: Given.kwargs) -> None:
            go = partial(show, window, *given, **named)
            if module in _unloaded:
                _unloaded.sort(key=lambda name: name != module)
                wait_until(window, lambda: module not in _unloaded, go, window.stay)
            else:
                go()

        return show_in_time

    return decorate


def _load(name: str) -> None:
    """A screen's module may define `preload`, to read files ahead as well."""
    __import__(name)
    getattr(sys.modules[name], "preload", lambda: None)()


@contextmanager
def _importing_in_turns() -> Iterator[None]:
    """Two threads that import parts of one package at once can each be handed half of it."""
    plain_import, turn = builtins.__import__, threading.RLock()

    def import_in_turn(name: str, *arguments: Any, **options: Any) -> Any:
        # The import system cannot see this lock, and so could not break a deadlock with it.
        has_turn = name.partition(".")[0] in _INTERTWINED and turn.acquire(timeout=5)
        try:
            return plain_import(name, *arguments, **options)
        finally:
            if has_turn:
                turn.release()

    builtins.__import__ = import_in_turn
    try:
        yield
    finally:
        builtins.__import__ = plain_import
