"""Loading the screens' code after the window is up, so that neither start nor click waits for it.

It is done on the window's own thread, a module at a time, since two threads that import one
package at once can each be handed half of it.
"""

import gc
import importlib
import pkgutil
from collections.abc import Iterator

import gui

# Each needs those before it, so that no one step is long.
_LIBRARIES = """numpy.fft numpy.random numpy.ma numpy.testing numpy.f2py
scipy.sparse scipy.linalg scipy.special scipy.spatial scipy.fft scipy.optimize scipy.interpolate
scipy.integrate scipy.ndimage scipy.stats scipy.signal bs4 pyqtgraph pyarrow pandas"""


def preloading() -> Iterator[object]:
    yield from map(importlib.import_module, _LIBRARIES.split())
    for module in pkgutil.walk_packages(gui.__path__, "gui."):
        yield importlib.import_module(module.name)
    yield from _shipped_files()
    gc.freeze()  # or each full collection would hold the window to look through all of that


def _shipped_files() -> Iterator[object]:
    """Their readers keep what they have parsed."""
    from protocol.catalogue import language_names
    from protocol.definition import SHIPPED, load_protocol

    yield from map(load_protocol, SHIPPED.glob("*.toml"))
    yield language_names(SHIPPED.with_name("languages"))
