import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from processing.heart_model import SHIPPED_MODEL, load_model
from study.documents import write_document
from study.events import Event
from study.progress import CancelledError, unwatched
from study.session.corrected import CorrectedSession
from study.session.corrections import BeatFix, ExcludedAttempt, ExcludedStretch, log_correction
from tests.rigs.jobs import jobs_apart
from tests.sessions import saved_session, step_events
from tests.signals import breathing_heart, intervals_of, signal_of
from tests.wrists import wrist
from workflows.analysis import cache
from workflows.analysis.figures import figures_of
from workflows.analysis.session_figures import session_figures
from workflows.score import score_recording

STEPS = [
    *step_events("rest", 0, 120, 10, condition="rest", baseline="silent"),
    *step_events("maths", 120, 240, 60, condition="stress"),
    *step_events("brief", 240, 280),
    *step_events("blink", 280, 285),
]


def figures(path, model_file=None):
    return session_figures(path, model_file, unwatched)


@pytest.fixture
def path(study):
    heart = intervals_of(np.r_[breathing_heart(120, 60), breathing_heart(170, 80)])
    times_s = np.arange(290 * 25) / 25
    belt = signal_of("resp", np.sin(2 * np.pi * times_s * np.where(times_s < 120, 0.2, 0.3)), 25)
    return saved_session(study, "P01", heart, belt, events=STEPS, protocol_name="test")


def test_steps_are_compared_with_the_resting_baseline(path):
    found = figures(path)
    rest, maths, brief, blink = found.steps
    assert [step.is_baseline for step in found.steps] == [True, False, False, False]
    assert (rest.heart_rate_change_bpm, rest.predicted_stress) == (0, None)
    assert maths.heart_rate_change_bpm == pytest.approx(20, abs=0.3)
    assert maths.breaths_change_per_min == pytest.approx(6, abs=0.3)
    assert maths.rmssd_change_ms == pytest.approx(maths.rmssd_ms - rest.rmssd_ms, abs=0.011)
    assert min(maths.predicted_stress, brief.predicted_stress) > 80
    assert (blink.heart_rate_bpm, blink.predicted_stress) == (None, None)
    assert found.quality > 0.9
    assert dict(found.heart_rates)[200] == pytest.approx(80, abs=1)


def test_scores_made_in_pieces_are_those_of_the_score_command(path, monkeypatch):
    with CorrectedSession(path) as session:
        at_once = list(score_recording(session))
        monkeypatch.setattr("workflows.parallel._MOMENTS_IN_A_PIECE", 2)
        assert figures(path).scores == at_once == list(score_recording(session, jobs=2))


def test_a_pause_does_not_count(study):
    heart = intervals_of(np.r_[breathing_heart(60, 60), breathing_heart(60, 100), [1000] * 60])
    start, end = step_events("task", 0, 180)
    events = [start, Event(59, "pause", {"reason": "supervisor"}), Event(121, "resume"), end]
    (step,) = figures(saved_session(study, "P01", heart, events=events)).steps
    assert step.heart_rate_bpm == pytest.approx(60, abs=0.3)


def test_corrections_are_obeyed_and_renew_the_cache(path):
    assert figures(path).steps[0].beats_corrected_share == 0
    log_correction(path, BeatFix(kind="beat_added", time_s=30.5))
    log_correction(path, ExcludedStretch(start_s=150, end_s=175))
    log_correction(path, ExcludedAttempt(step="brief", attempt=1))
    rest, maths, brief, _ = figures(path).steps
    assert rest.beats_corrected_share == pytest.approx(4 / 120, abs=0.003)  # with 3 odd intervals
    assert maths.heart_rate_bpm == pytest.approx(80, abs=0.3)
    assert (brief.outcome, brief.heart_rate_bpm, brief.predicted_stress) == ("excluded", None, None)


def test_withdrawn_signals_leave_the_cache(study, path):
    assert figures(path).scores
    study.save_participant(study.participant("P01").consenting("1", ["voice"]))
    found = figures(path)
    assert (found.scores, found.quality, found.steps[1].heart_rate_bpm) == ([], None, None)


def test_each_model_has_its_own_result_and_damage_is_no_cache(path, tmp_path):
    calm = load_model()
    calm.weights.intercept -= 100
    write_document(file := tmp_path / "calm.model", calm)
    assert figures(path, file).steps[1].predicted_stress < 1
    assert figures(path).steps[1].predicted_stress > 80
    assert list(figures_of([path], model_file=SHIPPED_MODEL)) == [figures(path)]
    cache.figures_file(path).write_text("{")
    assert figures(path, file).steps[1].predicted_stress < 1


def test_a_session_erased_meanwhile_gets_no_cache(path):
    session_figures(path, None, lambda share: share > 0.9 and path.unlink(missing_ok=True))
    assert not cache.figures_file(path).exists()


def test_the_caller_loads_nothing_heavy(path):
    code = (
        "import sys, pathlib; from workflows.analysis.figures import figures_of\n"
        "for _ in 'ab': print(len(next(figures_of([pathlib.Path(sys.argv[1])])).steps))\n"
        "print({'scipy', 'joblib', 'opensmile', 'onnxruntime'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert output.split() == ["4", "4", "set()"]
    assert cache.cached(path, None)


@pytest.mark.cold_start
def test_stopping_ends_the_workers(path):
    def stop_once_started(_share):
        if jobs_apart():
            raise CancelledError

    with pytest.raises(CancelledError):
        list(figures_of([path], stop_once_started))
    assert not jobs_apart()


def test_a_device_s_own_rate_serves_only_where_there_are_no_beats(study):
    own, events = signal_of("hr", [70] * 120 + [85] * 120, 1), STEPS[:6]
    found = figures(saved_session(study, "P01", own, events=events))
    assert (found.steps[1].heart_rate_change_bpm, found.steps[1].rmssd_ms) == (15, None)
    assert (dict(found.heart_rates)[200], found.quality) == (85, None)
    few_beats = intervals_of(breathing_heart(60, 60))
    found = figures(saved_session(study, "P01", own, few_beats, events=events))
    assert found.steps[1].heart_rate_bpm is None
    assert found.quality == pytest.approx(0.25, abs=0.03)


def test_a_wristband_s_steps_have_its_pulse_rate_and_its_skin(study, shared):
    band = wrist(shared, "stroop-interview/S12")
    # Here the band’s own intervals cover most beats, and so can serve as the reference.
    signals = {name: band.read(name, 560, 850) for name in ("bvp", "eda", "temp", "rr")}
    moved = (replace(signal, times_s=signal.times_s - 560) for signal in signals.values())
    found = figures(saved_session(study, "P01", *moved, events=STEPS, protocol_name="test"))
    rest, maths, *_ = found.steps
    rr, eda, temp = (signals[name].between(560, 680).values for name in ("rr", "eda", "temp"))
    assert rest.heart_rate_bpm == pytest.approx(60_000 / rr.mean(), abs=2)
    assert (rest.conductance_us, rest.temperature_c) == pytest.approx(
        (eda.mean(), temp.mean()), 0.03
    )
    assert maths.conductance_change_us == pytest.approx(maths.conductance_us - rest.conductance_us)
    assert rest.responses_per_min > 1
    assert maths.responses_change_per_min == pytest.approx(
        maths.responses_per_min - rest.responses_per_min, abs=0.011
    )
    assert found.coverage.keys() == {"bvp", "eda", "temp"}
