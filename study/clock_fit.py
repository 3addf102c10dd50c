"""Fitting a device's clock to the host's along the lower edge of the delays, with hindsight.

While recording, a sample can be placed only from the packets before it, so the first ones of a
connection are as late as they happened to arrive. The fit corrects that, and follows the drift.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from study.signals import Floats

PACKET = np.dtype(
    [*((name, "f8") for name in ("first_s", "last_s", "arrival_s", "run_s")), ("device_ns", "i8")]
)

_STRAIGHT_FOR_S = 3600.0  # a crystal wanders with temperature, so no one line serves for longer
_SLOPE_NEEDS_S = 30.0
_BIN_S = 2.0
_KNOT_EVERY_S = 0.0002  # of change in the correction
_JUDGED_BY_S = 10.0


@dataclass(frozen=True)
class ClockFit:
    knots: Floats  # rows of a live time and its fitted time, both rising; none means no change

    def from_live(self, times_s: Floats) -> Floats:
        if not len(self.knots):
            return times_s
        live_s, fitted_s = self.knots.T
        return np.asarray(times_s + np.interp(times_s, live_s, fitted_s - live_s))

    def to_live(self, time_s: float) -> float:
        if not len(self.knots) or math.isinf(time_s):
            return time_s
        live_s, fitted_s = self.knots.T
        return time_s + float(np.interp(time_s, fitted_s, live_s - fitted_s))


def fit_clock(packets: NDArray[np.void]) -> Floats:
    """The knots of a `ClockFit`, from one stream's `PACKET` records in time order."""
    knots, placed_until_s = [], -math.inf
    for run in np.split(packets, np.flatnonzero(np.diff(packets["run_s"])) + 1):
        device_s = (run["device_ns"] - run["device_ns"][0]) / 1e9
        fitted_s = device_s + _lower_edge(device_s, run["arrival_s"] - device_s)
        suits = _hugs_the_edge(device_s, run["arrival_s"] - fitted_s)
        shifts_s = (fitted_s - run["last_s"]) * suits
        live_s = np.r_[run["first_s"][0], run["last_s"]]
        shifts_s = np.r_[shifts_s[0], shifts_s]
        shifts_s += max(0.0, placed_until_s + 1e-4 - live_s[0] - shifts_s[0])  # runs cannot overlap
        turns = np.diff(np.round(shifts_s / _KNOT_EVERY_S)) != 0
        kept = np.r_[True, turns] | np.r_[turns, True]
        knots.append(np.column_stack([live_s, live_s + shifts_s])[kept])
        placed_until_s = live_s[-1] + shifts_s[-1]
    return np.concatenate(knots)


def _hugs_the_edge(device_s: Floats, lateness_s: Floats) -> bool:
    """Samples that are lost unseen put steps in the edge, which the live times follow better."""
    stretches = np.split(lateness_s, np.flatnonzero(np.diff(device_s // _JUDGED_BY_S)) + 1)
    least_s = np.array([stretch.min() for stretch in stretches])
    jitter_s = np.median([np.median(stretch) for stretch in stretches] - least_s)
    return bool(np.percentile(least_s, 75) <= jitter_s + 0.002)


def _lower_edge(device_s: Floats, delays_s: Floats) -> Floats:
    span_s = device_s[-1]
    if span_s < _SLOPE_NEEDS_S:
        return np.full_like(delays_s, delays_s.min())
    by_bin = np.lexsort((delays_s, bins := device_s // _BIN_S))
    quickest = by_bin[np.diff(bins[by_bin], prepend=-1) > 0]
    points = np.column_stack([device_s, delays_s])[quickest]
    anchors_s = np.linspace(0, span_s, math.ceil(4 * span_s / _STRAIGHT_FOR_S) + 1)
    starts_s = np.clip(anchors_s - _STRAIGHT_FOR_S / 2, 0, max(0, span_s - _STRAIGHT_FOR_S))
    edge_s = []
    for anchor_s, start_s in zip(anchors_s, starts_s, strict=True):
        first, stop = np.searchsorted(points[:, 0], (start_s, start_s + _STRAIGHT_FOR_S))
        edge_s.append(_supporting_line(points[max(0, first - 1) : stop + 1], anchor_s))
    return np.asarray(np.interp(device_s, anchors_s, edge_s))


def _supporting_line(points: Floats, at: float) -> float:
    """The line under all the points that is closest to them: their hull's edge at their middle."""
    hull: list[tuple[float, float]] = []
    for x, y in points.tolist():
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) < (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))
    if len(hull) == 1:
        return hull[0][1]
    right = int(np.searchsorted([x for x, _ in hull], points[:, 0].mean()))
    (x0, y0), (x1, y1) = hull[right - 1 : right + 1]
    return y0 + (y1 - y0) * (at - x0) / (x1 - x0)
