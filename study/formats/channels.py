"""Turning the labels that people give their columns into standard channels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from study.errors import StresslabError
from study.signals import Floats, Signal, Stream

_WORDS = {
    "ecg": "ecg ekg electrocardiogram",
    "rr": "rr rri ibi nn rrinterval rrintervals",
    "resp": "resp rsp respiration breathing resppiezo",
    "acc": "acc accel acceleration accelerometer",
    "gyro": "gyro gyr gyroscope",
    "mag": "mag magnetometer",
    "quat": "quat quaternion q",
    "bvp": "bvp ppg pleth",
    "eda": "eda gsr",
    "temp": "temp temperature",
    "emg": "emg",
    "hr": "hr heartrate ecghr",
    "br": "br breathingrate respirationrate resprate",
}
_CHANNEL_OF = {word: channel for channel, words in _WORDS.items() for word in words.split()}
# A column that names the ECG outright is preferred to these, and lead II to the other leads.
_LEADS = re.compile(r"(lead)?(?:(?P<second>(ml)?ii)|(ml)?(i|iii)|av[rlf]|v[1-6]?|mcl1|mv[12])")
_AXES = {"acc": "xyz", "gyro": "xyz", "mag": "xyz", "quat": "wxyz"}
_ABOUT_A_SIGNAL = {"quality", "rate", "peaks", "status", "hrv", "amplitude", "phase"}
_UNIT_WORDS = {"s", "sec", "seconds", "ms", "msec", "milliseconds", "us", "ns", "min"}
_UNIT_WORDS |= {"mv", "uv", "µv", "v", "g", "mg", "bpm"}


@dataclass(frozen=True)
class Label:
    """A column's heading, taken apart. `ECG II [mV]` has the words (ecg, ii) and the unit mV."""

    text: str
    words: tuple[str, ...]
    unit: str

    @classmethod
    def parse(cls, text: str, unit: str = "") -> "Label":
        name = text
        if bracketed := re.search(r"[\[(](.*?)[\])]", text):
            unit, name = bracketed[1].strip(), text.replace(bracketed[0], " ")
        words = re.findall(r"[^\W_]+", name.lower())
        if len(words) > 1 and words[-1] in _UNIT_WORDS:
            unit = words.pop()
        return cls(text.strip(), tuple(words), unit.strip())

    @property
    def name(self) -> str:
        return "".join(self.words)

    def channel_and_axis(self) -> tuple[str, str] | None:
        name = self.name.removesuffix("value")
        moving = _CHANNEL_OF.get(name[:-1], "")
        if moving in _AXES:
            axis = dict(zip("0123", "wxyz", strict=True)).get(name[-1], name[-1])
            return (moving, axis) if axis in _AXES[moving] else None
        if _LEADS.fullmatch(name):
            return "ecg", ""
        parts = () if _ABOUT_A_SIGNAL.intersection(self.words) else self.words
        for word in (name, *parts):
            channel = _CHANNEL_OF.get(word.rstrip("0123456789"))
            if channel and channel not in _AXES:
                return channel, ""
        return None


@dataclass(frozen=True)
class Column:
    """One labelled series from a file. Its values may hold NaN."""

    label: Label
    rate_hz: float | None
    times_s: Floats
    values: Floats


def evenly_sampled(label: Label, rate_hz: float, values: Floats) -> Column:
    return Column(label, rate_hz, np.arange(len(values)) / rate_hz, values)


def signals_from(path: Path, columns: Sequence[Column]) -> dict[str, Signal]:
    """Name the columns that are known channels, and put the axes of one sensor together."""
    signals: dict[str, Signal] = {}
    axes: dict[str, dict[str, Column]] = {}
    for column in sorted(columns, key=_preference):
        match column.label.channel_and_axis():
            case (channel, ""):
                name = f"{channel}@{column.label.name}" if channel in signals else channel
                signals.setdefault(name, _signal(channel, column, column.values))
            case (channel, axis):
                axes.setdefault(channel, {}).setdefault(axis, column)
    for channel, by_axis in axes.items():
        parts = [by_axis[axis] for axis in _AXES[channel] if axis in by_axis]
        if len({len(part.values) for part in parts}) > 1:
            raise StresslabError(
                f"In {path}, the axes of {channel} have different lengths; fill in or remove"
                " the rows where only some have a value."
            )
        values = np.column_stack([part.values for part in parts])
        names = tuple(axis for axis in _AXES[channel] if axis in by_axis)
        signals[channel] = _signal(channel, parts[0], values, names)
    if not signals:
        found = ", ".join(column.label.text for column in columns) or "none"
        raise StresslabError(
            f"{path} has no channel that Stresslab knows (found: {found}); name one ecg, rr_ms,"
            " resp or acc_x."
        )
    return signals


def _preference(column: Column) -> int:
    lead = _LEADS.fullmatch(column.label.name)
    return 0 if lead is None else 1 if lead["second"] else 2


def _signal(channel: str, column: Column, values: Floats, axes: tuple[str, ...] = ()) -> Signal:
    stream = Stream(channel, "file", column.label.unit, column.rate_hz, axes=axes)
    present = np.isfinite(values).all(axis=1) if axes else np.isfinite(values)
    if present.all():
        return Signal(stream, column.times_s, values)
    return Signal(stream, column.times_s[present], values[present])
