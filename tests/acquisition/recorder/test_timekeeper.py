from datetime import UTC, datetime, timedelta

import pytest

from acquisition.recorder.timekeeper import Timekeeper, resume_time_s
from study.clock import ClockSegment

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def after(seconds):
    return NOON + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("now_s", "wall_s", "kind", "details"),
    [(601, 601, "wake", {"asleep_s": 600}), (2, -3598, "clock_changed", {"by_s": -3600})],
)
def test_a_sleep_or_a_changed_wall_clock_opens_one_new_segment(now_s, wall_s, kind, details):
    rows = []
    keeper = Timekeeper(ClockSegment(0, NOON), rows.append)
    for session_s, calendar_s in ((1, 1), (now_s, wall_s), (now_s + 1, wall_s + 1)):
        keeper.check(session_s, after(calendar_s))
    event, segment = rows
    assert (event.kind, event.details, segment) == (
        kind,
        details,
        ClockSegment(now_s, after(wall_s)),
    )


def test_after_a_reboot_time_goes_on_by_the_wall_clock_but_never_backwards():
    assert resume_time_s(ClockSegment(100, NOON), 160, after(300)) == 400
    assert 160 < resume_time_s(ClockSegment(100, NOON), 160, after(-9999)) < 161
