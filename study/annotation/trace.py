"""A dial's positions over time, and the frames that they are resampled to."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from study.signals import Floats

FRAME_S = 0.04
TAIL_S = 3.0  # sampling goes on this long past the end, since a reaction comes late


def frame_count(length_s: float) -> int:
    return math.ceil(round(length_s / FRAME_S, 6))


def on_frame(time_s: float) -> float:
    return round(round(time_s / FRAME_S) * FRAME_S, 2)


@dataclass(frozen=True)
class Trace:
    """Each value holds until the next time. NaN is unrated, and so the last value is NaN."""

    times_s: Floats
    values: Floats

    @classmethod
    def until(cls, end_s: float, times_s: Floats, values: Floats) -> Self:
        return cls(np.append(times_s, end_s), np.append(values, np.nan))

    @classmethod
    def of_frames(cls, values: Floats, frame_s: float = FRAME_S) -> Self:
        return cls.until(
            len(values) * frame_s, np.arange(len(values), dtype=np.float64) * frame_s, values
        )

    def at(self, times_s: Floats) -> Floats:
        # Before the first time the index is -1, which is the closing NaN.
        return self.values[self.times_s.searchsorted(times_s, "right") - 1]

    def frames(self, count: int) -> Floats:
        """The value in the middle of each frame."""
        return self.at(np.arange(0.5 + 1e-6, count) * FRAME_S)

    def all_frames(self) -> Floats:
        return self.frames(frame_count(self.times_s[-1]))

    def over(self, earlier: Trace) -> Trace:
        """The earlier trace, with this one in place of the stretch that it covers."""
        end_s = self.times_s[-1:]
        before, after = earlier.times_s < self.times_s[0], earlier.times_s > end_s
        return Trace(
            np.r_[earlier.times_s[before], self.times_s, earlier.times_s[after]],
            np.r_[
                earlier.values[before], self.values[:-1], earlier.at(end_s), earlier.values[after]
            ],
        )

    def part(self, start_s: float, end_s: float) -> Trace:
        """This stretch, with times counted from its start."""
        first, stop = self.times_s.searchsorted((start_s, end_s), "right")
        return Trace.until(
            end_s - start_s,
            np.append(0.0, self.times_s[first:stop] - start_s),
            np.append(self.at(np.array([start_s])), self.values[first:stop]),
        )

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.values).all())


NO_TRACE = Trace(np.zeros(1), np.full(1, np.nan))
