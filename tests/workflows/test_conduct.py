"""Guided sessions with the real recorder and scorer processes, and no window."""

import numpy as np
import pytest
import soundfile

from study.errors import StresslabError
from study.formats import open_recording
from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.rigs import wait_for
from tests.rigs.sound import RATE_HZ
from tests.workflows.conducting import conducting, put_hand_in
from workflows.conduct import Sitting, start_recording
from workflows.score import score_recording

SPEECH = 'kind="timed", seconds=30, microphone=true'


def pitches_hz(samples):
    spectrum = np.abs(np.fft.rfft(samples))
    strong = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)[spectrum > 0.5 * spectrum.max()]
    return set(np.round(strong / 40).astype(int) * 40)


def test_audio_is_stored_only_where_a_step_declares_it_and_not_while_muted_or_paused(study):
    with conducting(study, 'kind="timed", seconds=10', SPEECH, 'kind="recovery"') as (
        engine,
        recording,
    ):
        for time_s, action in [
            (2, lambda: engine.act("start")),
            (12, engine.tick),
            (15, lambda: engine.act("start")),
            (20, lambda: engine.set_muted(True)),
            (22, lambda: engine.set_muted(False)),
            (30, engine.pause),
            (33, engine.resume),
            (48, engine.tick),
            (60, engine.stop),
        ]:
            recording.clock.time_s = time_s
            action()
    with Session(recording.path) as session:
        assert session.extent("audio") == pytest.approx((15, 48), abs=1e-3)
        assert np.ravel(session.gaps("audio")) == pytest.approx([20, 22, 30, 33], abs=1e-3)
        assert (session.extent("ecg"), session.gaps("ecg")) == (pytest.approx((0, 60)), [])


@pytest.mark.parametrize(("how", "logged"), [("stop", "stop"), ("emergency", "adverse_event")])
def test_aborting_three_seconds_into_speech_saves_the_audio_and_the_abort(study, how, logged):
    """https://github.com/psychopy/psychopy/pull/7453"""
    with conducting(study, SPEECH) as (engine, recording):
        engine.act("start")
        recording.clock.time_s = 3
        getattr(engine, how)()
        recording.clock.time_s = 9
    with Session(recording.path) as session:
        assert len(session.read("audio")) == 3 * 16_000
        assert session.read("audio").values.std() > 0.01
        assert [event.time_s for event in session.events() if event.kind == logged] == [3]
        assert session.extent("ecg")[1] == pytest.approx(9)


def test_a_second_device_s_streams_are_named_after_it(study, tmp_path):
    (tmp_path / "belt.csv").write_text("time_s,resp,temp\n0,1,36\n1,2,36\n")
    with conducting(study, SPEECH, devices=["simulated:vest", f"replay:{tmp_path}/belt.csv"]) as (
        _,
        recording,
    ):
        recording.clock.time_s = 3
    with Session(recording.path) as session:
        assert {"resp", "resp@replay", "temp"} <= set(session.streams())


def test_a_replayed_session_scores_as_the_file_does(study, shared):
    path = shared / "data/ecg-subtraction/e05.edf"
    baseline = 'kind="timed", seconds=60, baseline="silent", starts_at_once=true'
    with conducting(study, baseline, devices=[f"replay:{path}"]) as (engine, recording):
        for recording.clock.time_s in (60, 240):
            engine.tick()
    with Session(recording.path) as session:
        direct = [score.stress for score in score_recording(open_recording(path))]
        assert [score.stress for score in session.scores()] == pytest.approx(direct, abs=0.5)
        assert direct[-1] > 50


def test_the_alarm_sounds_at_the_limit_with_nobody_ticking_and_the_microphone_muted(study, sound):
    with (
        sound.listening() as heard,
        conducting(study, 'kind="cold_water", seconds=1.5', real_time=True) as (engine, recording),
    ):
        engine.set_muted(True)
        put_hand_in(engine)
        wait_for(lambda: heard().any())
        heard_s = recording.clock.now_s()
        wait_for(lambda: np.count_nonzero(heard()) > RATE_HZ)
        engine.act("hand_out")
        wait_for(lambda: not heard()[-RATE_HZ // 4 :].any())
        assert pitches_hz(heard()) == {880, 1320}
    with Session(recording.path) as session:
        at_s = {event.kind: event.time_s for event in session.events()}
        assert 1.5 <= at_s["alarm"] - at_s["hand_in"] < 2
        assert heard_s - at_s["hand_in"] >= 1.5


@pytest.mark.parametrize("own_file", [True, False])
def test_music_plays_during_its_step_and_an_emergency_ends_it(study, sound, tmp_path, own_file):
    if own_file:
        tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(11_025) / 22_050)
        soundfile.write(tmp_path / "a.flac", np.column_stack([tone, tone]), 22_050)
        study.settings.music_file = tmp_path / "a.flac"
    with (
        sound.listening() as heard,
        conducting(study, 'kind="timed", seconds=60, music=true', real_time=True) as (engine, _),
    ):
        engine.act("start")
        wait_for(lambda: np.count_nonzero(heard()) > 1.2 * RATE_HZ)
        engine.emergency()
        wait_for(lambda: not heard()[-RATE_HZ // 4 :].any())
        assert pitches_hz(heard()) == {440} if own_file else max(pitches_hz(heard())) < 700


def test_missing_music_is_named_before_the_start(study, tmp_path):
    study.settings.music_file = tmp_path / "gone.mp3"
    sitting = Sitting(None, protocol_of('kind="timed", seconds=9, music=true'), ["simulated"])
    with pytest.raises(StresslabError, match=r"gone\.mp3 cannot be played"):
        start_recording(study, sitting)
