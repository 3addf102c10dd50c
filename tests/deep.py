"""Running with the `deep` extra, which the tests' own process does without."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DEEP = Path(sys.prefix) / "deep"


def with_torch():
    if not DEEP.is_dir():
        pytest.skip("needs PyTorch: python packaging/run.py deep")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(DEEP)])}


def run_with_torch(script, *arguments):
    command = [sys.executable, script, *arguments]
    done = subprocess.run(command, env=with_torch(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
