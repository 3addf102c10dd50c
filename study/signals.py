"""Samples, with the rate, unit and times that always travel with them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Samples = NDArray[np.float32]  # of sound, between -1 and 1
Span = tuple[float, float]
Origin = Literal["measured", "replayed", "simulated"]
SIMULATED = " (simulated)"  # ends the name of a sound that is

# The microphone's peak level, ten times a second: enough to show that it works, far too little to
# hear speech in.
MIC_LEVEL = "mic_level"
SILENCE_DB = -100.0

DEVICE_RATES = ("hr", "br")  # a device works these out itself, and leaves them out when unsure

# Packets are placed a little unevenly, so a gap must be longer than this as well as 1.5 samples.
_SHORTEST_GAP_S = 0.005
# For streams with no fixed rate, such as beat intervals: no heart waits this long.
_IRREGULAR_GAP_S = 3.0


@dataclass(frozen=True)
class Stream:
    """One channel of one device. A stored sample times `scale` is a value in `unit`."""

    channel: str
    device: str
    unit: str
    rate_hz: float | None  # None for `rr`, whose samples come one per beat
    scale: float = 1.0
    axes: tuple[str, ...] = ()  # empty for a single column
    origin: Origin = "measured"

    @property
    def period_s(self) -> float:
        return 1 / self.rate_hz if self.rate_hz else 0.0

    @property
    def longest_step_s(self) -> float:
        """Two samples further apart than this have a gap between them."""
        if self.rate_hz is None:
            return _IRREGULAR_GAP_S
        return max(1.5 * self.period_s, _SHORTEST_GAP_S)

    def gaps_between(self, before_s: Floats, after_s: Floats) -> list[Span]:
        """The gaps among pairs of consecutive sample times."""
        return [
            (float(before_s[i] + self.period_s), float(after_s[i]))
            for i in np.flatnonzero(after_s - before_s > self.longest_step_s)
        ]


def heart_channels(streams: Mapping[str, Stream]) -> list[str]:
    """Those to take beats from, best first. A wristband's own intervals are few of its pulse's."""
    of_the_pulse = {"bvp", "rr"} <= streams.keys() and streams["bvp"].device == streams["rr"].device
    electric = ["ecg"] if of_the_pulse else ["ecg", "rr"]
    return [name for name in electric if name in streams] or ["bvp"] * ("bvp" in streams)


def summary_channels(streams: Mapping[str, Stream]) -> list[str]:
    """Those that only sum up another signal, so that their gaps are no loss."""
    return [MIC_LEVEL, *DEVICE_RATES, *["rr"] * (heart_channels(streams) == ["bvp"])]


def is_wrist_alone(streams: Mapping[str, Stream]) -> bool:
    """Whether there is a pulse or skin conductance, and neither an ECG nor a strap's intervals."""
    hearts = heart_channels(streams)
    return hearts == ["bvp"] or (not hearts and "eda" in streams)


@dataclass(frozen=True)
class DeviceTiming:
    """What a clock fit is made from."""

    run_s: float  # names an unbroken run of the device's clock, by when its first packet arrived
    device_ns: int  # the last sample's time on that clock
    stamp: int | None = None  # the packet's time stamp just as it was sent, where it has one


@dataclass(frozen=True)
class Chunk:
    """Samples as a device sent them, evenly spread from `first_s` to `last_s` of session time.

    `samples` has shape (n,) or (n, axes). A stream with no fixed rate sends one sample per chunk.
    """

    stream: Stream
    samples: NDArray[Any]
    first_s: float
    last_s: float
    arrival_s: float
    timing: DeviceTiming | None = None  # None if it was made on the session's clock

    def part(self, first: int, stop: int) -> Self:
        """The samples from index `first` up to `stop`, with their times."""
        step_s = (self.last_s - self.first_s) / max(1, len(self.samples) - 1)
        first_s, last_s = (self.first_s + index * step_s for index in (first, stop - 1))
        timing = self.timing
        if timing:
            timing = replace(
                timing, device_ns=timing.device_ns - round(1e9 * (self.last_s - last_s))
            )
        samples = self.samples[first:stop]
        return replace(self, samples=samples, first_s=first_s, last_s=last_s, timing=timing)


@dataclass(frozen=True)
class Signal:
    """Values in the stream's unit, shape (n,) or (n, axes), each with its time.

    Times rise. Values are finite: what is missing is absent, never filled in. An `rr` value is in
    milliseconds and stands at the time of the beat that ends it.
    """

    stream: Stream
    times_s: Floats
    values: Floats

    def __len__(self) -> int:
        return len(self.times_s)

    def between(self, start_s: float, end_s: float) -> Self:
        """The samples from `start_s` up to, but not including, `end_s`."""
        first, stop = np.searchsorted(self.times_s, (start_s, end_s))
        return type(self)(self.stream, self.times_s[first:stop], self.values[first:stop])

    def gaps(self) -> list[Span]:
        return self.stream.gaps_between(self.times_s[:-1], self.times_s[1:])

    def runs(self) -> list[Self]:
        """The unbroken stretches between the gaps."""
        cuts = np.flatnonzero(np.diff(self.times_s) > self.stream.longest_step_s) + 1
        pieces = zip(np.split(self.times_s, cuts), np.split(self.values, cuts), strict=True)
        return [type(self)(self.stream, times, values) for times, values in pieces if len(times)]
