"""Placing a device's packets on the session's clock as they arrive."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from study.signals import Chunk, DeviceTiming, Stream

_MOST_SLEW = 0.005  # so that catching up stretches a beat interval by 0.5% at most
_REPEATS_WITHIN = 64  # packets


@dataclass(frozen=True)
class Packet:
    """What a decoder gives."""

    stream: Stream
    samples: NDArray[Any]
    device_ns: int  # the last sample's time, by the device's clock or by counting samples
    stamp: int | None = None  # the time stamp as it was sent
    after_break: bool = False  # the time does not go on from the packet before


@dataclass(frozen=True)
class Steadiness:
    """How long to look back for the quickest packet, and how large a change is a break."""

    memory_s: float
    jump_s: float


STAMPED = Steadiness(40, 0.7)
# With no stamps, a loss shows only as every later packet being late, so look back less far.
COUNTED = Steadiness(3, 0.12)
# A strap reports beats once a second, so their delay swings by that much.
BEATS = Steadiness(12, 1.5)


class DeviceClock:
    """Follows the lower edge of the delays, since a packet can only be late.

    It uses past packets alone, so a sample's time never changes once it is saved. One per stream.
    """

    def __init__(self, steadiness: Steadiness = STAMPED) -> None:
        self._steadiness = steadiness
        self._placed_until_s = -math.inf
        self.restart()

    def restart(self) -> None:
        """Call this for each new connection: the device's clock may have been reset."""
        self._delays: deque[tuple[float, float]] = deque()  # rising in both time and delay
        self._recent_ns: deque[int] = deque(maxlen=_REPEATS_WITHIN)
        self._offset_s = self._run_s = 0.0
        self._first_ns = 0

    def place(self, packet: Packet, arrival_s: float) -> Chunk | None:
        """None for a packet that is empty or has been seen."""
        now_ns, count = packet.device_ns, len(packet.samples)
        if not count or (now_ns in self._recent_ns and not packet.after_break):
            return None
        if packet.after_break or (self._recent_ns and now_ns < self._recent_ns[-1]):
            self.restart()
        elapsed_s = (now_ns - self._recent_ns[-1]) / 1e9 if self._recent_ns else math.inf
        if not self._recent_ns:
            self._first_ns = now_ns
        self._recent_ns.append(now_ns)
        # Subtracted as integers first: a float64 cannot hold a Polar stamp to the nanosecond.
        device_s = (now_ns - self._first_ns) / 1e9

        error_s = self._least_delay(arrival_s, arrival_s - device_s) - self._offset_s
        if jumped := math.isinf(elapsed_s) or abs(error_s) > self._steadiness.jump_s:
            self._offset_s, self._run_s = self._offset_s + error_s, arrival_s
        else:
            slew = max(-_MOST_SLEW, min(_MOST_SLEW, 4 * error_s / self._steadiness.memory_s))
            self._offset_s += math.copysign(min(abs(slew) * elapsed_s, abs(error_s)), error_s)

        last_s, period_s = device_s + self._offset_s, packet.stream.period_s
        # A device's true rate may be a few percent off the one that it states.
        if not jumped and abs(elapsed_s - count * period_s) < (0.04 * count + 0.6) * period_s:
            period_s = (last_s - self._placed_until_s) / count
        # Time never runs backwards: after a jump, squeeze the packet in and catch up later.
        least_step_s = 0.9 * packet.stream.period_s or 1e-3
        last_s = max(last_s, self._placed_until_s + count * least_step_s)
        first_s = max(last_s - (count - 1) * period_s, self._placed_until_s + least_step_s)
        self._placed_until_s = last_s
        timing = DeviceTiming(self._run_s, now_ns, packet.stamp)
        return Chunk(packet.stream, packet.samples, min(first_s, last_s), last_s, arrival_s, timing)

    def _least_delay(self, arrival_s: float, delay_s: float) -> float:
        while self._delays and self._delays[-1][1] >= delay_s:
            self._delays.pop()
        self._delays.append((arrival_s, delay_s))
        while self._delays[0][0] < arrival_s - self._steadiness.memory_s:
            self._delays.popleft()
        return self._delays[0][1]
