"""Empatica E4: a CSV for each sensor, loose or in a zip."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from study.clock import in_local_zone
from study.errors import StresslabError
from study.formats.archive import members_of, read_member
from study.formats.cells import CellError, numbers
from study.formats.channels import Label
from study.formats.delimited import Delimited, filled_lines, located
from study.formats.source import (
    LONGEST_RECORDING_S,
    Batch,
    NotARecordingError,
    Overrides,
    Piece,
    Series,
    Source,
    in_batches,
)
from study.signals import Floats
from study.text import decoded, read_bytes

LARGEST_MEMBER_BYTES = 200_000_000  # the wristband's 60 hours of memory come to about 100 MB
_NAME = re.compile(r"(?i)(.*[^a-z])?(acc|bvp|eda|temp|hr|ibi|tags)([^a-z].*)?\.csv")
_START = re.compile(r'"?(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:[\d.]+|\d{9,10}(?:\.\d*)?(?![\d:]))')
_RESAVED = re.compile(r"(?i).{0,20}\d:\d\d|\d[.,]\d+e\+0?9")  # a spreadsheet has rounded it
_ROW = re.compile(r'\s*"?[-+]?\d')
_SERIES = {
    "acc": [Series(f"ACC {a}", f"acc_{a}", "g", None, 1 / 64) for a in "xyz"],
    "bvp": [Series("BVP", "bvp", "", None)],
    "eda": [Series("EDA", "eda", "µS", None)],
    "temp": [Series("TEMP", "temp", "°C", None)],
    "hr": [Series("HR", "hr", "bpm", None)],
    "ibi": [Series("IBI", "rr", "ms", None)],
}
_DAY_S = 86400


class EmpaticaSource(Source):
    format = "Empatica E4"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        named = {file: match for file in files if (match := _NAME.fullmatch(file.name))}
        groups: dict[tuple[Path, str, str], list[Path]] = {}
        for file, name in named.items():
            if name[2].lower() != "tags" and _is_e4(file):
                groups.setdefault((file.parent, name[1], name[3]), []).append(file)
        folders = [folder for folder, _, _ in groups]
        for (folder, *affixes), group in groups.items():
            alone = folders.count(folder) == 1
            for file in (f for f in files if f.parent == folder and f not in group):
                if file in named and named[file][2].lower() in ("tags", "ibi"):  # may be empty
                    tags = named[file][2].lower() == "tags"
                    if [named[file][1], named[file][3]] == affixes or (alone and tags):
                        group.append(file)
                elif alone and file.name.lower() == "info.txt":
                    group.append(file)
        zips = [(file,) for file in files if file.suffix.lower() == ".zip"]
        return [*(tuple(sorted(group)) for group in groups.values()), *zips]

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        self._zip = paths[0] if paths[0].suffix.lower() == ".zip" else None
        self._members = self._find_members()
        self._starts_s: dict[str, float] = {}
        self._rates_hz: dict[str, float | None] = {}
        for kind in (kind for kind in _SERIES if kind in self._members):
            with located(self._path(kind)):
                self._read_header(kind)
        if not self._starts_s:
            raise StresslabError(f"{paths[0]} holds no samples; download the session again.")
        self._line_up()
        found = [
            replace(s, rate_hz=rate_hz)
            for kind, rate_hz in self._rates_hz.items()
            for s in _SERIES[kind]
        ]
        if "tags" in self._members:
            with located(self._path("tags")):
                tags = decoded(self._content("tags")).splitlines()
                for tag in (tag for tag in tags if tag.strip(' \t,;"')):
                    self.mark(_moment_s(tag) - self._origin_s, "tag")
        self.understand(found, overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        kinds = [kind for kind in self._rates_hz if any(s.key in keys for s in _SERIES[kind])]
        for done, kind in enumerate(kinds):
            with located(self._path(kind)):
                pieces = self._beats() if kind == "ibi" else self._samples(kind)
            for share, batch in in_batches(pieces):
                yield (done + share) / len(kinds), batch

    def _find_members(self) -> dict[str, Path]:
        paths = [Path(name) for name in members_of(self._zip)] if self._zip else self.files
        named = [(name[2].lower(), p) for p in paths if (name := _NAME.fullmatch(p.name))]
        sensors = [kind for kind, _ in named if kind != "tags"]
        if not sensors:
            raise NotARecordingError(
                f"{self._zip} has none of an Empatica E4’s files; unpack it and give what is in it."
            )
        if len(sensors) > len(set(sensors)):
            raise StresslabError(f"{self.files[0]} holds several recordings; unpack it first.")
        return dict(named)

    def _path(self, kind: str) -> Path:
        """For messages."""
        return Path(f"{self._zip}/{self._members[kind]}") if self._zip else self._members[kind]

    def _content(self, kind: str, first_bytes: int | None = None) -> bytes:
        member = self._members[kind]
        if self._zip:
            return read_member(self._zip, member.as_posix(), LARGEST_MEMBER_BYTES, first_bytes)
        return read_bytes(member, LARGEST_MEMBER_BYTES)[:first_bytes]

    def _read_header(self, kind: str) -> None:
        lines = _rows(Delimited(self._path(kind), self._content(kind, 2000)))
        if len(lines) < (2 if kind == "ibi" else 3):
            self.note(f"{self._path(kind)} has no samples.")
            return
        first, second, *_ = lines.values()
        self._starts_s[kind] = _moment_s(first)
        self._rates_hz[kind] = None if kind == "ibi" else _rate_hz(second)

    def _line_up(self) -> None:
        usual_s = float(np.percentile(list(self._starts_s.values()), 50, method="higher"))
        for kind, start_s in self._starts_s.items():
            if abs(start_s - usual_s) > _DAY_S:
                self._starts_s[kind] = usual_s
                self.note(
                    f"The start date in {self._path(kind)} disagrees with the other sensors’, so"
                    " theirs is used."
                )
        self._origin_s = min(self._starts_s.values())
        self.started_at = in_local_zone(datetime.fromtimestamp(self._origin_s, UTC))

    def _columns(self, kind: str, header_lines: int, width: int) -> list[Floats]:
        file = Delimited(self._path(kind), self._content(kind))
        lines = _rows(file)
        text = "\n".join(lines.values())
        separator = next((mark for mark in ";\t" if mark in text), "," if width > 1 else ";")
        batches = file.rows(list(lines)[header_lines - 1], separator, width, missing_is_empty=False)
        label, lenient = Label.parse(kind.upper()), kind == "ibi"
        parts = [
            [numbers(cells[i], label, decimal_comma=True, lenient=lenient) for i in range(width)]
            for _, cells in batches
        ]
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _samples(self, kind: str) -> dict[str, Piece]:
        columns = self._columns(kind, 2, len(_SERIES[kind]))
        count, rate_hz = len(columns[0]), self._rates_hz[kind] or 1
        times_s = self._starts_s[kind] - self._origin_s + np.arange(count) / rate_hz
        half = count // 2
        twice = half > 60 * rate_hz and np.array_equal(columns[0][:half], columns[0][half:])
        if twice and kind != "hr" and np.ptp(columns[0]):
            self.note(
                f"In {self.files[0]}, the samples from {times_s[half]:.0f} s on repeat the first"
                " half; exclude that stretch."
            )
        return {s.key: (times_s, c) for s, c in zip(_SERIES[kind], columns, strict=True)}

    def _beats(self) -> dict[str, Piece]:
        ends_s, intervals_s = self._columns("ibi", 1, 2)
        sound = np.flatnonzero((intervals_s > 0) & (ends_s >= 0) & (ends_s < LONGEST_RECORDING_S))
        kept = sound[np.unique(ends_s[sound], return_index=True)[1]]
        if extra := len(ends_s) - len(kept):
            self.note(f"{extra:,} rows of {self._path('ibi')} repeat a beat or hold none.")
        times_s = self._starts_s["ibi"] - self._origin_s + ends_s[kept]
        return {"IBI": (times_s, np.round(1000 * intervals_s[kept], 6))}


def _is_e4(path: Path) -> bool:
    """Its first row is a moment, and the next is not; a table of the same name has more."""
    rows = [line for line in filled_lines(path)[:10] if _ROW.match(line)]
    moments = [bool(_START.match(row) or _RESAVED.match(row)) for row in rows[:2]]
    return moments == [True, False]


def _rows(file: Delimited) -> dict[int, str]:
    """The first few lines, from below any title."""
    lines = file.filled_lines().items()
    return dict(itertools.dropwhile(lambda line: not _ROW.match(line[1]), lines))


def _moment_s(line: str) -> float:
    """Since 1970. The wristband keeps UTC."""
    if start := _START.match(line.strip()):
        if "-" not in start[1]:
            return float(start[1])
        if not pd.isna(date := pd.to_datetime(start[1], utc=True, errors="coerce")):
            return date.timestamp()
    raise CellError(
        f'"{line[:40]}" is not a Unix time or a date like 2026-03-01 14:05:09; download it again'
    )


def _rate_hz(line: str) -> float:
    if rate := re.match(r'\s*"?(\d{1,3}(?:\.\d*)?)(?!\d)', line):
        return float(rate[1])
    raise CellError(f'"{line[:40]}" is not a sampling rate; download the session again', 2)
