import itertools

import numpy as np
import pytest

from acquisition.device_clock import DeviceClock, Packet
from study.signals import Stream

ECG = Stream("ecg", "test", "mV", 130)
FRAME = np.zeros(73)


def placed(stamps_s, arrivals_s):
    clock = DeviceClock()
    pairs = zip(stamps_s, arrivals_s, strict=True)
    return [clock.place(Packet(ECG, FRAME, 6 * 10**17 + round(s * 1e9)), at) for s, at in pairs]


def test_a_strap_that_runs_fast_stays_on_time_and_jitter_makes_no_gaps():
    true_s = 1 + np.arange(3000) * 73 / 131.5
    chunks = placed(true_s, true_s + np.random.default_rng(0).exponential(0.02, 3000))
    assert np.abs([chunk.last_s for chunk in chunks] - true_s)[100:].max() < 0.012
    steps_s = [b.first_s - a.last_s for a, b in itertools.pairwise(chunks)]
    assert steps_s == pytest.approx([1 / 131.5] * 2999, rel=0.006)


def test_a_lost_packet_stays_a_gap_and_a_repeated_one_is_dropped():
    stamps_s = np.array([1, 2, 2, 4]) * 73 / 130
    _, second, again, fourth = placed(stamps_s, stamps_s)
    assert again is None
    assert fourth.first_s - second.last_s == pytest.approx(74 / 130)
    assert fourth.last_s - fourth.first_s == pytest.approx(72 / 130)
