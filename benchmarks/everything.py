"""Every feature through the window and the command line, on small inputs and on large ones.

python packaging/run.py benchmark everything [window | commands] [small | large] [FOLDER]

The inputs take minutes to make. A folder, given as an absolute path, keeps them for the next run.
"""

import os
import shutil
import sys
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressBar

from benchmarks._commands import time_commands
from benchmarks._desk import a_desk
from benchmarks._studies import SIZES, make_inputs
from study.folder import Study

_SETTLING_S = 0.45  # for what an action leaves to a timer


def timed(window, action, is_over):
    """The seconds until it is over, the longest hold in them, and whether progress was shown."""
    from gui.look.task_bar import TaskBar

    loop, ticks, busy_at, shown, failures = QEventLoop(), [time.perf_counter()], [], [], []

    def tick():
        ticks.append(time.perf_counter())
        bars = [bar for bar in window.findChildren(TaskBar) if bar.busy]
        shown.extend(bar for bar in window.findChildren(QProgressBar) if bar.isVisible())
        if len(ticks) == 2 or bars or not (is_over is None or is_over()):
            busy_at.append(ticks[-1])
        elif ticks[-1] > busy_at[-1] + _SETTLING_S:
            loop.quit()

    sys.excepthook = lambda _kind, error, _trace: (failures.append(error), loop.quit())
    (timer := QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)).timeout.connect(tick)
    timer.start()  # it falls due during the action, as a key that is pressed then would
    action()
    loop.exec()
    timer.stop()
    sys.excepthook = sys.__excepthook__
    if failures:
        raise failures[0]
    for bar in window.findChildren(TaskBar):
        problem = bar.message.text().strip() * (bar.message.property("tone") == "danger")
        assert not problem, problem
    hold_s = max(later - earlier for earlier, later in pairwise(ticks))
    return busy_at[-1] - ticks[0], hold_s, bool(shown)


def time_window(folder):
    """Yields each stop's name, seconds and longest hold. A nameless one is only a way back."""
    from benchmarks._tour import tour  # the sound server has to be there first
    from gui.main_window import MainWindow
    from gui.preloading import preloading
    from study.preferences import Preferences

    window = MainWindow(Preferences())
    window.setGeometry(0, 30, 1366, 710)
    window.show_home()
    window.show()
    list(preloading())
    timed(window, window.activateWindow, window.isActiveWindow)
    for name, action, is_over in tour(window, Study(folder / "study")):
        seconds, hold_s, has_progress = timed(window, action, is_over)
        if seconds > 1 and not has_progress:
            print(f"No progress bar in {seconds:.1f} s: {name}", file=sys.stderr)
        yield name or "Closing and going back", seconds, 1000 * hold_s
    window.close()
    window.deleteLater()


def fresh_copy(inputs, folder):
    """Sessions are never changed in place, so they are only linked."""

    def copy(source, target):
        (os.link if source.endswith((".session", ".csv")) else shutil.copy2)(source, target)

    return shutil.copytree(inputs, folder, copy_function=copy)


def print_table(headings, formats, columns):
    """Where a name comes more than once, its worst."""
    rows = defaultdict(lambda: [[0] * len(formats) for _ in columns])
    for index, column in enumerate(columns):
        for name, *figures in column:
            rows[name][index] = list(map(max, rows[name][index], figures, strict=True))
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, sizes in rows.items():
        cells = (format(*cell) for figures in sizes for cell in zip(figures, formats, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(scratch, asked):
    sizes = [name for name in SIZES if name in asked] or list(SIZES)
    inputs = next((path for path in map(Path, asked) if path.is_absolute()), scratch)
    for name in (name for name in sizes if not (inputs / name).exists()):
        make_inputs(inputs / name, SIZES[name])
    for way, time_all, units in (
        ("commands", time_commands, {"s": ".2f"}),
        ("window", time_window, {"s": ".2f", "longest hold, ms": ".0f"}),
    ):
        if way in asked or not {"commands", "window"} & asked:
            columns = []
            for name in sizes:
                columns.append([])
                for row in time_all(fresh_copy(inputs / name, scratch / "copy")):
                    print(name, *row, file=sys.stderr)
                    columns[-1].append(row)
                shutil.rmtree(scratch / "copy")
            headings = [f"{name.capitalize()} ({unit})" for name in sizes for unit in units]
            print_table([way.capitalize(), *headings], list(units.values()), columns)


if __name__ == "__main__":
    with a_desk() as folder:
        app = QApplication([])
        main(folder, set(sys.argv[1:]))
