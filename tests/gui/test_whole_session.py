"""A session in real time: a real ECG through the real bleak, real speech through sounddevice.

STRESSLAB_PROTOCOL=short runs that shipped protocol instead of the brief one here.
"""

import csv
import os

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import resample_poly

from protocol.prompts import Scale, Stimulus
from study.folder import Setup
from study.formats import open_recording
from study.session.reader import Session
from tests.gui.user import PHOTOGRAPHING
from tests.rigs.polar_h10 import PolarH10
from tests.rigs.sound import RATE_HZ, likeness

BRIEF = """
format_version = 1
title = "Brief"
steps = [
{kind="timed", name="baseline", title="Rest", seconds=55, baseline="silent", ratings=["stress"]},
{kind="stroop", name="stroop", title="Stroop", seconds=5, practice_trials=1, ratings=["stress"]},
{kind="subtraction", name="subtraction", title="Subtraction", seconds=30, ratings=["stress"]},
]
"""
RATINGS = {"baseline": 10, "stroop": 45, "subtraction": 80}


def curve_on_screen(user):
    return user.running.console.stress.stress.curve.getData()[1]


def do_what_is_asked(user):
    """One move by whoever's turn it is."""
    prompt, view, display = user.engine.prompt, user.running.sharing.view(), user.display
    if view == "to_participant" or (view != "to_supervisor" and getattr(display, "continues", 0)):
        user.press("space")
    elif isinstance(display, Scale):
        user.rate(RATINGS[user.engine.step.name], by_mouse=user.engine.step.name != "stroop")
    elif isinstance(display, Stimulus) and display.ink:
        user.pause(0.3)
        if user.display is display:  # or the digit might go to the scale that follows
            user.press(str(display.keys.index(display.ink) + 1) if display.keys else "F1")
    elif view == "to_supervisor":
        user.press("F5")
    elif prompt.expected.isdigit():
        if user.engine.seconds_left() > 2:
            user.click("Right")
        user.pause(1.5)
    elif any(action.role == "next" for action in prompt.actions):
        user.click(prompt.actions[0].label)
        user.pause(0.4)
    else:
        user.pause()


@pytest.mark.real_time
@pytest.mark.timeout(600)
@pytest.mark.parametrize("monitors", [1, 2])
def test_a_whole_session(open_app, study, radio, sound, shared, stresslab, tmp_path, monitors):
    ecg = open_recording(shared / "data/ecg-subtraction/e00.edf").read("ecg").values
    ecg_uv = 1000 * resample_poly(ecg, 130, 500)
    strap = radio.add(PolarH10(ecg_uv[: 180 * 130]))
    speech, speech_hz = soundfile.read(shared / "data/dialogues/dev00.flac")
    speech = soxr.resample(speech, speech_hz, RATE_HZ)
    soundfile.write(tmp_path / "speech.wav", np.tile(speech, 12), RATE_HZ)
    study.protocols_folder.mkdir()
    (study.protocols_folder / "brief.toml").write_text(BRIEF)
    study.settings.setup = Setup(protocol=os.environ.get("STRESSLAB_PROTOCOL", "brief"))

    size = (1920, 1080) if PHOTOGRAPHING else (1366, 768)
    user = open_app(study, monitors, size=size, real_time=True)
    with sound.speaking(tmp_path / "speech.wav"):
        user.connect("P07")
        user.until_seen("Clear beats", 20)
        user.click("Start the protocol")
        while not (user.engine.step.name == "subtraction" and user.engine.run.running):
            do_what_is_asked(user)
        user.until(lambda: np.isfinite(curve_on_screen(user)).any())
        before = curve_on_screen(user)[-1]
        strap.play(ecg_uv[180 * 130 :])
        while user.engine.run.running:
            if 2 < user.engine.seconds_left() < 5:
                user.photograph(f"whole-session-{monitors}")
            do_what_is_asked(user)
        during = curve_on_screen(user)[-1]
        while user.engine.step or user.running.sharing.view() != "console":
            do_what_is_asked(user)
        path = user.finish()
    user.photograph(f"whole-session-{monitors}-review")

    print(f"On screen: {before} before the subtraction, {during} at its end")
    assert before < 50 < 65 < during
    offline = list(csv.DictReader(stresslab("score", path).stdout.splitlines()))
    with Session(path) as session:
        live = [(s.time_s, s.stress, s.low, s.high, s.reason) for s in session.scores()]
        columns = "time_s", "stress", "low", "high", "reason"
        assert [[row[c] for c in columns] for row in offline] == [
            ["" if value is None else str(value) for value in row] for row in live
        ]
        steps = {step.name: step for step in session.steps()}
        assert {name: steps[name].stress for name in RATINGS} == RATINGS
        stored_uv = np.round(1000 * session.read("ecg").values).tolist()
        assert stored_uv == strap.sent_uv[: len(stored_uv)] and session.gaps("ecg") == []
        trials = [event.details for event in session.events() if event.kind == "stroop_trial"]
        assert {trial["mode"] for trial in trials} == {"keyed" if monitors == 1 else "spoken"}
        assert sum(bool(trial["right"]) for trial in trials) >= 3

        speaking_s = min(s.start_s for s in steps.values() if s.microphone or s.name == "stroop")
        assert len(session.as_live().read("audio", 0, speaking_s)) == 0
        start_s = steps["subtraction"].start_s
        heard = session.read("audio", start_s + 1, start_s + 5).values
        assert likeness(heard, np.tile(speech, 2)) > 0.95
