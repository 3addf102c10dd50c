"""One signal on the review's timeline, drawn from as few samples as the zoom needs."""

import math
from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor

from gui.look.theme import look
from gui.plots.curves import Curves
from gui.plots.envelope import envelope
from gui.plots.plot import Plot
from study.session.corrected import CorrectedSession
from study.signals import Floats

_MOST_SAMPLES_READ = 300_000
_OVERVIEW_BINS = 8000
_PIECES_PER_VIEW = 2  # so that reading one never holds the window


class SignalLane:
    def __init__(self, plot: Plot, recording: CorrectedSession, name: str) -> None:
        self.plot, self._recording, self._name = plot, recording, name
        self._stream = recording.streams()[name]
        self.curves = Curves(plot.box, self._stream.channel)
        self._readable_s = min(
            _MOST_SAMPLES_READ / (self._stream.rate_hz or 2) / max(1, len(self._stream.axes)), 600
        )
        start_s, end_s = recording.extent(name)
        self._overview_bin_s = min(
            (end_s - start_s) / _OVERVIEW_BINS + 1e-3, self._readable_s / 500
        )
        self._overview: tuple[Floats, Floats] | None = None
        self._shades: list[pg.LinearRegionItem] = []

    def load_overview(self) -> Iterator[float]:
        """Gives the share that is done. An earlier one is shown until this one is whole."""
        pieces, piece_s = [], self._readable_s / _PIECES_PER_VIEW
        start_s, end_s = self._recording.extent(self._name)
        for piece in range(count := math.floor((end_s - start_s) / piece_s) + 1):
            yield piece / count
            first_s = start_s + piece * piece_s
            signal = self._recording.read(self._name, first_s, first_s + piece_s)
            pieces.append(envelope(signal.times_s, signal.values, self._overview_bin_s))
        times_s, values = map(np.concatenate, zip(*pieces, strict=True))
        self._overview = times_s, values

    def shade_excluded(self) -> None:
        for shade in self._shades:
            self.plot.box.removeItem(shade)
        hatching = QBrush(QColor(look().faint), Qt.BrushStyle.BDiagPattern)
        self._shades = [
            pg.LinearRegionItem(span, brush=hatching, pen=pg.mkPen(None), movable=False)
            for span in self._recording.excluded(self._name)
        ]
        self.plot.add(*self._shades)

    def restyle(self) -> None:
        self.curves.restyle()
        self.shade_excluded()

    def draw(self, start_s: float, end_s: float, width_px: int) -> None:
        bin_s = (end_s - start_s) / max(width_px, 100)
        longest_step_s = self._stream.longest_step_s + 2 * bin_s
        if end_s - start_s <= self._readable_s:
            signal = self._recording.read(self._name, start_s - 1, end_s + 1)
            times_s, values = signal.times_s, signal.values
        elif self._overview:
            times_s, values = self._overview
            first, stop = np.searchsorted(times_s, (start_s - bin_s, end_s + bin_s))
            times_s, values = times_s[first:stop], values[first:stop]
            longest_step_s += 2 * self._overview_bin_s
        else:
            return
        times_s, values = envelope(times_s, values, bin_s)
        self.curves.show(times_s, values, longest_step_s)
        if len(values):
            self.plot.fit_height(values.min(), values.max())
