"""The cost of a console frame, early and late, beside the same plots in default pyqtgraph."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from gui.look.theme import apply_look
from gui.session.screen import SessionScreen
from protocol.scripted import ScriptedPeople
from study.folder import Study
from study.session.reader import Session
from workflows.conduct import Sitting, find_protocol, start_engine, start_recording

FRAME_S = 1 / 30
ROUNDS, FRAMES_A_ROUND = 6, 150  # a round is 5 s, so each holds one redraw of the stress curve


class Console:
    """The real console on a real recording, whose clock this benchmark moves."""

    def __init__(self, study, size, minute):
        sitting = Sitting(None, find_protocol(study, "stress"), ["simulated"], real_time=False)
        self.recording = start_recording(study, sitting)
        engine = start_engine(study, self.recording)
        self.clock = self.recording.clock
        people = ScriptedPeople(engine, self.clock, seed=0)
        # Both are measured in a rest, so that they differ only in how much has gone before.
        while not (engine.run.running and engine.step.condition == "rest") or (
            self.clock.time_s + (engine.seconds_left() or 0) < 60 * minute + 40
        ):
            people.take_turn()
        self.clock.time_s = max(self.clock.time_s, 60 * minute - 30)
        self.window = QStackedWidget()
        self.window.resize(size)
        apply_look(self.window, "light")
        self.window.show()
        self.screen = SessionScreen(
            engine, self.recording, Session(self.recording.path), self.window
        )
        self.screen.show_saved()
        self.screen.start()
        self.window.addWidget(self.screen)
        self.screen.sharing.take_over("supervisor")
        self.screen.command("marker")
        for timer in self.screen.findChildren(QTimer):
            timer.stop()
        while not (v := self.screen.monitor.vitals) or v.time_s < self.clock.time_s - 5:
            self.frame()
            time.sleep(FRAME_S)
        assert self.screen.console.isVisible()

    def frame(self):
        self.screen.frame()
        QApplication.processEvents()

    def next_frame(self):
        self.clock.time_s += FRAME_S
        return self.frame

    def close(self):
        self.screen.monitor.session.close()
        self.recording.finish_and_wait()


class DefaultPlots:
    """Each plot at the console's size with the console's samples, which it gets for free."""

    def __init__(self, console):
        self._console, shown = console, console.screen.console
        self.window = QWidget()
        self.window.resize(console.window.size())
        lanes = {c: lane.trace for c, lane in shown.signals.lanes.items() if lane.trace.isVisible()}
        self._spans_s = {channel: trace.span_s for channel, trace in lanes.items()}
        self._curves = {}
        for name, like in (*lanes.items(), ("stress", shown.stress.view)):
            plot = pg.PlotWidget(self.window)
            plot.setGeometry(
                like.rect().translated(like.mapTo(console.window, like.rect().topLeft()))
            )
            self._curves[name] = [plot.plot() for _ in range(3 if name in ("acc", "stress") else 1)]
        self.window.show()

    def next_frame(self):
        self._console.clock.time_s += FRAME_S
        self._console.recording.sync_clock()
        session, now_s = self._console.screen.monitor.session, self._console.clock.time_s - 0.5
        signals = {c: session.read(c, now_s - span_s, now_s) for c, span_s in self._spans_s.items()}
        data = {c: (s.times_s, s.values.reshape(len(s), -1)) for c, s in signals.items()}
        if round(now_s / FRAME_S) % FRAMES_A_ROUND == 0:  # like ours, only when it has a new score
            scores = np.array(
                [(s.time_s, s.stress, s.low, s.high) for s in session.scores()], float
            )
            data["stress"] = scores[:, 0], np.nan_to_num(scores[:, 1:])

        def frame():
            for name, (times_s, values) in data.items():
                for curve, column in zip(self._curves[name], values.T, strict=True):
                    curve.setData(times_s, column)
            QApplication.processEvents()

        return frame


def one_round(subject):
    """Mean processor time of the window's thread, at the real frame rate."""
    spent_s, started = 0.0, time.perf_counter()
    for number in range(1, FRAMES_A_ROUND + 1):
        frame = subject.next_frame()
        before = time.thread_time()
        frame()
        spent_s += time.thread_time() - before
        time.sleep(max(0, started + number * FRAME_S - time.perf_counter()))
    return 1000 * spent_s / FRAMES_A_ROUND


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    print("| Window | Minute 1 (ms) | Minute 60 (ms) | Default pyqtgraph (ms) | Worse ratio |")
    print("|---|---|---|---|---|")
    for size in (QSize(1366, 768), QSize(1920, 1080)):
        with tempfile.TemporaryDirectory() as folder:
            study = Study.open_or_create(Path(folder))
            early, late, source = (Console(study, size, minute) for minute in (1, 60, 1))
            default = DefaultPlots(source)
            source.window.hide()
            rounds = [[one_round(s) for s in (early, late, default)] for _ in range(ROUNDS)]
            for console in (early, late, source):
                console.close()
        app.closeAllWindows()
        means, spreads = np.mean(rounds, axis=0), np.std(rounds, axis=0)
        cells = " | ".join(f"{m:.2f} ± {s:.2f}" for m, s in zip(means, spreads, strict=True))
        print(f"| {size.width()}x{size.height()} | {cells} | {means[:2].max() / means[2]:.2f} |")


if __name__ == "__main__":
    main()
