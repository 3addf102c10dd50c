"""Keeping Python’s search for garbage, which holds every thread, from holding the window."""

import gc
import threading
import weakref
from collections.abc import Iterable

# In collections of the younger objects. By default it is 10, which any long job soon reaches.
_SELDOM = 1000
_OTHER_HOLDERS_GO_S = 2


def collect_between_screens_from_now() -> None:
    """What is loaded by now is never looked through again."""
    gc.freeze()
    young, middling, _ = gc.get_threshold()
    gc.set_threshold(young, middling, _SELDOM)


def collect_after_a_screen() -> None:
    """Little is alive then, so it is quick."""
    if gc.get_threshold()[2] == _SELDOM:
        gc.collect()


def free_gradually(parts: Iterable[object], whole: object) -> None:
    """Once `whole` has gone, its thousands of parts go one by one, on another thread."""
    kept = list(parts)

    def free() -> None:
        while kept:
            kept.pop()

    later = threading.Timer(_OTHER_HOLDERS_GO_S, free)
    later.daemon = True
    weakref.finalize(whole, later.start).atexit = False
