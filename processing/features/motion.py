"""The paper's sixteen features for each axis of a motion sensor."""

import numpy as np

from processing.features.variability import Features, percentiles
from processing.filters import evenly
from processing.movement import in_g
from study.signals import Floats, Signal

STATISTICS = (
    *("mean", "median", "sd", "variance", "max", "min", "iqr", "skewness", "kurtosis", "entropy"),
    *("energy", *(f"peak{rank}_hz" for rank in range(1, 6))),
)
AXES = {"acc": "xyz", "gyro": "xyz", "mag": "xyz", "quat": ("roll", "pitch", "yaw")}
_BINS = 16


def motion_features(signal: Signal) -> Features:
    channel, rate_hz = signal.stream.channel, signal.stream.rate_hz or 1
    values, axes = signal.values.T, signal.stream.axes
    if channel == "quat":
        if len(axes) < 4:
            return {}
        values = _angles_deg(*(values[axes.index(axis)] for axis in "wxyz"))
        axes = tuple(AXES[channel])
    elif channel == "acc":
        values = in_g(signal).T
    values = np.ascontiguousarray(values)
    even = evenly(Signal(signal.stream, signal.times_s, values.T)).T
    table = np.column_stack([*_in_time(values), np.mean(even**2, axis=1), _peaks_hz(even, rate_hz)])
    names = (f"{axis}_{statistic}" for axis in axes for statistic in STATISTICS)
    return dict(zip(names, table.ravel().tolist(), strict=False))


def _angles_deg(w: Floats, x: Floats, y: Floats, z: Floats) -> Floats:
    """Unwrapped, so that facing south does not look like spinning round."""
    roll = np.arctan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z)
    yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    sine = 2 * (w * y - z * x) / np.maximum(w * w + x * x + y * y + z * z, 1e-12)
    return np.asarray(np.degrees([np.unwrap(roll), np.arcsin(sine.clip(-1, 1)), np.unwrap(yaw)]))


def _in_time(values: Floats) -> list[Floats]:
    least, p25, median, p75, most = percentiles(values, 0, 25, 50, 75, 100)
    mean = values.mean(axis=1)
    centred = values - mean[:, np.newaxis]
    squares = centred * centred
    variance = np.where(most > least, squares.mean(axis=1), 0)
    skewness = np.mean(squares * centred, axis=1) / variance**1.5
    kurtosis = np.mean(squares * squares, axis=1) / variance**2 - 3
    bins = (
        ((values.T - least) / np.maximum(most - least, 1e-300) * _BINS)
        .astype(int)
        .clip(max=_BINS - 1)
    )
    shares = np.array([np.bincount(axis, minlength=_BINS) for axis in bins.T]) / values.shape[1]
    entropy = -np.sum(shares * np.log2(np.where(shares > 0, shares, 1)), axis=1)
    return [
        mean,
        median,
        np.sqrt(variance),
        variance,
        most,
        least,
        p75 - p25,
        skewness,
        kurtosis,
        entropy,
    ]


def _peaks_hz(values: Floats, rate_hz: float) -> Floats:
    """The five highest peaks of each spectrum, and not five points on the side of one."""
    heights = np.abs(np.fft.rfft(values - values.mean(axis=1, keepdims=True)))
    around = np.zeros((len(heights), heights.shape[1] + 7))
    around[:, 1:-6] = heights
    middle = around[:, 1:-1]
    peaks = (
        middle
        * (middle > around[:, :-2])
        * (middle >= around[:, 2:])
        * (np.ptp(values, axis=1) > 0)[:, None]
    )
    best = np.argsort(-peaks, axis=1)[:, :5]
    is_peak = np.take_along_axis(peaks, best, 1) > 0
    return np.asarray(np.where(is_peak, best * rate_hz / values.shape[1], np.nan))
