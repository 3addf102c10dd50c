"""Another program's recording as it was understood, to be read a block at a time."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from study.errors import StresslabError
from study.events import Event
from study.formats.channels import AXES, CHANNELS, Label, spelled
from study.signals import Floats, Stream

OTHER = "other"  # a column with no standard name; its stream is named other@<label>
IGNORED = "ignore"  # a user's choice to leave a column out
AUDIO = "audio"
CHANNEL_CHOICES: tuple[str, ...] = (*CHANNELS, OTHER, IGNORED)

LONGEST_RECORDING_S = 31 * 86400
LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 1e-4, 1e6
_A_CLOCK = re.compile(r"(?i)time|date|unix|epoch|utc|stamp|clock|^ts$")
BATCH_SAMPLES = 500_000  # of all columns together


@dataclass(frozen=True)
class Column:
    """One series as understood, for the preview."""

    key: str  # what the file calls it; unique in the source
    channel: str  # one of CHANNEL_CHOICES, or AUDIO
    unit: str
    rate_hz: float | None  # None for beat intervals and other irregular series


@dataclass(frozen=True)
class Override:
    """The user's correction. None keeps what was understood."""

    channel: str | None = None
    unit: str | None = None
    rate_hz: float | None = None


# By Column.key, in any letter case. The key "" holds a rate for a file that states none.
Overrides = Mapping[str, Override]


class Block(NamedTuple):
    """Finite samples, shape (n,) or (n, axes), that go on from their stream's previous block.

    Times rise from the recording's start, and are evenly spaced between gaps.
    """

    name: str
    times_s: Floats
    samples: NDArray[Any]


class NotARecordingError(StresslabError):
    """The file has a known ending but holds something else, such as a licence."""


