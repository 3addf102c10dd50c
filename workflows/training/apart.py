"""Training in a process of its own, so that the window neither loads the learners nor waits."""

import itertools
import json
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from study.errors import StresslabError
from workflows.progress import Progress
from workflows.training.options import Options


def train_apart(options: Options, progress: Progress) -> Path:
    """Returns the model's file. If `progress` raises, the training and its workers are ended."""
    command = [sys.executable, "-P", "-m", __name__, options.model_dump_json()]
    lines, share = queue.SimpleQueue[bytes](), 0.0
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as child,
    ):
        reader = threading.Thread(target=_pass_on, args=(child.stdout, lines), daemon=True)
        reader.start()
        try:
            while True:
                progress(share)
                with suppress(queue.Empty):
                    if "share" not in (message := json.loads(lines.get(timeout=0.1))):
                        break
                    share = message["share"]
        finally:
            _end_with_workers(child.pid)
            reader.join(5)
        if "model" in message:
            return Path(message["model"])
        log.seek(0)
        last_words = b"".join(log.read().splitlines()[-1:]).decode(errors="replace")
        raise StresslabError(
            message.get("problem") or f"The training stopped unexpectedly ({last_words})."
        )


def _pass_on(output: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    for line in itertools.chain(output, [b"{}"]):
        lines.put(line)


def _end_with_workers(process_id: int) -> None:
    with suppress(psutil.Error):
        for process in [
            *psutil.Process(process_id).children(recursive=True),
            psutil.Process(process_id),
        ]:
            with suppress(psutil.Error):
                process.kill()


def _main() -> None:
    def say(**message: object) -> None:
        print(json.dumps(message), flush=True)

    def end_with_the_window() -> None:
        sys.stdin.read()
        _end_with_workers(psutil.Process().pid)

    from workflows.training.saving import train_and_save

    threading.Thread(target=end_with_the_window, daemon=True).start()
    try:
        _, files = train_and_save(
            Options.model_validate_json(sys.argv[1]), lambda share: say(share=share)
        )
        say(model=str(files[0]))
    except StresslabError as error:
        say(problem=str(error))
    threading.Event().wait()  # to be ended together with its workers


if __name__ == "__main__":
    _main()
