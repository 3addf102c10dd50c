"""A log of unexpected errors, outside any study, for whoever is asked to mend them.

It holds where in the code each arose, and never its message: that may name a participant, and an
erasure cannot reach this file.
"""

import faulthandler
import os
import platform
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from types import TracebackType

import platformdirs

_QUIET_S = 10.0  # an error that comes back sooner, as from a timer, is not news
_MOST_BYTES = 2_000_000


def error_log_path() -> Path:
    return platformdirs.user_log_path("stresslab", appauthor=False) / "errors.log"


def log_unexpected_errors(tell: Callable[[BaseException], None] = lambda _: None) -> None:
    """For all of this process's threads; `tell` is called on the one that failed."""
    last_seen_at: dict[str, float] = {}

    def note(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        place, now = _place_of(error), time.monotonic()
        is_news = now - last_seen_at.get(place, -_QUIET_S) >= _QUIET_S
        last_seen_at[place] = now
        if is_news:
            sys.__excepthook__(kind, error, trace)
        if is_news and isinstance(error, Exception):
            with suppress(OSError):  # a full disk may be the very cause
                _append(place)
            tell(error)

    sys.excepthook = note
    threading.excepthook = lambda failure: note(
        failure.exc_type, failure.exc_value or failure.exc_type(), failure.exc_traceback
    )
    with suppress(OSError):
        faulthandler.enable(_open_log())


def _place_of(error: BaseException) -> str:
    cause = error.__cause__ or error.__context__
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{_place_of(cause) if cause else ''}{frames}{type(error).__name__}\n"


def _open_log() -> int:
    (path := error_log_path()).parent.mkdir(parents=True, exist_ok=True)
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def _append(place: str) -> None:
    with open(_open_log(), "a", encoding="utf-8", errors="replace") as log:
        if log.tell() > _MOST_BYTES:
            log.truncate(0)
        when = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        log.write(f"\n{when}  Stresslab {version('stresslab')} on {platform.platform()}\n{place}")
