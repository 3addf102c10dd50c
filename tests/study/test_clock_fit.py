import numpy as np
import pytest

from acquisition.device_clock import Packet
from study.session.reader import Session
from study.signals import Stream
from tests.rigs.drifting_link import JITTERS, errors_s, record_drifting_hour, save_packets


@pytest.mark.parametrize("jitter", JITTERS)
@pytest.mark.parametrize("drift_ppm", [-200, 200])
def test_an_hour_with_drift_loss_and_jitter_is_placed_within_5_ms(tmp_path, jitter, drift_ppm):
    true_s = record_drifting_hour(tmp_path / "a.session", drift_ppm, JITTERS[jitter], seed=0)
    with Session(tmp_path / "a.session") as session:
        assert np.abs(errors_s(session, true_s)).max() < 0.005
        assert len(session.gaps("ecg")) == (np.diff(true_s) > 0.01).sum()
        part = session.read("ecg", 10, 20).times_s
        assert part.tolist() == session.read("ecg").between(10, 20).times_s.tolist()


def test_a_device_clock_that_resets_opens_a_new_run_and_time_keeps_rising(tmp_path):
    """https://github.com/xdf-modules/xdf-Matlab/issues/7"""
    ecg = Stream("ecg", "test", "mV", 100)
    stamps_s = np.r_[1000 + np.arange(100) / 10, np.arange(100) / 10]
    packets = [
        (Packet(ecg, np.zeros(10), round(s * 1e9)), 1 + n / 10) for n, s in enumerate(stamps_s)
    ]
    chunks = save_packets(tmp_path / "a.session", packets)
    assert len({chunk.timing.run_s for chunk in chunks}) == 2
    with Session(tmp_path / "a.session") as session:
        assert session.read("ecg").times_s == pytest.approx(0.91 + np.arange(2000) / 100)


def test_a_clock_that_slipped_unseen_keeps_its_live_times(tmp_path):
    audio, numbers = Stream("audio", "test", "", 100), np.arange(1200)
    true_s = 1 + numbers / 10 + 0.06 * (numbers > 400)
    arrivals_s = true_s + np.random.default_rng(0).exponential(0.003, 1200)
    packets = [(Packet(audio, np.zeros(10), n * 10**8), at) for n, at in enumerate(arrivals_s)]
    save_packets(tmp_path / "a.session", packets)
    with Session(tmp_path / "a.session") as session:
        assert session.read("ecg").times_s[9:4000:10] == pytest.approx(true_s[:400], abs=0.005)
        assert session.read("ecg").times_s[-1] == pytest.approx(true_s[-1], abs=0.005)
