from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

from processing.body_scoring import score_times
from processing.model_set import load_models
from processing.reasons import Reason
from processing.scoring import Scorer
from study.events import Step
from study.formats import open_recording
from tests.signals import (
    breathing_heart,
    ecg_recording,
    intervals_of,
    recording_of,
    reference_ecg,
    signal_of,
)


def scores_of(recording, *times_s, baseline=None):
    scorer = Scorer(recording, load_models(), baseline)
    return [scorer.score_at(time_s) for time_s in times_s]


def heart(*phases):
    return intervals_of(np.concatenate([breathing_heart(*phase) for phase in phases]))


def guided(recording, *steps):
    recording.guided, recording.steps = True, lambda: list(steps)
    return recording


@pytest.fixture(scope="module")
def real_ecg(shared):
    """Three minutes of rest, then one of subtraction, at 500 Hz."""
    return open_recording(shared / "data/ecg-subtraction/e12.edf").read("ecg").values


def test_a_real_heart_scores_low_at_rest_and_high_in_subtraction(real_ecg):
    rest, task = scores_of(ecg_recording(real_ecg, 500), 150, 240)
    assert rest.stress < 50 < task.low < task.stress < task.high


@pytest.mark.parametrize("rate_hz", [100, 130, 256, 1000])
def test_rate_unit_and_polarity_do_not_matter(real_ecg, rate_hz):
    other = 30_000 - 1000 * resample_poly(real_ecg, rate_hz, 500)
    expected = [score.stress for score in scores_of(ecg_recording(real_ecg, 500), 150, 240)]
    found = [score.stress for score in scores_of(ecg_recording(other, rate_hz), 150, 240)]
    assert found == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("pattern", ["one gap", "lost packets"])
def test_ten_missing_seconds_still_score(real_ecg, pattern):
    times_s = np.arange(len(real_ecg)) / 500
    lost = (
        abs(times_s - 125) < 5 if pattern == "one gap" else (times_s > 60) & (times_s % 3.4 < 0.56)
    )
    (whole,) = scores_of(ecg_recording(real_ecg, 500), 150)
    (holed,) = scores_of(ecg_recording(np.where(lost, np.nan, real_ecg), 500), 150)
    assert holed.stress == pytest.approx(whole.stress, abs=8)


def test_twenty_missing_seconds_do_not(real_ecg):
    lost = abs(np.arange(len(real_ecg)) / 500 - 125) < 10
    (score,) = scores_of(ecg_recording(np.where(lost, np.nan, real_ecg), 500), 150)
    assert (score.stress, score.reason) == (None, Reason.MISSING)


def test_a_score_reads_nothing_after_its_time(real_ecg):
    for time_s in (60, 125, 200):
        cut = ecg_recording(real_ecg[: time_s * 500], 500)
        assert scores_of(cut, time_s) == scores_of(ecg_recording(real_ecg, 500), time_s)


@pytest.mark.parametrize(
    ("person", "time_s", "reason"),
    [("e02", 150, Reason.NOISY), ("e13", 240, Reason.POOR_BASELINE), ("e20", 240, Reason.NOISY)],
)
def test_recordings_that_hold_noise_get_no_score(shared, person, time_s, reason):
    (score,) = scores_of(open_recording(shared / f"data/ecg-subtraction/{person}.edf"), time_s)
    assert (score.stress, score.reason) == (None, reason)


@pytest.mark.parametrize("seconds", [0.5, 3, 55])
def test_a_short_ecg_is_warming_up(seconds):
    """https://github.com/neuropsychology/NeuroKit/issues/1036"""
    (score,) = scores_of(ecg_recording(reference_ecg()[: round(250 * seconds)]), seconds)
    assert (score.stress, score.reason) == (None, "warming up")


def test_there_is_no_score_before_the_baseline_has_ended():
    early, late = scores_of(recording_of(heart((200, 70))), 115, 120, baseline=(60, 120))
    assert (early.reason, late.reason) == (Reason.NO_BASELINE, "")


def test_a_session_uses_its_latest_baseline_and_leaves_out_its_pauses():
    first = Step("baseline", 0, 60, baseline="silent", outcome="completed")
    again = replace(first, start_s=120, end_s=240, pauses=[(150, 210)])
    signal = heart((120, 60), (30, 75), (60, 110), (150, 75))
    (against_first,) = scores_of(guided(recording_of(signal), first), 350)
    (against_second,) = scores_of(guided(recording_of(signal), first, again), 350)
    (redone,) = scores_of(guided(recording_of(signal), replace(first, outcome="repeated")), 350)
    assert against_first.stress > 80
    assert against_second.stress == pytest.approx(30, abs=4)
    assert redone.reason == Reason.NO_BASELINE


@pytest.mark.parametrize(("unit", "one_g"), [("g", 1), ("mg", 1000), ("", 9.81), ("", 4096)])
def test_walking_withholds_the_score_until_the_heart_settles(unit, one_g):
    times_s = np.arange(700 * 25) / 25
    upright = 1 + 0.25 * np.sin(2 * np.pi * 2 * times_s) * (abs(times_s - 150) < 30)
    acc = signal_of("acc", one_g * np.outer(upright, (0, 0, 1)), 25, unit)
    recording = recording_of(heart((120, 70), (180, 100), (120, 70), (280, 90)), acc)
    times = score_times(60, 690)
    moving = [s.time_s for s in scores_of(recording, *times) if s.reason == Reason.MOVING]
    assert moving == score_times(125, moving[-1])
    assert 340 <= moving[-1] <= 360
    assert scores_of(recording, 475)[0].stress > 50  # stress that comes later is stress again


def test_a_heart_that_never_settles_is_scored_again_after_five_minutes():
    steps = [
        Step("baseline", 0, 60, baseline="silent", outcome="completed"),
        Step("stairs", 100, 200, condition="exercise"),
    ]
    recording = guided(recording_of(heart((100, 70), (500, 95))), *steps)
    reasons = [score.reason for score in scores_of(recording, 100, 105, 495, 500)]
    assert reasons == ["", Reason.MOVING, Reason.MOVING, ""]


def test_leaning_forward_once_is_not_exercise():
    lean = np.clip(np.arange(200 * 25) / 25 - 100, 0, 1)
    acc = signal_of("acc", np.column_stack([np.sin(lean), 0 * lean, np.cos(lean)]), 25, "g")
    assert all(s.stress for s in scores_of(recording_of(heart((200, 70)), acc), 105, 110, 150))


@pytest.mark.parametrize(
    ("lengths_ms", "reason"),
    [
        ([600] * 200, Reason.FLAT),
        (np.random.default_rng(0).uniform(500, 800, 200), Reason.IRREGULAR),
    ],
)
def test_a_strap_that_sticks_or_picks_up_noise_is_not_stress(lengths_ms, reason):
    (score,) = scores_of(recording_of(intervals_of([*breathing_heart(90, 70), *lengths_ms])), 180)
    assert (score.stress, score.reason) == (None, reason)
