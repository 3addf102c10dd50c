"""A simulated hour of a BioHarness's ECG, through its real decoder and into a real session file."""

from datetime import datetime, timedelta

import numpy as np

from acquisition.device_clock import DeviceClock
from acquisition.sensors.bioharness_frames import BioHarnessDecoder
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from tests.rigs.serial_devices import ten_bit_ramp, zephyr_packet

CONSTANT_DELAY_S = 0.03
# In a real capture, packets came a median of 77 ms after the earliest case, 95% within 215 ms and
# the worst 624 ms. How often one is nearly as early as can be is not known: hence two guesses.
JITTERS = {
    "even": ((0, 0.5, 0.95, 0.995, 1), (0, 77, 215, 330, 624)),
    "seldom early": ((0, 0.005, 0.05, 0.5, 0.95, 0.995, 1), (0, 5, 20, 77, 215, 330, 624)),
}


def save_packets(path, packets):
    create_session(path, Header("test"), datetime.now().astimezone())
    clock, writer = DeviceClock(), SessionWriter(path)
    chunks = [clock.place(packet, arrival_s) for packet, arrival_s in packets]
    writer.append(("ecg", chunk) for chunk in chunks)
    writer.fit_clocks()
    writer.close()
    return chunks


def record_drifting_hour(path, drift_ppm, jitter, seed):
    """5% of packets are lost. Returns the true time of each sample that was not."""
    chance = np.random.default_rng(seed)
    numbers = np.flatnonzero(chance.random(round(3600 / 0.252)) > 0.05)
    true_s = 5 + (63 * numbers[:, None] + np.arange(63)) / 250 * (1 + drift_ppm / 1e6)
    late_s = np.interp(chance.random(len(numbers)), *jitter) / 1000
    # A serial link keeps its order, so a late packet holds up those behind it.
    arrivals_s = np.maximum.accumulate(true_s[:, -1] + CONSTANT_DELAY_S + late_s)
    decoder, body, packets = BioHarnessDecoder("test"), ten_bit_ramp(0, 63), []
    for number, arrival_s in zip(numbers.tolist(), arrivals_s.tolist(), strict=True):
        stamp = datetime(2026, 3, 1, 23, 30) + timedelta(
            milliseconds=252 * number + chance.uniform(-3, 3)
        )
        packets += [(p, arrival_s) for p in decoder.feed(zephyr_packet(0x22, number, stamp, body))]
    save_packets(path, packets)
    return true_s.ravel()


def errors_s(session, true_s):
    return session.read("ecg").times_s - true_s - CONSTANT_DELAY_S
