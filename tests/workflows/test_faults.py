"""What goes wrong in a lab, done to the real processes."""

import os
import random
import resource
import shutil
import signal
import time

import numpy as np
import pytest

from study.errors import StresslabError
from study.folder import Study
from study.session.reader import Session
from tests.rigs import wait_for
from tests.rigs.kills import VICTIMS, LoneWindow, run_kills
from tests.rigs.polar_h10 import PolarH10
from tests.rigs.sound import RATE_HZ
from tests.workflows.conducting import conducting, ecg_saved_until_s, logged, polling_until
from workflows import recording as recording_module
from workflows.analysis.figures import figures_of
from workflows.deviations import coverage, deviations
from workflows.recording import RunningRecording
from workflows.recovery import abandoned, close_session
from workflows.score import score_recording

SPEECH = 'kind="timed", seconds=600, microphone=true'
RAMP = np.arange(-2000, 2000)


def saved_scores(path):
    with Session(path) as session:
        return session.scores()


@pytest.mark.alone
@pytest.mark.cold_start
def test_killing_any_process_or_all_of_them_loses_under_a_quarter_second(tmp_path):
    assert max(run_kills(tmp_path, [*VICTIMS, "recorder"], random.Random(0))) <= 0.25


@pytest.mark.alone
def test_with_the_window_dead_it_records_on_without_voice_and_ends_by_itself(study):
    with LoneWindow(study, SPEECH, alone_limit_s=2) as app:
        time.sleep(1)
        app.kill("window")
        wait_for(lambda: not app.process("recorder"), 20)
    (lost,) = logged(app.path, "conductor_lost")
    with Session(app.path) as session:
        assert session.finished and abandoned(study) == []
        assert session.extent("ecg")[1] == pytest.approx(lost.time_s + 2, abs=0.3)
        assert session.extent("audio")[1] == pytest.approx(lost.time_s, abs=0.05)


def test_a_session_whose_scorer_never_got_to_the_end_is_scored_afresh(study):
    with LoneWindow(study, SPEECH, alone_limit_s=6) as app:
        wait_for(lambda: saved_scores(app.path), 40)
        app.kill("window")
        app.kill("scorer")
        wait_for(lambda: not app.process("recorder"), 20)
    (figures,) = figures_of([app.path])
    with Session(app.path) as session:
        assert figures.scores == list(score_recording(session)) != session.scores()


def test_the_cold_water_alarm_sounds_with_the_window_dead(study, sound):
    with (
        sound.listening() as heard,
        LoneWindow(study, 'kind="cold_water", seconds=2', alone_limit_s=0) as app,
    ):
        app.command("hand_in")
        wait_for(lambda: logged(app.path, "hand_in"))
        app.kill("window")
        assert not heard().any()
        assert "take it out now" in close_session(abandoned(study)[0])
        wait_for(lambda: np.count_nonzero(heard()) > RATE_HZ)


def test_a_second_copy_of_the_app_cannot_take_a_session_or_its_number(study):
    with conducting(study, SPEECH) as (_, first), conducting(study, SPEECH) as (_, second):
        assert (first.path.name, second.path.name) == ("P01_visit-1.session", "P01_visit-2.session")
        assert abandoned(study) == []
        with pytest.raises(StresslabError, match="Another Stresslab"):
            RunningRecording(first.live)


def test_a_strap_that_leaves_raises_an_alarm_reconnects_and_leaves_a_gap(study, radio):
    """https://github.com/JanCBrammer/OpenHRV/issues/39"""
    strap = radio.add(PolarH10(RAMP))
    with conducting(study, SPEECH, devices=["polar-h10"], real_time=True) as (engine, recording):
        wait_for(lambda: len(strap.sent_uv) > 200)
        engine.act("start")
        strap.in_reach, left_s = False, recording.clock.now_s()
        radio.drop(strap)
        time.sleep(10)
        wait_for(lambda: recording.clock.now_s() > ecg_saved_until_s(recording.path) + 10)
        strap.in_reach = True
        wait_for(lambda: len(logged(recording.path, "stream_resumed")) == 2, 15)
        assert engine.run.running and radio.inhibited
    assert all(event.time_s - left_s < 3 for event in logged(recording.path, "stream_stalled"))
    with Session(recording.path) as session:
        ((start_s, end_s),) = session.gaps("ecg")
        assert start_s == pytest.approx(left_s, abs=0.7) and 10 <= end_s - start_s < 13
        assert any(d.reason.startswith("Dropout of ecg for 1") for d in deviations(session))


