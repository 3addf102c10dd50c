"""Starting Stresslab's other processes, and starting them again."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.spawn import get_executable
from pathlib import Path
from typing import Any

_RESTART_EVERY_S = 1.0
_OPEN_FILES = 4096


def start_module(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """It and its workers import from where this process does, whatever the current folder holds.

    The desktop app answers to `-m` as Python does. The options are those of `Popen`.
    """
    return subprocess.Popen(
        [get_executable(), "-m", module, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **options,
    )


def allow_many_open_files() -> None:
    """For this process and its children. macOS starts with 256, too few for a large team."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


class Child:
    """A process in a session of its own, so that neither Ctrl+C nor a closed terminal ends it."""

    def __init__(self, module: str, *arguments: Path) -> None:
        self._module, self._arguments = module, list(map(str, arguments))
        self.process: subprocess.Popen[bytes] | None = None
        self._started_at = -_RESTART_EVERY_S
        self._failures = 0

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    @property
    def failures(self) -> int:
        """In a row, not counting kills."""
        return self._failures

    def start(self, *options: str) -> None:
        """Does nothing if it runs, or has only just been tried."""
        if not self.running and time.monotonic() - self._started_at >= _RESTART_EVERY_S:
            self._started_at = time.monotonic()
            self._launch([*self._arguments, *options])

    def end(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _launch(self, arguments: list[str]) -> None:
        self._failures = self._failures + 1 if self.process and self.process.returncode > 0 else 0
        self.process = start_module(
            self._module,
            *arguments,
            bufsize=0,
            stdin=subprocess.DEVNULL if arguments else subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # a Windows app has none
            start_new_session=True,
        )


class Host(Child):
    """One that does its module's work for a whole team. It ends when that is done."""

    def ask(self, arguments: list[str]) -> None:
        self.start()
        with suppress(OSError):  # it has died, and will be asked again
            if self.running and self.process and self.process.stdin:
                self.process.stdin.write(json.dumps(arguments).encode() + b"\n")

    def dismiss(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()
            threading.Thread(target=self.process.wait, daemon=True).start()

    def _launch(self, arguments: list[str]) -> None:
        self.dismiss()
        super()._launch(arguments)


class Guest(Child):
    """Stands in for a child whose work is a thread of a host, which never starts one twice."""

    def __init__(self, host: Host, *arguments: Path) -> None:
        super().__init__("", *arguments)
        self._host = host

    @property
    def failures(self) -> int:
        return self._host.failures

    def _launch(self, arguments: list[str]) -> None:
        self._host.ask(arguments)
