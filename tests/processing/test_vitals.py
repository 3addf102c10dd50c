import numpy as np
import pytest

from processing.breathing import find_breaths
from processing.vitals import vitals_at
from study.signals import MIC_LEVEL, SILENCE_DB
from tests.signals import ecg_recording, recording_of, reference_ecg, signal_of

NOISE = np.random.default_rng(0).normal(size=15_000)


@pytest.mark.parametrize(
    ("make", "summary"),
    [
        (reference_ecg, "Clear beats"),
        (lambda: NOISE, "Noisy"),
        (lambda: 0 * NOISE, "Flat"),
        (lambda: np.clip(8 * reference_ecg(), -1, 1), "Clipped"),
        (lambda: reference_ecg()[: 25 * 250], "No data"),
    ],
)
def test_an_ecg_gets_a_plain_verdict(make, summary):
    vitals = vitals_at(ecg_recording(make()), 30)
    assert vitals.verdicts["ecg"].summary == summary
    assert vitals.heart_rate_bpm == (pytest.approx(70, abs=2) if summary == "Clear beats" else None)


@pytest.mark.parametrize(
    ("level_db", "summary"),
    [(SILENCE_DB, "Silent"), (-55, "Quiet room"), (-15, "Hears sound"), (0, "Too loud")],
)
def test_a_microphone_gets_a_plain_verdict(level_db, summary):
    recording = recording_of(signal_of(MIC_LEVEL, [level_db] * 50, 10))
    assert vitals_at(recording, 5).verdicts[MIC_LEVEL].summary == summary


@pytest.mark.parametrize("values", [NOISE[:750], np.zeros(750)])
def test_a_loose_belt_has_no_rate(values):
    assert find_breaths(signal_of("resp", values, 25)) is None
