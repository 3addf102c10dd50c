import numpy as np
import pytest

from processing.settling import steadiness
from tests.signals import breathing_heart, intervals_of, recording_of, signal_of

TIMES_S = np.arange(0, 120, 0.25)
CALM = intervals_of(breathing_heart(120, 70))
FALLING = intervals_of(60_000 / np.linspace(120, 70, 190))
EVEN_SKIN, DRYING_SKIN = (signal_of("eda", 5 - slope * TIMES_S, 4) for slope in (0, 0.02))
WARM, ON_THE_DESK = (signal_of("temp", 0 * TIMES_S + celsius, 4) for celsius in (33, 21))


@pytest.mark.parametrize(
    ("signals", "settled"),
    [
        ((CALM, DRYING_SKIN, WARM), True),
        ((FALLING, DRYING_SKIN, WARM), False),
        ((FALLING, EVEN_SKIN, ON_THE_DESK), False),
        ((CALM, DRYING_SKIN), False),
        ((CALM,), True),
        ((FALLING,), False),
        ((signal_of("emg", TIMES_S, 4),), False),
    ],
)
def test_two_of_three_signals_must_hold_or_all_of_fewer(signals, settled):
    assert steadiness(recording_of(*signals), 10, 100).settled == settled


def test_it_takes_five_windows_of_the_rest_itself_and_a_gap_starts_them_again():
    recording = recording_of(EVEN_SKIN)
    assert [steadiness(recording, 40, t).settled for t in (80, 90)] == [False, True]
    gap = np.where((TIMES_S >= 60) & (TIMES_S < 70), np.nan, 5)
    assert steadiness(recording_of(signal_of("eda", gap, 4)), 0, 110).windows == {
        "skin conductance": 3
    }


@pytest.mark.parametrize(
    ("channel", "unit", "worn", "off_the_skin"),
    [
        ("eda", "S", 5e-6, 5e-9),
        ("eda", "nS", 5000, 5),
        ("eda", "kΩ", 200, 2e5),
        ("temp", "°F", 91, 70),
    ],
)
def test_the_skin_is_judged_alike_in_any_unit(channel, unit, worn, off_the_skin):
    signals = (signal_of(channel, 0 * TIMES_S + level, 4, unit) for level in (worn, off_the_skin))
    assert [steadiness(recording_of(s), 10, 100).settled for s in signals] == [True, False]
