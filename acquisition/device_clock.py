"""Placing a device's packets on the session's clock."""

import math
from collections import deque
from typing import Any

from numpy.typing import NDArray

from study.signals import Chunk, Stream

_MEMORY_S = 10.0  # short enough that 200 ppm of drift moves the edge by 2 ms
_MOST_SLEW = 0.005  # so that catching up stretches a beat interval by 0.5% at most
_JUMP_S = 0.5


class DeviceClock:
    """Follows the lower edge of the delays, since a packet can only be late.

    It uses past packets alone, so a sample's time never changes once it is saved. One per stream.
    """

    def __init__(self) -> None:
        self._placed_until_s = -math.inf
        self.restart()

    def restart(self) -> None:
        """Call this for each new connection: the device's clock may have been reset."""
        self._delays: deque[tuple[float, float]] = deque()  # rising in both time and delay
        self._offset_s = 0.0
        self._first_ns = 0
        self._last_ns: int | None = None

    def place(
        self, stream: Stream, samples: NDArray[Any], last_sample_ns: int, arrival_s: float
    ) -> Chunk | None:
        """None for a packet that is empty or has been seen."""
        if not len(samples) or last_sample_ns == self._last_ns:
            return None
        if self._last_ns is not None and last_sample_ns < self._last_ns:
            self.restart()
        if self._last_ns is None:
            self._first_ns = last_sample_ns
        # Subtracted as integers first: a float64 cannot hold a Polar stamp to the nanosecond.
        device_s = (last_sample_ns - self._first_ns) / 1e9
        elapsed_s = math.inf if self._last_ns is None else (last_sample_ns - self._last_ns) / 1e9
        self._last_ns = last_sample_ns

        error_s = self._least_delay(arrival_s, arrival_s - device_s) - self._offset_s
        jumped = math.isinf(elapsed_s) or abs(error_s) > _JUMP_S
        limit_s = math.inf if jumped else _MOST_SLEW * elapsed_s
        self._offset_s += max(-limit_s, min(limit_s, error_s))

        count, period_s = len(samples), stream.period_s
        last_s = device_s + self._offset_s
        if not jumped and 0.5 < elapsed_s / (count * period_s) < 1.5:
            period_s = (last_s - self._placed_until_s) / count
        # Time never runs backwards: after a jump, squeeze the packet in and catch up later.
        last_s = max(last_s, self._placed_until_s + 0.9 * count * period_s)
        first_s = max(last_s - (count - 1) * period_s, self._placed_until_s + 0.9 * period_s)
        self._placed_until_s = last_s
        return Chunk(stream, samples, first_s, last_s, arrival_s, last_sample_ns)

    def _least_delay(self, arrival_s: float, delay_s: float) -> float:
        while self._delays and self._delays[-1][1] >= delay_s:
            self._delays.pop()
        self._delays.append((arrival_s, delay_s))
        while self._delays[0][0] < arrival_s - _MEMORY_S:
            self._delays.popleft()
        return self._delays[0][1]
