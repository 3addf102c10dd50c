"""A job in a process of its own, so that the window neither loads its libraries nor waits."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import IO, Any, Literal

import psutil

from acquisition.hosting import take_standard_input
from study.error_log import log_unexpected_errors
from study.errors import StresslabError
from study.progress import Progress
from workflows.children import start_module

NICENESS = 10

_Kind = Literal["share", "result", "problem", "done", "lost"]


def run_apart[Result](
    job: Callable[[Progress], Iterable[Result]], progress: Progress
) -> Generator[Result]:
    """The job's results as they come. If `progress` raises, the job and its workers are ended."""
    messages, share = queue.SimpleQueue[tuple[_Kind, Any]](), 0.0
    with (
        tempfile.TemporaryFile() as log,
        start_module(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as child,
    ):
        reader = threading.Thread(target=_pass_on, args=(child.stdout, messages), daemon=True)
        reader.start()
        try:
            assert child.stdin
            pickle.dump(job, child.stdin)
            child.stdin.flush()
            while True:
                progress(share)
                try:
                    kind, content = messages.get(timeout=0.1)
                except queue.Empty:
                    continue
                if kind == "share":
                    share = content
                elif kind == "result":
                    yield content
                else:
                    break
        finally:
            _end_with_workers(child.pid)
            reader.join(5)
        if kind != "done":
            log.seek(0)
            last_words = b"".join(log.read().splitlines()[-1:]).decode(errors="replace")
            raise StresslabError(content or f"The work stopped unexpectedly ({last_words}).")


def _pass_on(output: IO[bytes], messages: queue.SimpleQueue[tuple[_Kind, Any]]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(output))
    messages.put(("lost", None))


def _end_with_workers(process_id: int) -> None:
    with suppress(psutil.Error):
        leader = psutil.Process(process_id)
        for process in (processes := [*leader.children(recursive=True), leader]):
            with suppress(psutil.Error):
                process.kill()
        if sys.platform == "win32":  # their drafts cannot be removed while they hold them open
            psutil.wait_procs(processes, timeout=5)


def _give_way() -> None:
    """To the window and the recorder, since a job and its workers fill every core."""
    own = psutil.Process()
    if sys.platform == "win32":
        own.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        own.nice(max(own.nice(), NICENESS))


def _main() -> None:
    # Whatever a library prints goes to the log, and not among the messages.
    orders, output = take_standard_input(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    log_unexpected_errors()
    _give_way()

    def say(kind: _Kind, content: object = None) -> None:
        output.write(pickle.dumps((kind, content)))
        output.flush()

    def end_with_the_window() -> None:
        os.read(orders.fileno(), 1)
        _end_with_workers(os.getpid())

    job = pickle.load(orders)
    threading.Thread(target=end_with_the_window, daemon=True).start()
    try:
        for result in job(lambda share: say("share", share)):
            say("result", result)
        say("done")
    except StresslabError as error:
        say("problem", str(error))
    threading.Event().wait()  # to be ended together with its workers


if __name__ == "__main__":
    _main()