def test_a_sensor_that_stays_connected_but_stops_is_caught_and_shows_in_the_coverage(study, radio):
    """https://github.com/neurobooth/neurobooth-os/issues/820"""
    strap, step = radio.add(PolarH10(RAMP)), 'kind="timed", seconds=3'
    with conducting(study, step, step, devices=["polar-h10"], real_time=True) as (
        engine,
        recording,
    ):
        wait_for(lambda: len(strap.sent_uv) > 200)
        for _ in range(2):
            engine.act("start")
            wait_for(lambda: engine.tick() or not engine.run.running)
            if not strap.stalled:
                ended_s = recording.clock.now_s()
                wait_for(lambda ended_s=ended_s: ecg_saved_until_s(recording.path) > ended_s + 0.1)
                strap.stalled, stalled_s = True, recording.clock.now_s()
            time.sleep(0.8)
    assert 1.4 < logged(recording.path, "stream_stalled")[-1].time_s - stalled_s < 3
    with Session(recording.path) as session:
        assert [shares["ecg"] for _, shares in coverage(session)] == pytest.approx([1, 0], abs=0.01)


@pytest.mark.alone
def test_an_unplugged_or_silent_microphone_is_caught_and_its_audio_so_far_is_kept(
    study, sound, tmp_path
):
    """https://github.com/spatialaudio/python-sounddevice/issues/627"""
    noise = sound.noise_file(tmp_path)
    with conducting(study, SPEECH, devices=["microphone"], real_time=True) as (engine, recording):
        assert wait_for(lambda: logged(recording.path, "stream_stalled"))[0].details["silent"]
        with sound.speaking(noise):
            wait_for(lambda: logged(recording.path, "stream_resumed"))
            engine.act("start")
            time.sleep(2)
            sound.stop()
            unplugged_s = recording.clock.now_s()
        try:
            stall = wait_for(lambda: logged(recording.path, "stream_stalled")[1:])[0]
        finally:
            sound.start()
        with sound.speaking(noise):
            wait_for(lambda: len(logged(recording.path, "stream_resumed")) == 2)
    assert stall.time_s - unplugged_s < 3 and not stall.details["silent"]
    with Session(recording.path) as session:
        before = session.read("audio", end_s=unplugged_s)
        assert len(before) > 1.7 * RATE_HZ and before.values.std() > 0.05


def test_a_full_disk_alarms_and_loses_nothing_once_there_is_room(study):
    with conducting(study, SPEECH, real_time=True) as (engine, recording):
        engine.act("start")
        polling_until(recording, lambda: recording.saved_until_s > 1)
        pid, unlimited = recording.recorder.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, unlimited))
        assert "Free some disk space" in polling_until(recording, recording.alarm)
        engine.mark()
        time.sleep(1.5)
        with Session(recording.path) as session:
            assert 1 <= session.extent("ecg")[1] < recording.clock.now_s() - 1.5
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        polling_until(recording, lambda: not recording.alarm())
    with Session(recording.path) as session:
        assert session.gaps("ecg") == session.gaps("audio") == []
        assert [deviation.kind for deviation in deviations(session)] == ["disk_full"]
    assert len(logged(recording.path, "marker")) == 1


def test_a_nearly_full_disk_warns(study, monkeypatch):
    with conducting(study, SPEECH) as (_, recording):
        assert recording.warning() is None
        monkeypatch.setattr(recording_module, "_LOW_DISK_BYTES", 2 * recording.free_bytes)
        assert "nearly full" in recording.warning()


