"""PLUX's OpenSignals text files, from a BITalino or a biosignalsplux."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from study.clock import in_local_zone
from study.formats.cells import CellError, counts, numbers
from study.formats.channels import Label
from study.formats.delimited import Delimited, filled_lines, located
from study.formats.source import (
    OTHER,
    Batch,
    Overrides,
    Series,
    Source,
    check_rate,
    damaged,
    unique,
)
from study.signals import Floats

_CHANNELS = {"xyz": "acc", "acc": "acc", "pzt": "resp", "rip": "resp", "tmp": "temp"}
# The unit, the span of all the counts in that unit, and the share of the counts that means zero.
# They follow PLUX's biosignalsnotebooks and the sensors' data sheets.
_PLUX = {
    "ecg": ("mV", 3 / 1.019, 0.5),
    "emg": ("mV", 3.0, 0.5),
    "eda": ("µS", 3 / 0.12, 0.0),
    "bvp": ("µA", 3 / 0.190060606, 0.0),
    "resp": ("%", 100.0, 0.5),
    "acc": ("g", 2**16 / 5000, 33000 / 2**16),
    "temp": ("°C", 1.0, 0.0),  # a thermistor; see `_celsius`
}
_BITALINO = {
    "ecg": ("mV", 3.3 / 1.1, 0.5),
    "emg": ("mV", 3.3 / 1.008, 0.5),
    "resp": _PLUX["resp"],
    "acc": ("g", 1024 / 104, 504 / 1024),
}
_REVOLUTION = _BITALINO | {"emg": ("mV", 3.3 / 1.009, 0.5), "eda": ("µS", 3.3 / 0.132, 0.0)}
_PLUX_HUBS = "bioplux bioplux_exp biosignalsplux rachimeter channeller swifter ddme_openbanplux"
_TRANSFERS = {"bitalino": _BITALINO, "bitalino_rev": _REVOLUTION, "bitalino_riot": _REVOLUTION}
_TRANSFERS |= dict.fromkeys(_PLUX_HUBS.split(), _PLUX)


@dataclass(frozen=True)
class _Column:
    index: int
    series: Series
    counter: int  # the index of its device's nSeq
    raw: bool = False
    zero: float = 0.0
    thermistor_counts: int | None = None


class OpenSignalsSource(Source):
    format = "OpenSignals"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        starts = {file: "".join(filled_lines(file)[:5]).lower() for file in files}
        return [(file,) for file in files if "# opensignals text file" in starts[file]]

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        self._file = Delimited(paths[0])
        lines = self._file.filled_lines()
        self._columns: list[_Column] = []
        self._counters: dict[int, tuple[int, float]] = {}  # where each wraps, and the rate
        self._width = 0
        try:
            header = next((line for line in lines.values() if "{" in line), "{}")
            devices = json.JSONDecoder().raw_decode(header[header.index("{") :])[0]
            ordered = sorted(devices.values(), key=lambda device: device.get("position", 0))
            if not ordered:
                raise ValueError("its header lists no device")
            for number, device in enumerate(ordered, start=1):
                self._add(device, f" of device {number}" if len(ordered) > 1 else "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise damaged(paths[0], "OpenSignals file", error) from error
        self._skipped = max((n for n, line in lines.items() if re.match('"?# ', line)), default=0)
        last = list(lines.values())[-1]
        self._separator = next((mark for mark in "\t;," if mark in last), r"\s+")
        with suppress(ValueError, LookupError, TypeError, OverflowError):
            self.started_at = _start(ordered[0])
        keys = unique(column.series.key for column in self._columns)
        self._columns = [
            replace(column, series=replace(column.series, key=key))
            for column, key in zip(self._columns, keys, strict=True)
        ]
        self.understand([column.series for column in self._columns], overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        latest: dict[int, tuple[float, float]] = {}  # each counter's last value, and its place
        with located(self.files[0]):
            for share, cells in self._file.rows(self._skipped, self._separator, self._width):
                times_s, pieces = {}, {}
                for index, (wrap, rate_hz) in self._counters.items():
                    numbered = counts(cells[index], Label.parse("nSeq"), decimal_comma=True)
                    if not (known := np.isfinite(numbered)).all():
                        raise CellError("a row has no nSeq; remove it", cells.index[~known][0])
                    before, place = latest.get(index, (numbered[0] - 1, -1))
                    steps = np.diff(numbered, prepend=before)
                    places = place + np.cumsum(np.where(steps < 0, steps % wrap, steps).clip(1))
                    latest[index], times_s[index] = (numbered[-1], places[-1]), places / rate_hz
                for column in (c for c in self._columns if c.series.key in keys):
                    label = Label.parse(column.series.key)
                    read = counts if column.raw else numbers
                    values = read(cells[column.index], label, decimal_comma=True) - column.zero
                    if column.thermistor_counts:
                        values = _celsius(values / column.thermistor_counts)
                    pieces[column.series.key] = times_s[column.counter], values
                yield share, pieces

    def _add(self, device: dict[str, Any], suffix: str) -> None:
        names, sensors, rate_hz = device["column"], device["sensor"], float(device["sampling rate"])
        check_rate(rate_hz, str(self.files[0]))
        first, kind = self._width, str(device.get("device", "")).lower()
        counter, digital = first + names.index("nSeq"), len(names) - len(sensors)
        self._counters[counter] = 2 ** (4 if kind.startswith("bitalino") else 16), rate_hz
        self._width += len(names)
        for index, name in enumerate(names[:digital], start=first):
            if index != counter:
                series = Series(f"{name}{suffix}", OTHER, "", rate_hz)
                self._columns.append(_Column(index, series, counter))
        channels = [_channel(sensor) for sensor in sensors]
        raw = not device.get("convertedValues")
        axes = iter("xyz" * len(sensors))
        for place, channel in enumerate(channels):
            key = f"{sensors[place]} {names[digital + place]}{suffix}"
            levels = 2 ** min(32, int(device["resolution"][place - len(sensors)]))
            unit, span, zero = _TRANSFERS.get(kind, {}).get(channel, ("counts", levels, 0))
            thermistor = unit == "°C"
            if not raw:
                unit, span, zero, thermistor = "" if unit == "counts" else unit, levels, 0, False
            if channel == "acc":
                channel = f"acc_{next(axes)}" if channels.count("acc") % 3 == 0 else OTHER
            series = Series(key, channel, unit, rate_hz, 1.0 if thermistor else span / levels)
            index = first + digital + place
            full = levels if thermistor else None
            self._columns.append(_Column(index, series, counter, raw, zero * levels, full))


def _channel(sensor: str) -> str:
    """BITalino's sensors are called ECGBIT, EDABITREV and so on."""
    name = re.sub(r"bit(rev)?$", "", sensor.lower())
    channel = _CHANNELS.get(name) or Label.parse(name).channel
    return channel if channel and channel != "rr" else OTHER


def _celsius(share: Floats) -> Floats:
    """From the share of all counts, through a 10 kΩ divider and the Steinhart–Hart equation."""
    with np.errstate(all="ignore"):
        log_ohm = np.log(1e4 * share / (1 - share))
        per_kelvin = 1.12764514e-3 + 2.34282709e-4 * log_ohm + 8.77303013e-8 * log_ohm**3
        return np.where(np.isfinite(log_ohm), 1 / per_kelvin - 273.15, np.nan)


def _start(device: dict[str, Any]) -> datetime:
    """No field is padded with zeros, so 7:3:47.29 is taken to end in 29 ms."""
    clock, _, milliseconds = device["time"].partition(".")
    start = datetime.strptime(f"{device['date']} {clock}", "%Y-%m-%d %H:%M:%S")
    return in_local_zone(start + timedelta(milliseconds=int(milliseconds[:3] or 0)))