class NeedsOverrideError(StresslabError):
    """The file can be read once the user has said what its columns are, or their rate."""

    def __init__(self, message: str, columns: Sequence[Column] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


@dataclass(frozen=True)
class Series(Column):
    """A column as its file has it. A sample times `scale` is a value in `unit`."""

    scale: float = 1.0
    dtype: DTypeLike = np.float64


Piece = tuple[Floats, NDArray[Any]]  # times and samples, which may hold NaN
Batch = tuple[float, Mapping[str, Piece]]  # the share read so far, and the next pieces by key


class Source:
    """A format sets the facts below, calls `understand`, and gives its samples in `batches`.

    Reading may add to `notes`.
    """

    format: str

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files = list(paths)  # every file that is read
        self.started_at: datetime | None = None
        self.columns: list[Column] = []
        self.streams: dict[str, Stream] = {}
        self.events: list[Event] = []
        self.notes: list[str] = []
        self.participant = ""
        self.details: dict[str, Any] = {}
        self._parts: dict[str, list[Series]] = {}

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        """Of these files, which have the format's endings, those of each of its recordings."""
        return [(file,) for file in files]

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        """At least the columns with these keys. The axes of a sensor come in the same batch."""
        raise NotImplementedError

    def blocks(self, progress: Callable[[float], None] = lambda _: None) -> Iterator[Block]:
        parts = {name: self._parts[name] for name in self.streams}
        first_s: dict[str, float] = {}
        given: Counter[str] = Counter()
        for share, pieces in self.batches({one.key for axes in parts.values() for one in axes}):
            for name, axes in parts.items():
                times_s, samples = self._joined(name, pieces)
                if not len(times_s):
                    continue
                start_s = first_s.setdefault(name, times_s[0])
                stated_hz, rate_hz = axes[0].rate_hz, self.streams[name].rate_hz
                if rate_hz and not stated_hz:
                    times_s = start_s + (given[name] + np.arange(len(times_s))) / rate_hz
                elif rate_hz and stated_hz and rate_hz != stated_hz:
                    times_s = start_s + (times_s - start_s) * (stated_hz / rate_hz)
                if not times_s[-1] <= LONGEST_RECORDING_S:
                    raise StresslabError(
                        f"{self.files[0]} lasts over 31 days; check its rate, or split it."
                    )
                given[name] += len(times_s)
                yield Block(name, times_s, samples)
            progress(min(1.0, share))
        for name in parts:
            if not given[name]:
                self.note(f"The {name} channel of {self.files[0].name} has no values.")
        progress(1.0)

    def understand(self, found: Sequence[Series], overrides: Overrides) -> None:
        """Apply the user's corrections, name the streams, and put each sensor's axes together."""
        self.columns = [self._corrected(one, overrides) for one in found]
        sensors: dict[tuple[str, int], dict[str, tuple[Column, Series]]] = {}
        seen: Counter[str] = Counter()
        # What the user has named comes first, so that it is the primary stream.
        for column, series in sorted(
            zip(self.columns, found, strict=True),
            key=lambda c: (
                not override_of(c[0].key, overrides).channel,
                Label.parse(c[0].key).preference,
            ),
        ):
            if column.channel != IGNORED:
                channel, _, axis = column.channel.partition("_")
                sensors.setdefault((channel, seen[column.channel]), {})[axis] = column, series
                seen[column.channel] += 1
        for (channel, _), by_axis in sensors.items():
            axes = tuple(axis for axis in AXES.get(channel, "") if axis in by_axis)
            self._add_stream(channel, axes, [by_axis[axis] for axis in axes or [""]])
        if not self.streams:
            cause = "has every column set to be ignored" if found else "holds no signal"
            raise StresslabError(f"{self.files[0]} {cause}, so there is nothing to read.")

    def mark(self, time_s: float, text: str) -> None:
        self.events.append(Event(max(0.0, float(time_s)), "marker", {"text": text}))

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def _corrected(self, series: Series, overrides: Overrides) -> Column:
        wish, where = override_of(series.key, overrides), f'"{series.key}" in {self.files[0]}'
        channel = wish.channel or series.channel
        if not wish.channel and channel == OTHER and _A_CLOCK.search(series.key):
            channel = IGNORED  # it would carry real dates into every export
            self.note(f"{series.key} looks like a clock and not a signal, and is left out.")
        if channel not in (*CHANNEL_CHOICES, series.channel):
            choices = ", ".join(CHANNEL_CHOICES)
            raise StresslabError(f'{where} cannot be called "{channel}"; choose from {choices}.')
        if channel == "rr" and series.rate_hz:
            raise StresslabError(f"{where} has a fixed rate, so it is not rr; call it {OTHER}.")
        rate_hz = None if channel == "rr" else series.rate_hz
        if wish.rate_hz is not None and channel != "rr":
            rate_hz = wish.rate_hz
        if rate_hz is not None and channel != IGNORED:
            check_rate(rate_hz, where)
        unit = spelled(series.unit if wish.unit is None else wish.unit)
        return Column(series.key, channel, unit, rate_hz)

    def _add_stream(
        self, channel: str, axes: tuple[str, ...], members: list[tuple[Column, Series]]
    ) -> None:
        column, parts = members[0][0], [series for _, series in members]
        if len({(c.rate_hz, c.unit or column.unit) for c, _ in members}) > 1:
            raise NeedsOverrideError(
                f"In {self.files[0]}, the axes of {channel} differ in rate or unit; make them"
                " agree.",
                self.columns,
            )
        name, device = channel, "file"
        if channel == OTHER or channel in self.streams:
            label = Label.parse(column.key).name or "column"
            taken = [s.device for s in self.streams.values() if s.channel == channel]
            device = unique([*taken, label], "{}-{}")[-1]
            name = f"{channel}@{device}"
        scale = parts[0].scale if _alike(parts) else 1.0
        self.streams[name] = Stream(channel, device, column.unit, column.rate_hz, scale, axes)
        self._parts[name] = parts

    def _joined(self, name: str, pieces: Mapping[str, Piece]) -> Piece:
        parts, nothing = self._parts[name], (np.empty(0), np.empty(0))
        times_s = pieces.get(parts[0].key, nothing)[0]
        columns = [pieces.get(part.key, nothing)[1] for part in parts]
        if any(len(column) != len(times_s) for column in columns):
            raise StresslabError(
                f"In {self.files[0]}, the axes of {name} have different lengths; fill in or remove"
                " the rows where only some have a value."
            )
        dtype = parts[0].dtype
        if not _alike(parts):
            columns = [c * part.scale for c, part in zip(columns, parts, strict=True)]
            dtype = np.float64
        samples = np.column_stack(columns) if self.streams[name].axes else columns[0]
        if samples.dtype.kind == "f" and not (finite := np.isfinite(samples)).all():
            present = finite.all(axis=1) if finite.ndim > 1 else finite
            times_s, samples = times_s[present], samples[present]
        return times_s, samples.astype(dtype, copy=False)


def override_of(key: str, overrides: Overrides) -> Override:
    matches = (wish for name, wish in overrides.items() if name.casefold() == key.casefold())
    return next(matches, Override())


def check_rate(rate_hz: float, what: str) -> None:
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        raise StresslabError(
            f"{what} cannot have a rate of {rate_hz:g} Hz; it must be from 0.0001 Hz to 1 MHz."
        )


def unique(names: Iterable[str], numbered: str = "{} {}") -> list[str]:
    """With a number added to those that repeat, in any letter case."""
    taken: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for place, name in enumerate(names, start=1):
        key = name = name.strip() or f"column {place}"
        while key.casefold() in taken:
            counts[name] += 1
            key = numbered.format(name, counts[name] + 1)
        taken[key.casefold()] = key
    return list(taken.values())


def labelled(key: str, text: str, unit: str, rate_hz: float | None, **storage: Any) -> Series:
    """With the channel that its label names. At a fixed rate, "RR" is not a list of beats."""
    label = Label.parse(text)
    channel = OTHER if label.channel == "rr" and rate_hz else label.channel or OTHER
    return Series(key, channel, unit.strip() or label.unit, rate_hz, **storage)


def in_batches(pieces: Mapping[str, Piece]) -> Iterator[Batch]:
    """For columns that are in memory already."""
    count = 1 + sum(len(times_s) for times_s, _ in pieces.values()) // BATCH_SAMPLES
    for done in range(count):
        batch = {}
        for key, (times_s, samples) in pieces.items():
            part = slice(len(times_s) * done // count, len(times_s) * (done + 1) // count)
            batch[key] = times_s[part], samples[part]
        yield (done + 1) / count, batch


def is_hidden(relative: Path) -> bool:
    """Also what macOS adds to a zip, and what Excel keeps beside an open workbook."""
    parts = (part for part in relative.parts if part != "..")
    return any(part.startswith((".", "~$")) or part == "__MACOSX" for part in parts)


def damaged(path: Path, kind: str, cause: object) -> StresslabError:
    reason = " ".join(str(cause).split())[:120].rstrip(".")
    return StresslabError(f"{path} is not a readable {kind} ({reason}); export it again.")


def _alike(parts: Sequence[Series]) -> bool:
    first = parts[0]
    return all(math.isclose(p.scale, first.scale) and p.dtype == first.dtype for p in parts)
