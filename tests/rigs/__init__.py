"""Emulators that let the real libraries run with no hardware. All of them stay on this machine."""

import shutil
import time

import pytest


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {', '.join(missing)}; `packaging/run.py test` installs them on Debian")


def wait_for(condition, timeout_s=10):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {timeout_s} s"
        time.sleep(0.02)
    return result
