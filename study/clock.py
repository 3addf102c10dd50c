"""Session time: seconds since the recording began, on one monotonic clock."""

import time
from dataclasses import dataclass, field
from typing import Protocol


class Clock(Protocol):
    def now_s(self) -> float: ...


@dataclass(frozen=True)
class SystemClock:
    """Real time. `perf_counter` is system-wide, so a copy in another process reads the same."""

    origin_s: float = field(default_factory=time.perf_counter)

    def now_s(self) -> float:
        return time.perf_counter() - self.origin_s


@dataclass
class ManualClock:
    """Time that moves only when it is set, for rehearsals and tests."""

    time_s: float = 0.0

    def now_s(self) -> float:
        return self.time_s
