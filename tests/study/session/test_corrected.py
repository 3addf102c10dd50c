import numpy as np
import pytest

from processing.heart import beat_times, measure_heart
from study.formats import open_recording
from study.session.corrections import (
    BeatFix,
    ExcludedAttempt,
    ExcludedStretch,
    RatingFix,
    StepTimes,
    Undo,
    log_correction,
)
from tests.sessions import saved_session, step_events
from tests.signals import bumps, intervals_of, signal_of

BEATS_S = np.arange(0.5, 30, 0.8)
STEPS = [*step_events("rest", 0, 10, 5), *step_events("sums", 10, 30, 70)]


@pytest.fixture
def path(study):
    ecg, resp = signal_of("ecg", bumps(BEATS_S, 30), 250), signal_of("resp", np.ones(750), 25)
    return saved_session(study, "P01", ecg, resp, events=STEPS)


def beats_in(path):
    with open_recording(path) as session:
        return np.concatenate(list(beat_times(session)))


def test_step_times_and_ratings_change_and_change_back_and_the_file_never_does(path):
    before = path.read_bytes()
    log_correction(path, StepTimes(step="sums", attempt=1, start_s=12, end_s=28))
    log_correction(path, RatingFix(step="sums", attempt=1, scale="stress", value=7))
    with open_recording(path) as session:
        step = session.as_live().steps()[1]
        assert (step.start_s, step.end_s, step.stress) == (12, 28, 7)
    log_correction(path, Undo(number=1))
    with open_recording(path) as session:
        assert [(s.start_s, s.stress) for s in session.steps()] == [(0, 5), (12, 70)]
    assert path.read_bytes() == before


def test_what_is_excluded_is_a_gap(path):
    log_correction(path, ExcludedStretch(start_s=2, end_s=4, stream="ecg"))
    log_correction(path, ExcludedStretch(start_s=3, end_s=5))
    log_correction(path, ExcludedAttempt(step="sums", attempt=1))
    with open_recording(path) as session:
        assert session.gaps("ecg") == [(2, 5), (10, 30)]
        assert (len(session.read("ecg")), len(session.read("resp"))) == (7 * 250, 8 * 25)
        assert session.covered_s("resp", 0, 30) == pytest.approx(8)
        assert (session.steps()[1].outcome, session.steps()[1].stress) == ("excluded", None)


def test_beats_of_an_ecg_are_removed_and_added(path):
    log_correction(path, BeatFix(kind="beat_removed", time_s=BEATS_S[10] + 0.02))
    assert beats_in(path) == pytest.approx(np.delete(BEATS_S, 10), abs=0.005)
    log_correction(path, BeatFix(kind="beat_added", time_s=BEATS_S[10] + 0.03))
    assert beats_in(path)[10] == BEATS_S[10] + 0.03
    with open_recording(path) as session:
        lengths_ms = measure_heart(session, 0, 30).intervals.lengths_ms
    assert lengths_ms[9:11] == pytest.approx([830, 770], abs=5)


def test_fixed_beats_join_and_split_a_strap_s_intervals(study):
    path = saved_session(study, "P01", intervals_of([800, 300, 500, 1600, 800]))
    log_correction(path, BeatFix(kind="beat_removed", time_s=1.1))
    log_correction(path, BeatFix(kind="beat_added", time_s=2.4))
    with open_recording(path) as session:
        assert session.read("rr").values == pytest.approx([800] * 5)
        assert session.read("rr", 2, 3).times_s == pytest.approx([2.4])


def test_a_signal_whose_permission_is_withdrawn_cannot_be_read(study):
    signals = signal_of("audio", np.zeros(800), 8000), signal_of("resp", np.ones(50), 25)
    path = saved_session(study, "P01", *signals, permissions=["physiology"])
    with open_recording(path) as session:
        assert list(session.streams()) == ["resp"]
        assert session.warnings() == ["P01 has not agreed to voice, so it is left out."]
