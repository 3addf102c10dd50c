"""Letting one process serve one session, or a whole team's.

Fifty interpreters would take half a minute to start and several gigabytes, so a team has one
process for its recorders and one for its scorers, with a thread for each session.
"""

import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from study.error_log import log_unexpected_errors


def take_standard_input() -> BinaryIO:
    """Under another number. On Windows, loading NumPy or SciPy hangs while a thread waits on it.

    https://github.com/numpy/numpy/issues/24290
    """
    taken = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def serve(
    work: Callable[[Sequence[str]], bool], stopped: Callable[[], bool] = lambda: False
) -> None:
    """Do the work for the command line or, with none, for each line of JSON on standard input.

    Its arguments begin with the study and the session, and it returns whether it went well.
    """
    log_unexpected_errors()
    if sys.argv[1:]:
        sys.exit(not work(sys.argv[1:]))
    threads: dict[str, threading.Thread] = {}
    for arguments in map(json.loads, take_standard_input()):
        if stopped():
            break
        if not (arguments[1] in threads and threads[arguments[1]].is_alive()):
            threads[arguments[1]] = threading.Thread(target=work, args=(arguments,))
            threads[arguments[1]].start()
    for thread in threads.values():
        thread.join()
