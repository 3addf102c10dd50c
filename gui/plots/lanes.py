"""The parts of a plot: a bare lane, a time axis, and the curves of one signal."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from gui.look.theme import font, look
from gui.plots.envelope import joined_to_next
from study.signals import MIC_LEVEL, Floats
from workflows.wording import minutes

TITLES = {
    "ecg": "ECG",
    "rr": "Beat intervals",
    "resp": "Breathing",
    "acc": "Motion",
    "gyro": "Rotation",
    "mag": "Magnetic field",
    "quat": "Orientation",
    "audio": "Audio",
    MIC_LEVEL: "Microphone",
    "bvp": "Pulse",
    "eda": "Skin conductance",
    "temp": "Temperature",
    "emg": "Muscle",
    "hr": "Device heart rate",
    "br": "Device breathing",
}
_ROUND_STEPS_S = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400)


def title_of(stream_name: str) -> str:
    channel, _, device = stream_name.partition("@")
    title = TITLES.get(channel, channel)
    return device if channel == "other" else f"{title} ({device})" if device else title


def colours_of(channel: str) -> list[str]:
    """One for each of up to four axes."""
    now = look()
    first = {"ecg": now.danger, "rr": now.danger, "resp": now.good, "audio": now.caution}
    first[MIC_LEVEL] = now.caution
    return [first.get(channel, now.accent), now.violet, now.muted, now.good]


def series_colour(index: int) -> str:
    now = look()
    colours = now.accent, now.good, now.violet, now.danger, now.caution, now.muted
    return colours[index % len(colours)]


def faded(colour: str, alpha: int) -> QColor:
    tint = QColor(colour)
    tint.setAlpha(alpha)
    return tint


def round_step_s(least_s: float) -> float:
    return next((step_s for step_s in _ROUND_STEPS_S if step_s >= least_s), 86400)


def time_label(time_s: float, step_s: float) -> str:
    if step_s >= 1:
        return minutes(time_s)
    return f"{minutes(round(time_s, 2))}.{round(time_s * 100) % 100:02}"


class TimeAxis(pg.AxisItem):
    def __init__(self) -> None:
        super().__init__("bottom")

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return [(round_step_s((high - low) * 6 * look().unit_px / max(size, 1)), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [time_label(value, spacing) for value in values]


def style_axis(axis: pg.AxisItem) -> None:
    axis.setPen(look().line)
    axis.setTextPen(look().muted)
    axis.setStyle(tickFont=font(0.82), tickLength=0, tickTextOffset=5)


def bare_plot(*, time_axis: bool = False) -> pg.PlotItem:
    """No buttons, menu or automatic range: that range is what makes default plots slow."""
    plot = pg.PlotItem(axisItems={"bottom": TimeAxis()} if time_axis else None, enableMenu=False)
    plot.hideButtons()
    plot.hideAxis("left")
    plot.showAxis("bottom", time_axis)
    plot.setMouseEnabled(False, False)
    plot.disableAutoRange()
    plot.layout.setContentsMargins(0, 0, 0, 0)
    return plot


def fit_height(plot: pg.PlotItem, least: float, greatest: float) -> None:
    """A lane is low, so its axis names only these two values."""
    plot.setYRange(least, max(greatest, least + 1e-9), padding=0.25)
    least_digits = 1 if greatest - least < 3 and greatest < 100 else 0
    ticks = [
        (v, f"{round(v, 2 if abs(v) < 10 else least_digits) + 0:.10g}") for v in (least, greatest)
    ]
    plot.getAxis("left").setTicks([ticks])


class Curves:
    """A line for each axis of one signal."""

    def __init__(self, box: pg.ViewBox, channel: str, width_px: int = 1) -> None:
        self._box, self._channel, self._width_px = box, channel, width_px
        self._curves: list[pg.PlotCurveItem] = []

    def show(self, times_s: Floats, values: Floats, longest_step_s: float) -> None:
        columns = (
            values.T[: len(colours_of(self._channel))] if values.ndim > 1 else values[np.newaxis]
        )
        while len(self._curves) < len(columns):
            self._curves.append(pg.PlotCurveItem(antialias=self._width_px > 1))
            self._box.addItem(self._curves[-1], ignoreBounds=True)
            self.restyle()
        connect = joined_to_next(times_s, longest_step_s)
        for curve, column in zip(self._curves, columns, strict=False):
            curve.setData(times_s, column, connect=connect, skipFiniteCheck=True)

    def restyle(self) -> None:
        for curve, colour in zip(self._curves, colours_of(self._channel), strict=False):
            curve.setPen(pg.mkPen(colour, width=self._width_px))
