"""From the command to a window that answers, beside importing the app's libraries eagerly.

python packaging/run.py benchmark start_up
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from tests.rigs.screen import VirtualScreen

ROUNDS = 7
EAGER = """
import PySide6.QtWidgets, aiohttp, av, bleak, matplotlib.figure, opensmile, pandas, pyarrow
import pydantic, pyqtgraph, scipy.signal, scipy.stats, sklearn.svm, soundfile, typer, xgboost
import processing.networks
print(flush=True)
"""
# The real command. It says when the window has been painted, and then how much longer the other
# screens took to load, and the longest hold meanwhile.
WATCHED = """
import sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from main import main

ticks, loop = [], QApplication.exec

def tick():
    if ticks or any(w.isExposed() for w in QApplication.topLevelWindows()):
        ticks.append(time.monotonic())
    if len(ticks) == 1:
        print(flush=True)
    if len(ticks) > 1 and "pandas" in sys.modules and not sys.modules["gui.preloading"]._unloaded:
        print(ticks[-1] - ticks[0], max(b - a for a, b in zip(ticks, ticks[1:])))
        QApplication.exit()

def watched_loop(app):
    (timer := QTimer(interval=2)).timeout.connect(tick)
    timer.start()
    return loop()

QApplication.exec = watched_loop
main()
"""


def timed(code, *arguments):
    """The seconds to its first line, and the two numbers that follow."""
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments], stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        return time.perf_counter() - started, *map(float, child.stdout.read().split() or [0, 0])


with tempfile.TemporaryDirectory() as scratch:
    desk = VirtualScreen()
    os.environ.update(desk.environment, XDG_CONFIG_HOME=scratch, XDG_STATE_HOME=scratch)
    cases = {
        "Importing the libraries": [EAGER],
        "`stresslab`": [WATCHED],
        "`stresslab demo`": [WATCHED, "demo"],
    }
    try:
        runs = np.array([[timed(*case) for case in cases.values()] for _ in range(ROUNDS + 1)])[1:]
    finally:
        desk.close()
medians = np.median(runs, axis=0)
print("| Start | Usable (s) | Ratio | Every screen loaded (s) | Longest hold meanwhile (ms) |")
for name, (usable_s, more_s, hold_s) in zip(cases, medians, strict=True):
    ratio, loaded_s = usable_s / medians[0, 0], usable_s + more_s
    print(f"| {name} | {usable_s:.2f} | {ratio:.2f} | {loaded_s:.2f} | {1000 * hold_s:.0f} |")
