"""The one way to read signals, whether from a session or from another program's file."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from study.events import Step
from study.field import BorrowedBaseline
from study.signals import Floats, Mask, Origin, Signal, Span, Stream

SAME_BEAT_S = 0.1  # two times this close are one beat, however it was found


class BeatFixes(NamedTuple):
    """The times, in order, at which an analyst added and removed heartbeats."""

    added_s: Floats
    removed_s: Floats

    def spares(self, beats_s: Floats) -> Mask:
        before, through = self.removed_s.searchsorted(
            [beats_s - SAME_BEAT_S, beats_s + SAME_BEAT_S]
        )
        return np.asarray(before == through)

    def applied(
        self, signal: Signal, beats_s: Floats, *facts: tuple[NDArray[Any], float]
    ) -> list[NDArray[Any]]:
        """The beats in this signal, then each fact about them, with its value for an added one."""
        if not (len(self.removed_s) and len(signal)):
            return [beats_s, *(values for values, _ in facts)]
        kept = self.spares(beats_s)
        added_s = self.added_s[slice(*self.added_s.searchsorted(signal.times_s[[0, -1]]))]
        places = beats_s[kept].searchsorted(added_s)
        columns: list[tuple[NDArray[Any], Any]] = [(beats_s, added_s), *facts]
        return [np.insert(values[kept], places, added) for values, added in columns]


class Recording(ABC):
    """Times are seconds from the recording's start. Use it in a `with` block."""

    path: Path
    started_at: datetime | None = None
    guided = False  # its steps say where the baseline is, as a protocol's and the field's do

    @abstractmethod
    def streams(self) -> Mapping[str, Stream]:
        """By name: the bare channel for a primary stream, `channel@device` for others."""

    @abstractmethod
    def read(self, name: str, start_s: float = -math.inf, end_s: float = math.inf) -> Signal:
        """The samples of a stream from `start_s` up to, but not including, `end_s`."""

    @abstractmethod
    def extent(self, name: str) -> Span:
        """From a stream's first sample to the end of its last."""

    @abstractmethod
    def gaps(self, name: str) -> list[Span]: ...

    def streams_by(self, time_s: float) -> dict[str, Stream]:
        """Those that had begun by then, which is all that was known of live."""
        streams, starts_s = self.streams(), self._starts_s
        starts_s |= {name: self.extent(name)[0] for name in streams.keys() - starts_s.keys()}
        return {name: stream for name, stream in streams.items() if starts_s[name] < time_s}

    @cached_property
    def _starts_s(self) -> dict[str, float]:
        return {}

    def origins(self) -> set[Origin]:
        return {stream.origin for stream in self.streams().values()}

    def as_live(self) -> Self:
        """With each sample at the time it was given on arrival, which nothing later has changed."""
        return self

    def steps(self) -> list[Step]:
        return []

    def has_open_microphone(self) -> bool:
        """Whether speech may be anywhere in its audio, and not only in the steps that say so."""
        return not self.guided

    def borrowed_baseline(self) -> BorrowedBaseline | None:
        return None

    def beat_fixes(self) -> BeatFixes:
        return BeatFixes(np.empty(0), np.empty(0))

    def warnings(self) -> list[str]:
        """What anyone who opens this recording must be told."""
        return []

    def end_s(self) -> float:
        return max((self.extent(name)[1] for name in self.streams()), default=0.0)

    def close(self) -> None:  # noqa: B027 - only recordings that hold a file open need this
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class LoadedRecording(Recording):
    """A recording held in memory."""

    def __init__(
        self,
        path: Path,
        signals: Mapping[str, Signal],
        started_at: datetime | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self.path = path
        self.started_at = started_at
        self._signals = signals
        self._warnings = list(warnings)

    def warnings(self) -> list[str]:
        return self._warnings

    def streams(self) -> Mapping[str, Stream]:
        return {name: signal.stream for name, signal in self._signals.items()}

    def read(self, name: str, start_s: float = -math.inf, end_s: float = math.inf) -> Signal:
        return self._signals[name].between(start_s, end_s)

    def extent(self, name: str) -> Span:
        signal = self._signals[name]
        if not len(signal):
            return 0.0, 0.0
        return float(signal.times_s[0]), float(signal.times_s[-1]) + signal.stream.period_s

    def gaps(self, name: str) -> list[Span]:
        return self._signals[name].gaps()
