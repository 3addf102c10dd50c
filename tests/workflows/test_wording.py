import pytest

from workflows.wording import clock_time, parse_time


@pytest.mark.parametrize(
    ("time_s", "text"),
    [(0, "0:00.00"), (185.5, "3:05.50"), (59.999, "1:00.00"), (14_405.07, "4:00:05.07")],
)
def test_a_time_is_shown_as_it_can_be_typed(time_s, text):
    assert clock_time(time_s) == text
    assert parse_time(text) == pytest.approx(time_s, abs=0.005)
