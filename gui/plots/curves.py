"""The lines of one signal in a plot."""

import numpy as np
import pyqtgraph as pg

from gui.plots.envelope import joined_to_next
from gui.plots.lanes import colours_of
from gui.plots.plot import Line, is_worth_smoothing
from study.signals import Floats


class Curves:
    """A line for each axis of one signal."""

    def __init__(self, box: pg.ViewBox, channel: str, width_px: int = 1) -> None:
        self._box, self._channel, self._width_px = box, channel, width_px
        self._curves: list[Line] = []

    def show(self, times_s: Floats, values: Floats, longest_step_s: float) -> None:
        columns = (
            values.T[: len(colours_of(self._channel))] if values.ndim > 1 else values[np.newaxis]
        )
        while len(self._curves) < len(columns):
            self._curves.append(Line())
            if self._width_px > 1:  # far quicker than stroking one thick, smooth path
                self._curves[-1].setSegmentedLineMode("on")
            self._box.addItem(self._curves[-1], ignoreBounds=True)
            self.restyle()
        joined = joined_to_next(times_s, longest_step_s)
        connect = "all" if joined[:-1].all() else joined  # which is the quicker
        smooth = self._width_px > 1 and is_worth_smoothing(values)
        for curve, column in zip(self._curves, columns, strict=False):
            curve.setData(times_s, column, connect=connect, antialias=smooth, skipFiniteCheck=True)

    def restyle(self) -> None:
        for curve, colour in zip(self._curves, colours_of(self._channel), strict=False):
            curve.setPen(pg.mkPen(colour, width=self._width_px))
