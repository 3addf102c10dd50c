"""Session time: seconds since the recording began, on one monotonic clock."""

import sys
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol


def steady_s() -> float:
    """A system-wide clock that goes on while the computer sleeps, so that a sleep is a gap."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)
    return time.perf_counter()


def wall_time() -> datetime:
    return datetime.now().astimezone()


def in_local_zone(moment: datetime) -> datetime:
    """One with no zone is taken to be in this computer's."""
    try:
        return moment.astimezone()
    except OSError:  # Windows has no zones up to 1970, where clocks that were never set begin
        zone = wall_time().tzinfo
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


class Clock(Protocol):
    def now_s(self) -> float: ...


@dataclass(frozen=True)
class SystemClock:
    """Real time. A copy in another process reads the same."""

    origin_s: float = field(default_factory=steady_s)

    def now_s(self) -> float:
        return steady_s() - self.origin_s


@dataclass(frozen=True)
class ClockSegment:
    """Ties session time to the calendar. Each start, wake and change of the wall clock adds one."""

    start_s: float
    started_at: datetime


@dataclass
class ManualClock:
    """Time that moves only when it is set, for rehearsals and tests."""

    time_s: float = 0.0

    def now_s(self) -> float:
        return self.time_s
