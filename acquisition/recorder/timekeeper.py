"""Keeping session time tied to the calendar through sleep and changes of the wall clock."""

from collections.abc import Callable
from datetime import datetime

from study.clock import ClockSegment
from study.events import Event
from study.session.writer import Row

_ASLEEP_AFTER_S = 5.0  # the recorder looks many times a second
_WALL_STEP_S = 1.0


def resume_time_s(last: ClockSegment, saved_until_s: float, now: datetime) -> float:
    """The session time at which to go on. After a reboot only the wall clock can say."""
    return max(last.start_s + (now - last.started_at).total_seconds(), saved_until_s + 0.001)


class Timekeeper:
    def __init__(self, segment: ClockSegment, save: Callable[[Row], None]) -> None:
        self._segment, self._save = segment, save
        self._looked_at_s = segment.start_s

    def check(self, now_s: float, now: datetime) -> None:
        away_s, self._looked_at_s = now_s - self._looked_at_s, now_s
        step_s = (now - self._segment.started_at).total_seconds() - (now_s - self._segment.start_s)
        if away_s > _ASLEEP_AFTER_S:
            self._save(Event(now_s, "wake", {"asleep_s": round(away_s, 3)}))
        elif abs(step_s) > _WALL_STEP_S:
            self._save(Event(now_s, "clock_changed", {"by_s": round(step_s, 3)}))
        else:
            return
        self._segment = ClockSegment(now_s, now)
        self._save(self._segment)