def test_a_synced_study_is_recorded_locally_and_moved_in_when_finished(tmp_path):
    study = Study.open_or_create(tmp_path / "OneDrive - University" / "Pilot")
    with conducting(study, SPEECH) as (_, recording):
        recording.clock.time_s = 5
        local = recording.path
        assert not local.is_relative_to(study.folder) and not list(study.folder.rglob("*-wal"))
        with Session(recording.live.destination) as placeholder:
            assert "moves here" in placeholder.warnings()[0]
    assert not local.parent.exists()
    assert sorted(p.name for p in recording.path.parent.iterdir()) == [
        local.name,
        "participant.json",
    ]
    with Session(study.sessions()[0]) as session:
        assert session.finished and session.extent("ecg")[1] == pytest.approx(5)


def test_if_the_share_is_gone_at_the_end_the_session_waits_here_for_it(study, tmp_path):
    study.settings.record_locally = True
    study.save_settings()
    with conducting(study, SPEECH) as (_, recording):
        recording.clock.time_s = 5
        shutil.move(study.folder, tmp_path / "unmounted")
    assert "is safe in" in recording.ended.problem
    shutil.move(tmp_path / "unmounted", study.folder)
    (waiting,) = abandoned(study)
    assert close_session(waiting) is None and abandoned(study) == []
    with Session(study.sessions()[0]) as session:
        assert session.extent("ecg")[1] == pytest.approx(5)


def test_a_copy_of_a_study_neither_ends_nor_takes_the_original_s_session(study, tmp_path):
    with conducting(study, SPEECH, real_time=True) as (_, recording):
        copy = Study(shutil.copytree(study.folder, tmp_path / "copy"))
        assert close_session(abandoned(copy)[0]) is None
        saved_until_s = recording.clock.now_s()
        polling_until(recording, lambda: recording.saved_until_s > saved_until_s)
        assert not recording.ended

    study.settings.record_locally = True
    study.save_settings()
    twin = Study(shutil.copytree(study.folder, tmp_path / "twin"))
    with LoneWindow(study, SPEECH):
        pass
    wait_for(lambda: abandoned(study))
    assert abandoned(twin) == []


def test_moving_in_never_overwrites_a_session_that_another_computer_synced_meanwhile(study):
    study.settings.record_locally = True
    with conducting(study, SPEECH) as (_, recording):
        (theirs := recording.live.destination).write_bytes(b"their visit 1")
    assert theirs.read_bytes() == b"their visit 1"
    with Session(recording.path) as ours:
        assert ours.finished and set(study.sessions()) == {theirs, ours.path}


def test_a_hung_recorder_is_replaced(study, monkeypatch):
    monkeypatch.setattr(recording_module, "_HUNG_AFTER_S", 3)
    with conducting(study, SPEECH, real_time=True) as (engine, recording):
        recording.recorder.process.send_signal(signal.SIGSTOP)
        engine.mark()
        assert "Nothing is being saved" in polling_until(recording, recording.alarm)
        polling_until(recording, lambda: not recording.alarm())
    assert (
        len(logged(recording.path, "marker"))
        == len(logged(recording.path, "recorder_restarted"))
        == 1
    )


def test_recover_finishes_a_cut_off_session_even_if_its_file_is_cut_short_too(study, stresslab):
    with LoneWindow(study, SPEECH) as app:
        wait_for(lambda: ecg_saved_until_s(app.path) > 3.5)  # a checkpoint may be a second behind
    for ending in ("-wal", "-shm"):
        app.path.with_name(app.path.name + ending).unlink()
    os.truncate(app.path, app.path.stat().st_size - 5000)
    done = stresslab("recover", study.folder)
    assert (done.returncode, done.stdout.strip(), abandoned(study)) == (0, str(app.path), [])
    with Session(app.path) as session:
        assert session.finished and session.extent("ecg")[1] > 1
