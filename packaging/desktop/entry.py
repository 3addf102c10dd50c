"""Where the desktop app starts. It has no Python beside it, so it answers to `-m` and `-c` too.

That is how Stresslab starts its recorder and scorer, and how joblib starts its workers.
"""

import ctypes.util
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

_find_installed = ctypes.util.find_library


def _find_library(name: str) -> str | None:
    """PortAudio is looked for by name, and may be nowhere but in the app."""
    bundled = Path(vars(sys)["_MEIPASS"]).glob(f"lib{name}.so*")
    return next(map(str, bundled), None) or _find_installed(name)


def _settle_in() -> None:
    # Windows gives the windowed program no standard streams, so children are the other one.
    multiprocessing.set_executable(str(Path(sys.executable).with_stem("stresslab-cli")))
    del vars(sys)["frozen"]  # or joblib would start its workers on Windows in a way that fails
    if sys.platform == "linux":
        ctypes.util.find_library = _find_library
        # A browser or file manager that the app opens must not load the app's libraries.
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def _run(arguments: list[str]) -> None:
    is_for_python = bool(arguments) and arguments[0].startswith("-")
    at = next((i for i, a in enumerate(arguments) if is_for_python and a in ("-m", "-c")), None)
    if at is None:
        from cli.app import run

        run()
        return
    option, target, *sys.argv[1:] = arguments[at:]
    if option == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})


if __name__ == "__main__":
    _settle_in()
    _run(sys.argv[1:])
