"""Most of these are faults that users of NeuroKit2 reported; the links are their reports."""

import numpy as np
import pytest

from processing.heart import beat_times, measure_heart
from processing.heart_features import FEATURES, changes_from_baseline
from processing.reasons import Reason
from study.errors import StresslabError
from tests.annotated_beats import marked_ecg, missed_and_false, our_beats, records
from tests.signals import (
    breathing_heart,
    bumps,
    ecg_recording,
    intervals_of,
    recording_of,
    reference_ecg,
)


def minute_of(values, rate_hz=250):
    return measure_heart(ecg_recording(values, rate_hz), 0, 60)


def beats_in(recording):
    return np.concatenate([[], *beat_times(recording)])


def test_the_reference_ecg_gives_its_known_beats_and_variability():
    window = minute_of(reference_ecg())
    assert len(beats_in(ecg_recording(reference_ecg()))) == 70
    assert window.problem is None
    assert window.intervals.heart_rate_bpm() == pytest.approx(70, abs=0.2)
    assert window.intervals.rmssd_ms() == pytest.approx(13.7, abs=1)


@pytest.mark.parametrize(("fill", "reason"), [(0, Reason.FLAT), (np.nan, Reason.MISSING)])
def test_an_ecg_without_beats_is_named_and_nothing_crashes(fill, reason):
    """https://github.com/neuropsychology/NeuroKit/issues/1151"""
    assert minute_of(np.full(15_000, fill)).problem == reason
    assert len(beats_in(ecg_recording(np.full(15_000, fill)))) == 0


@pytest.mark.parametrize("fill", [np.nan, 0])
def test_no_interval_spans_a_gap(fill):
    """https://github.com/neuropsychology/NeuroKit/issues/838"""
    ecg = reference_ecg()
    ecg[20 * 250 : 25 * 250] = fill
    window = minute_of(ecg)
    assert window.problem is None
    assert window.intervals.lengths_ms.max() < 920
    assert window.intervals.rmssd_ms() == pytest.approx(13.7, abs=1.5)
    assert 52 < window.intervals.covered_s() < 55


def test_an_inverted_ecg_gives_the_same_beats_and_features():
    """https://github.com/neuropsychology/NeuroKit/issues/1081"""
    upright, inverted = reference_ecg(), -reference_ecg()
    assert beats_in(ecg_recording(inverted)) == pytest.approx(beats_in(ecg_recording(upright)))
    assert minute_of(inverted).intervals.rmssd_ms() == minute_of(upright).intervals.rmssd_ms()


@pytest.mark.parametrize("mains_hz", [50, 60])
def test_beats_are_recovered_from_hum_of_ten_times_their_energy(mains_hz):
    """https://github.com/neuropsychology/NeuroKit/issues/580"""
    ecg = reference_ecg()
    hum = np.sqrt(20 * np.mean(ecg**2)) * np.sin(2 * np.pi * mains_hz * np.arange(15_000) / 250)
    window = minute_of(ecg + hum)
    assert window.problem is None
    assert window.intervals.heart_rate_bpm() == pytest.approx(70, abs=0.2)
    assert window.intervals.rmssd_ms() == pytest.approx(13.7, abs=1)


def test_white_noise_has_no_beats():
    noise = np.random.default_rng(1).normal(size=15_000)
    assert minute_of(noise).problem == Reason.NOISY
    assert len(beats_in(ecg_recording(noise))) == 0


@pytest.mark.parametrize("t_height", [1.2, 2, 3])
def test_tall_t_waves_are_not_counted(t_height):
    """https://github.com/neuropsychology/NeuroKit/issues/752"""
    beats_s = np.arange(0.5, 59.5, 0.85)
    found_s = beats_in(ecg_recording(bumps(beats_s, 60, t_height=t_height)))
    assert found_s == pytest.approx(beats_s, abs=0.005)


def test_a_perfectly_steady_heart_gives_finite_features():
    """https://github.com/neuropsychology/NeuroKit/issues/533"""
    spikes = np.zeros(15_000)
    spikes[100::200] = 1
    for recording in (
        recording_of(intervals_of([800] * 75)),
        ecg_recording(bumps(np.arange(0.4, 60, 0.8), 60)),
    ):
        intervals = measure_heart(recording, 0, 60).intervals
        assert intervals.rmssd_ms() == pytest.approx(0, abs=0.3)
        assert changes_from_baseline(FEATURES, intervals, intervals) == [0, 0, 0]
    assert minute_of(spikes).intervals.rmssd_ms() == pytest.approx(0, abs=1e-3)


def test_an_ecg_too_slow_to_hold_beats_is_refused():
    with pytest.raises(StresslabError, match="check the unit of its times"):
        minute_of(reference_ecg(), rate_hz=0.25)


def test_a_clipped_ecg_is_named():
    assert minute_of(np.clip(8 * reference_ecg(), -1, 1)).problem == Reason.CLIPPED


def test_a_premature_beat_and_its_pause_are_left_out():
    lengths_ms = breathing_heart(60, 70)
    clean = measure_heart(recording_of(intervals_of(lengths_ms)), 0, 60).intervals
    lengths_ms[30:32] += (-280, 280)
    premature = measure_heart(recording_of(intervals_of(lengths_ms)), 0, 60).intervals
    assert len(premature) == len(clean) - 2
    assert premature.rmssd_ms() == pytest.approx(clean.rmssd_ms(), rel=0.03)


def test_random_intervals_are_not_a_heart():
    lengths_ms = np.random.default_rng(0).uniform(350, 1500, 70)
    assert measure_heart(recording_of(intervals_of(lengths_ms)), 0, 60).problem == Reason.IRREGULAR


# NeuroKit2's default, as benchmarks/beats.py runs it, misses or invents twice these or more.
@pytest.mark.parametrize(("noise", "most_errors"), [(None, 655), ("em", 3610)])
def test_beats_agree_with_cardiologists(shared, noise, most_errors):
    marked = (marked_ecg(shared, record, noise, snr_db=0) for record in records(shared))
    assert (
        sum(sum(missed_and_false(true_s, our_beats(ecg))) for ecg, true_s in marked) <= most_errors
    )
