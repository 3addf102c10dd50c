"""Loading the screens' code once the window is up, so that neither start nor click waits."""

import builtins
import gc
import importlib
import pkgutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets

import gui
from gui.look.background import share_the_interpreter

# Each takes up to half a second, so they are loaded on another thread.
_LIBRARIES = "scipy.special", "scipy.ndimage", "scipy.stats", "scipy.signal", "bs4", "pandas"
_INTERTWINED = {"scipy", "bs4", "pandas", "pyarrow"}
_PARTS = """pyqtgraph protocol.run protocol.blocks protocol.definition acquisition.discovery
cryptography.x509 segno"""


def preloading() -> Iterator[object]:
    """For the window's own thread. No step is long."""
    gc.disable()  # each full collection would hold the window to look through all that is new
    try:
        yield from _libraries()
        for qt in (QtCore, QtGui, QtWidgets):  # pyqtgraph would have all their classes made at once
            yield from (getattr(qt, name) for name in dir(qt))
        yield from map(importlib.import_module, _PARTS.split())
        for module in pkgutil.walk_packages(gui.__path__, "gui."):
            if module.name != "gui.self_test":
                yield importlib.import_module(module.name)
        yield from _shipped_files()
        gc.freeze()
    finally:
        gc.enable()


def _libraries() -> Iterator[object]:
    """Two threads that import parts of one package at once can each be handed half of it, so
    until these are in, whoever imports one of them takes their turn."""
    plain_import, turn = builtins.__import__, threading.RLock()

    def import_in_turn(name: str, *arguments: Any, **options: Any) -> Any:
        # The import system cannot see this lock, and so could not break a deadlock with it.
        has_turn = name.partition(".")[0] in _INTERTWINED and turn.acquire(timeout=5)
        try:
            return plain_import(name, *arguments, **options)
        finally:
            if has_turn:
                turn.release()

    share_the_interpreter()
    builtins.__import__ = import_in_turn
    try:
        with ThreadPoolExecutor(1) as thread:
            for name in _LIBRARIES:
                loading = thread.submit(import_in_turn, name)
                while wait([loading], timeout=0.01).not_done:
                    yield None
    finally:
        builtins.__import__ = plain_import


def _shipped_files() -> Iterator[object]:
    """Their readers keep what they have parsed."""
    from protocol.catalogue import language_names
    from protocol.definition import SHIPPED, load_protocol

    yield from map(load_protocol, SHIPPED.glob("*.toml"))
    yield language_names(SHIPPED.with_name("languages"))
