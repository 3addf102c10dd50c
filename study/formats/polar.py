"""Polar Sensor Logger's files: one for each measurement of a sitting, and one of markers."""

import itertools
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from study.formats.delimited import filled_lines, located
from study.formats.polar_file import KINDS, PolarFile
from study.formats.source import Batch, NotARecordingError, Overrides, Source, unique
from study.text import reading

_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
_SENSOR = re.compile(r"(?i)polar_([a-z0-9]+)_([0-9a-f]{8})_")
_SLACK = timedelta(seconds=2)


class PolarSource(Source):
    format = "Polar Sensor Logger"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        """A sitting is the files of one folder whose times overlap."""
        spans = {
            file: _span(file, lines) for file in files if _is_polar(lines := filled_lines(file))
        }
        sittings: list[tuple[list[Path], datetime]] = []
        empty = [file for file, span in spans.items() if span is None]
        timed = sorted((file.parent, span, file) for file, span in spans.items() if span)
        for folder, (start, end), file in timed:
            if (
                sittings
                and sittings[-1][0][0].parent == folder
                and start <= sittings[-1][1] + _SLACK
            ):
                sittings[-1] = [*sittings[-1][0], file], max(end, sittings[-1][1])
            else:
                sittings.append(([file], end))
        groups = [group for sitting, _ in sittings for group in _by_wearer(sitting)]
        for file in empty:  # a measurement that was switched on and gave nothing
            beside = [group for group in groups if group[0].parent == file.parent]
            beside[0].append(file) if len(beside) == 1 else groups.append([file])
        return [tuple(sorted(group)) for group in groups]

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        files = []
        for path in paths:
            with located(path):
                files.append(PolarFile(path))
        self.notes += [f"{file.path} has no samples." for file in files if not file.started_at]
        self.notes += [f"{n} in {f.path} holds no numbers." for f in files for n in f.word_columns]
        started = sorted((f for f in files if f.started_at), key=lambda f: KINDS.index(f.kind))
        self._sensors = [file for file in started if file.series]
        if not self._sensors:
            raise NotARecordingError(f"{paths[0]} has no samples; give the whole sitting’s folder.")
        first = min(self._sensors, key=lambda file: file.first_s)
        self.started_at, self._origin_s = first.started_at, first.first_s
        for file in (file for file in started if file.kind == "MARKER"):
            with located(file.path):
                for time_s, text in file.markers():
                    self.mark(round(time_s - self._origin_s, 3), text)
        keys = iter(unique(series.key for file in self._sensors for series in file.series.values()))
        for file in self._sensors:
            file.rename(keys)
        self.understand([s for file in self._sensors for s in file.series.values()], overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        with reading(self.files[0]):
            sizes = [file.path.stat().st_size for file in self._sensors]
        for place, file in enumerate(self._sensors):
            with located(file.path):
                for share, pieces in file.batches(keys, self._origin_s):
                    yield (sum(sizes[:place]) + share * sizes[place]) / sum(sizes), pieces


def _is_polar(lines: Sequence[str]) -> bool:
    return any("phone timestamp" in line.lower() for line in lines[:5])


def _span(path: Path, lines: Sequence[str]) -> tuple[datetime, datetime] | None:
    """From its first row to its last, without reading those between."""
    with reading(path), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2000))
        ending = file.read().replace(b"\0", b"").decode("latin-1")
    rows = "\n".join(itertools.dropwhile(lambda line: not _is_polar([line]), lines))
    try:
        stamps = [*re.findall(_STAMP, rows)[:1], *re.findall(_STAMP, ending)[-1:]]
        return datetime.fromisoformat(stamps[0]), datetime.fromisoformat(stamps[-1])
    except IndexError, ValueError:
        return None  # opening it says why


def _by_wearer(sitting: list[Path]) -> list[list[Path]]:
    """One person may wear a strap and an armband, but two sensors of one model are two people."""
    named = {file: _SENSOR.search(file.name) for file in sitting}
    sensors = {file: name.groups() for file, name in named.items() if name}
    distinct = sorted(set(sensors.values()))
    if len(distinct) == len({model for model, _ in distinct}):
        return [sitting]
    return [[file for file in sitting if sensors.get(file, one) == one] for one in distinct]
