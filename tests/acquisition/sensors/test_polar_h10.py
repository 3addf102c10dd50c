"""The driver, through the real bleak, against an emulated strap."""

import itertools
import time

import numpy as np
import pytest

from tests.acquisition.listener import listening_to
from tests.rigs import wait_for
from tests.rigs.polar_h10 import PolarH10

RAMP = np.arange(-2000, 2000)


def test_samples_arrive_exact_and_the_strap_is_told_to_stop(radio):
    strap = radio.add(PolarH10(RAMP))
    with listening_to("polar-h10") as heard:
        wait_for(lambda: len(heard.of("ecg")) >= 3 and heard.of("acc"))
    assert heard.samples("ecg").tolist() == RAMP[: len(heard.samples("ecg"))].tolist()
    acc = heard.of("acc")[0]
    assert np.linalg.norm(acc.samples[0] * acc.stream.scale) == pytest.approx(1, abs=0.03)
    assert ("connected", "Polar H10 0A1B2C3D, battery 85%") in heard.reports
    assert strap.commands[-2:] == [b"\x03\x00", b"\x03\x02"]


def test_a_drop_leaves_a_gap_and_never_lands_on_someone_else_s_strap(radio):
    own = radio.add(PolarH10(RAMP))
    with listening_to("polar-h10") as heard:
        wait_for(lambda: len(heard.of("ecg")) >= 2)
        other = radio.add(PolarH10(RAMP, serial="FFFFFFFF"))
        own.in_reach = False
        radio.drop(own)
        time.sleep(1.5)
        wait_for(lambda: heard.clock.now_s() > heard.of("ecg")[-1].last_s + 1.5)
        before, own.in_reach = len(heard.of("ecg")), True
        wait_for(lambda: len(heard.of("ecg")) > before and heard.reports[-1][0] == "connected")
    steps_s = [b.first_s - a.last_s for a, b in itertools.pairwise(heard.of("ecg"))]
    assert 1.4 < max(steps_s) < 4 and min(steps_s) > 0
    assert other.commands == []
    assert [state for state, _ in heard.reports] == ["searching", "connected", "lost", "connected"]


def test_with_two_in_reach_it_asks_which_and_takes_an_id(radio):
    first, second = radio.add(PolarH10(RAMP)), radio.add(PolarH10(RAMP, serial="99887766"))
    with listening_to("polar-h10") as heard:
        wait_for(lambda: heard.told("Polar H10 0A1B2C3D, Polar H10 99887766"))
    with listening_to("polar-h10:99887766") as heard:
        wait_for(lambda: heard.chunks)
    assert second.commands and not first.commands


def test_bluetooth_that_is_off_is_named(radio):
    radio.set_powered(False)
    with listening_to("polar-h10") as heard:
        wait_for(lambda: heard.told("Bluetooth is off"))


def test_a_computer_with_no_bluetooth_is_named():
    with listening_to("polar-h10") as heard:
        wait_for(lambda: heard.told("No Bluetooth adapter"))
