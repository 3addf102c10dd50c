"""One file of Polar Sensor Logger. The phone's clock places it, and the sensor's spaces it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from study.formats.cells import CellError, dates, intervals_ms, numbers
from study.formats.channels import Label
from study.formats.delimited import Delimited
from study.formats.heading import split_cells
from study.formats.intervals import beats_near, rising
from study.formats.source import OTHER, Batch, Piece, Series
from study.formats.stamps import Evener, Pace
from study.signals import Floats

KINDS = ("ECG", "RR", "HR", "PPI", "ACC", "GYRO", "MAG", "PPG", "Other", "MARKER")  # best first
_MOTION = {"mg": "ACC", "dps": "GYRO", "g": "MAG", "gauss": "MAG", "µt": "MAG"}
_KIND_BY_COLUMN = {"ecg": "ECG", "ppinterval": "PPI", "rrinterval": "RR", "channel0": "PPG"}
_KIND_BY_COLUMN |= {"hr": "HR", "markerstartstop": "MARKER"}
_CLOCKS = ("phonetimestamp", "sensortimestamp", "timestamp")
_MOST_LATENESS_S = 5.0


class PolarFile:
    def __init__(self, path: Path) -> None:
        self.path, self._file = path, Delimited(path)
        lines = self._file.filled_lines().items()
        self._skipped, header = next((n, x) for n, x in lines if "phone timestamp" in x.lower())
        self._separator, names = split_cells(header)
        self._labels = [Label.parse(name) for name in names]
        self._places = {label.name: i for i, label in reversed(list(enumerate(self._labels)))}
        kinds = (kind for name, kind in _KIND_BY_COLUMN.items() if name in self._places)
        unit = self._labels[self._places["x"]].unit.lower() if "x" in self._places else ""
        self.kind = _MOTION.get(unit) or next(kinds, "Other")
        self.started_at: datetime | None = None
        self.series: dict[int, Series] = {}
        self.word_columns: list[str] = []
        self._pace: Pace | None = None
        if (first := next(self._rows(), None)) is None:
            return
        cells = first[1]
        phone_s, self.started_at = self._phone_s(cells)
        self.first_s = float(phone_s[0])
        if "sensortimestamp" in self._places and self.kind not in ("RR", "HR", "PPI"):
            self._pace = Pace.of(self._sensor_s(cells))
        if self.kind != "MARKER":
            for index, label in enumerate(self._labels):
                known = self._series(label)
                if not label.name or label.name in _CLOCKS:
                    continue
                values = numbers(cells[index], label, decimal_comma=True, lenient=True)
                if known.channel != OTHER or np.isfinite(values).any():
                    self.series[index] = known
                elif cells[index].count():
                    self.word_columns.append(label.text)

    def rename(self, keys: Iterator[str]) -> None:
        self.series = {i: replace(series, key=next(keys)) for i, series in self.series.items()}

    def markers(self) -> Iterator[tuple[float, str]]:
        for _, cells in self._rows():
            texts = cells[self._places["markerstartstop"]].fillna("").astype(str).str.strip()
            yield from zip(self._phone_s(cells)[0].tolist(), texts, strict=True)

    def batches(self, keys: set[str], origin_s: float) -> Iterator[Batch]:
        wanted = {index: series for index, series in self.series.items() if series.key in keys}
        if not wanted:
            return
        if self._pace is None:
            yield 1.0, self._irregular(wanted, origin_s)
            return
        even, clock = Evener(self._pace), _SensorClock()
        for share, cells in self._rows():
            times_s = clock.placed(self._sensor_s(cells), self._phone_s(cells)[0] - origin_s)
            values = np.column_stack([self._numbers(cells, index) for index in wanted])
            yield share, _by_key(wanted, even(times_s, values, last=False))
        yield 1.0, _by_key(wanted, even(times_s[:0], values[:0], last=True))

    def _irregular(self, wanted: dict[int, Series], origin_s: float) -> dict[str, Piece]:
        """About a row a second, so it is read whole."""
        cells = pd.concat(cells for _, cells in self._rows())
        phone_s = self._phone_s(cells)[0] - origin_s
        beats = [index for index, series in self.series.items() if series.channel == "rr"]
        times_s = beats_near(self._numbers(cells, beats[0]), phone_s) if beats else rising(phone_s)
        pieces = {}
        for index, series in wanted.items():
            values = self._numbers(cells, index)
            # The sensor says 0 when it does not know, and blocks an interval that movement spoilt.
            measured = values > 0 if series.channel in ("hr", "rr") else np.isfinite(values)
            if series.channel == "rr" and "blocker" in self._places:
                measured &= self._numbers(cells, self._places["blocker"]) == 0
            pieces[series.key] = times_s[measured], values[measured]
        return pieces

    def _series(self, label: Label) -> Series:
        channel, unit = label.channel or OTHER, label.unit
        if self.kind in _MOTION.values() and label.name in ("x", "y", "z"):
            channel = f"{self.kind.lower()}_{label.name}"
            unit = "gauss" if unit.lower() == "g" else unit
        elif label.name == "ppinterval":
            channel = "rr"
        elif self.kind == "PPG" and label.name.startswith("channel"):
            channel, unit = "bvp", "counts"
        elif channel not in ("ecg", "rr", "hr"):
            channel = OTHER
        name = label.text.partition("[")[0].strip()
        key = self.kind if name.upper().startswith(self.kind) else f"{self.kind} {name}"
        key = name if channel == OTHER and key == self.kind else key
        return Series(key, channel, unit, self._pace.rate_hz if self._pace else None)

    def _rows(self) -> Iterator[tuple[float, pd.DataFrame]]:
        return self._file.rows(self._skipped, self._separator, len(self._labels))

    def _numbers(self, cells: pd.DataFrame, index: int) -> Floats:
        if index in self.series and self.series[index].channel == "rr":
            return intervals_ms(cells[index], self._labels[index])
        return numbers(cells[index], self._labels[index], decimal_comma=True)

    def _phone_s(self, cells: pd.DataFrame) -> tuple[Floats, datetime]:
        index = self._places.get("phonetimestamp", 0)
        if cells[index].hasnans:
            raise CellError("a row has no time; remove it", cells.index[cells[index].isna()][0])
        return dates(cells[index], self._labels[index])

    def _sensor_s(self, cells: pd.DataFrame) -> Floats:
        times_s = self._numbers(cells, self._places["sensortimestamp"]) / 1e9
        if not (known := np.isfinite(times_s)).all():
            raise CellError("a row has no sensor time; remove it", cells.index[~known][0])
        return times_s


class _SensorClock:
    """Moved onto the phone's at the start, and again wherever it was reset."""

    def __init__(self) -> None:
        self._last: tuple[float, float, float] | None = None  # by sensor, by phone, and as placed

    def placed(self, sensor_s: Floats, phone_s: Floats) -> Floats:
        last = self._last or (sensor_s[0], phone_s[0], phone_s[0])
        steps_s = np.diff(sensor_s, prepend=last[0])
        phone_steps_s = np.diff(phone_s, prepend=last[1])
        leapt = (steps_s > 1) & (np.abs(steps_s - phone_steps_s) > _MOST_LATENESS_S)
        steps_s = np.where((steps_s < 0) | leapt, phone_steps_s.clip(1e-3), steps_s)
        times_s = last[2] + np.cumsum(steps_s)
        self._last = sensor_s[-1], phone_s[-1], times_s[-1]
        return np.asarray(times_s.round(6))


def _by_key(wanted: dict[int, Series], piece: Piece) -> dict[str, Piece]:
    return {series.key: (piece[0], piece[1][:, i]) for i, series in enumerate(wanted.values())}
