import subprocess

import pytest

from study.consent import PERMISSIONS, new_consent
from study.folder import Setup, Study
from study.participant import Participant
from study.session.reader import Session
from tests.rigs import wait_for


def test_a_study_remembers_its_set_up_and_a_reused_code_is_a_second_visit(open_app, study):
    user = open_app(study)
    user.click("New session")
    user.type("P01\t\t34\tf\tl\tcontrols\tAB\t6,5\tone coffee at 8\tnone")
    user.click(user.window.page.protocols.options)
    user.press("Down", "Down", "Return")
    user.window.page.devices.rows[0].kind.setCurrentText("Simulated vest")
    user.window.page.devices.microphone.setCurrentText("None")
    user.click("Connect")
    user.until_seen("test-written", 30)
    user.press("F5", "F12", "F12")
    with Session(user.finish()) as session:
        notes = session.header.visit_notes
    assert [notes[key] for key in ("operator", "sleep_h", "caffeine", "medication")] == [
        "AB",
        6.5,
        "one coffee at 8",
        "none",
    ]

    user.window.open_study(Study(study.folder))
    user.click("New session")
    user.type("p01")
    assert user.sees("this will be visit 2")
    user.press("Return")
    user.until_seen("test-written", 30)
    assert user.sees("P01  ·  visit 2") and user.sees("Short protocol") and user.sees("SIMULATED")
    assert study.participant("P01") == Participant(
        code="P01", age=34, sex="female", handedness="left", group="controls"
    )


def test_a_longer_code_does_not_inherit_the_details_of_a_shorter_one(open_app, study):
    study.save_participant(Participant(code="P1", age=50))
    user = open_app(study)
    user.click("New session")
    user.type("P10")
    assert user.window.page.person.participant() == Participant(code="P10")


def test_a_file_that_cannot_be_replayed_is_named_and_nothing_is_left(open_app, study):
    study.settings.setup.sensors = ["replay:gone.edf"]
    study.settings.setup.microphone = None
    user = open_app(study)
    user.click("New session")
    user.type("P01")
    user.press("Return")
    user.until_seen("no file at gone.edf", 30)
    assert study.codes() == []


def test_a_sensor_that_is_not_there_is_explained_before_the_start(open_app, study):
    user = open_app(study, real_time=True)
    user.connect()
    user.until_seen("No Bluetooth adapter")
    user.until_seen("pure silence")
    assert user.sees("Start anyway")
    user.photograph("check-with-problems")


@pytest.mark.cold_start
def test_the_demo_opens_ready_to_start_and_cleans_up(stresslab, desk, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    desk.set_monitors(1)  # or Alt+F4 would go to the participant's window, which stays

    def focused():
        command = ["xdotool", "getwindowfocus", "getwindowname"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    with stresslab("demo", wait=False) as app:
        try:
            wait_for(lambda: "Temporary demo" in focused(), 30)
            desk.press("Return")
            wait_for(lambda: list(tmp_path.rglob("DEMO_visit-1.session-wal")), 30)
            wait_for(lambda: desk.press("alt+F4") or app.poll() is not None, 30)
        finally:
            app.kill()
    assert app.returncode == 0
    assert not list(tmp_path.glob("stresslab-*"))


def test_connecting_can_be_cancelled_and_leaves_nothing(open_app, study):
    study.settings.setup = Setup(sensors=["simulated"], microphone=None)
    user = open_app(study)
    user.click("New session")
    user.until_seen("This visit")
    user.type("P01")
    (setup := user.window.page).person.consent.show_consent(new_consent("1", PERMISSIONS))
    setup.go_on.click()
    recording = user.window.page.recording
    user.texts()["Cancel"].click()  # by mouse, the recorder might be quicker
    user.look_at("connecting-cancelled")
    user.until(lambda: user.window.page is setup, 40)
    assert setup.person.code.text() == "P01" and not setup.problem.text()
    assert not recording.path.exists() and study.codes() == []
