"""A mark over each heartbeat in view, while beats are being fixed."""

import numpy as np
import pyqtgraph as pg

from gui.look.theme import look, px
from gui.plots.plot import Plot
from processing.heart import beats_between
from study.recording import Recording
from study.signals import Floats

LONGEST_VIEW_S = 40.0


class BeatMarks:
    def __init__(self, plot: Plot, recording: Recording, name: str) -> None:
        self.plot, self._recording, self._name = plot, recording, name
        self.times_s: Floats = np.empty(0)
        self._marks = pg.ScatterPlotItem(antialias=True)
        self._marks.mouseClickEvent = lambda _: None
        plot.add(self._marks)

    def show(self, start_s: float, end_s: float) -> None:
        """Found beats are dots, and added ones crosses. Too long a view has none."""
        near = end_s - start_s <= LONGEST_VIEW_S
        self.times_s = beats_between(self._recording, start_s, end_s) if near else np.empty(0)
        signal = self._recording.read(self._name, start_s - 1, end_s + 1) if near else None
        if not signal:
            self.clear()
            return
        added = np.isin(self.times_s, self._recording.beat_fixes().added_s)
        self._marks.setData(
            self.times_s,
            np.interp(self.times_s, signal.times_s, signal.values),
            symbol=["+" if by_hand else "o" for by_hand in added],
            size=[px(1.2 if by_hand else 0.7) for by_hand in added],
            brush=look().accent,
            pen=None,
        )

    def clear(self) -> None:
        self._marks.clear()
