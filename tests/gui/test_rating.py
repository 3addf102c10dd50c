"""The annotator's screen, with real keys and real playback."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPlainTextEdit

from gui.look.dial import travel
from study.annotation.entries import rating_from
from study.annotation.trace import FRAME_S
from tests.annotating import annotator, entries_for, project_with_clips, rate_all
from tests.gui.annotating import begin_rating, follow_beeps
from tests.rigs import wait_for


@pytest.fixture
def sit_down(open_app, study):
    def sit_down(name="Ana"):
        user = open_app(monitors=1)
        user.window.annotate(study.folder)
        screen = begin_rating(user, name)
        if screen.desk.practising:
            user.click("Skip the practice")
        return user, screen

    return sit_down


def stored(project, job):
    return rating_from(project.log.standing(job))


@pytest.mark.alone
def test_a_movement_lands_within_a_frame_of_the_sound_that_prompted_it(open_app, study, sound):
    late_s, rig_s = follow_beeps(open_app(monitors=1), study, sound, count=15)
    print(f"stored late by {np.round(late_s * 1000)} ms; the rig took {np.round(rig_s * 1000)} ms")
    assert abs(np.median(late_s - rig_s)) < FRAME_S
    assert -FRAME_S < np.median(late_s) < FRAME_S + np.median(rig_s)


def test_pause_redo_a_stretch_replay_and_undo(study, sit_down):
    project = project_with_clips(study, [3], "Ana")
    user, screen = sit_down()
    desk, job = screen.desk, screen.desk.job
    user.press("2", "space")
    user.until(lambda: desk.position_s > 0.5)
    user.press("space")
    assert desk.stage == "ready"
    user.press("space")
    user.until(lambda: desk.stage == "scoring")
    whole = stored(project, job).trace
    assert set(whole.frames(150)) == {20}  # with no hole at the pause, and on through the tail

    user.press("Return")
    assert desk.stage == "scoring"  # an overall score has to be given
    user.press("Right", "Right", "8", "r")
    user.until(lambda: desk.position_s > 1.5)
    user.press("space")
    frames = stored(project, job).trace.frames(150)
    assert set(frames[:25]) | set(frames[70:]) == {20}
    assert set(frames[25:37]) == {80}

    user.press("space", "9")
    user.until(lambda: desk.position_s > 0.5)
    user.press("space")
    np.testing.assert_equal(stored(project, job).trace.frames(150), frames)
    user.press("3", "Return")
    assert (desk.stage, stored(project, job).score) == ("finished", 30)
    user.press("z", "z")
    assert (desk.stage, stored(project, job).score) == ("scoring", None)
    assert set(stored(project, job).trace.frames(150)) == {20}


def test_the_dial_follows_mouse_wheel_and_keys(study, sit_down):
    project_with_clips(study, [3], "Ana")
    user, screen = sit_down()
    area = travel(dial := screen.dial)
    at = QPoint(dial.width() // 2, round(area.top() + area.height() / 4))
    user.click(dial, at)
    assert screen.desk.dial == pytest.approx(75, abs=0.5)
    user.press("5", "Up")
    user.desk.click(*screen.view.mapToGlobal(at).toTuple(), button=4)
    user.until(lambda: screen.desk.dial == pytest.approx(57))
    user.desk.hold("Down", down=True)
    user.until(lambda: screen.desk.dial < 30)
    user.desk.hold("Down", down=False)
    user.take_input()
    rested = screen.desk.dial
    user.pause(0.2)
    assert screen.desk.dial == rested


def test_a_flag_leads_straight_to_the_next_turn(study, sit_down):
    project = project_with_clips(study, [3, 3], "Ana")
    user, screen = sit_down()
    job = screen.desk.job
    user.press("f", "4")
    assert stored(project, job).flag == "Identifies someone"
    assert screen.desk.stage == "rating"
    assert user.sees("Turn 2 of 2")


def test_annotator_mode_shows_nothing_of_the_study(study, sit_down):
    project = project_with_clips(study, [1], "Ana", "Benedikt")
    rate_all(project, "Benedikt", lambda _: ([77], 77))
    for sound in (study.folder / "annotation/audio").iterdir():
        sound.unlink()
    user, _ = sit_down()
    user.press("Escape", "space")
    user.until_seen("sound is missing")
    shown = [user.window.windowTitle(), *user.texts()]
    shown += [text.toPlainText() for text in user.window.findChildren(QPlainTextEdit)]
    assert not [
        w for w in ("Pilot", "clip_", "Benedikt", "77", "emergency") if w in " ".join(shown)
    ]


def test_with_no_speakers_nothing_is_rated(study, sit_down, sound):
    project = project_with_clips(study, [1], "Ana")
    user, screen = sit_down()
    sound.stop()
    try:
        user.press("space")
        user.until_seen("No sound can be played")
        user.until(lambda: screen.desk.stage == "ready")
    finally:
        sound.start()
    assert not project.log.standing(screen.desk.job)
    user.press("space")
    user.until(lambda: screen.desk.stage == "tail")


def test_a_killed_app_loses_only_the_take_in_progress(study, sit_down, desk, sound):
    project = project_with_clips(study, [1, 1, 1], "Ana")
    ana, (first, second, _) = annotator(project, "Ana"), (job.id for job in project.jobs())
    project.log.add(entries_for(ana.practice_job, 17, [50], None) + entries_for(first, 1, [10], 10))
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "annotate", study.folder]
    with subprocess.Popen(command) as app:
        try:
            desk.focus_window_of(app.pid)
            desk.press("Return")
            desk.focus_window_of(app.pid, titled="Ana is rating")
            with sound.listening() as heard:
                desk.press("7", "space")
                wait_for(lambda: project.log.standing(second))
                count = len(heard())
                desk.press("2", "r")
                wait_for(lambda: heard()[count:].any())
        finally:
            app.kill()
    user, screen = sit_down()
    assert (screen.desk.job, screen.desk.stage) == (second, "scoring")
    assert set(screen.desk.trace().frames(25)) == {70}
    assert user.sees("Turn 2 of 3")
