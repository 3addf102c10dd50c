import faulthandler
import sys
import threading

import pytest
from PySide6.QtCore import QTimer

from gui.review.screen import ReviewScreen
from gui.session.signals_panel import SignalsPanel
from study.error_log import error_log_path, log_unexpected_errors
from study.folder import Setup
from study.session.reader import Session
from workflows.deviations import deviations

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def user(open_app, study, monkeypatch):
    study.settings.setup = Setup(
        protocol="short", sensors=["simulated"], microphone="simulated:voice"
    )
    user = open_app(study)
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    monkeypatch.setattr(faulthandler, "enable", lambda _: None)
    log_unexpected_errors(user.window.error_raised.emit)
    return user


def fail(*_):
    raise KeyError("P" + "07")


@pytest.mark.parametrize("start", [QTimer.singleShot, lambda s, do: threading.Timer(s, do).start()])
def test_an_error_is_shown_and_is_logged_without_its_message(user, start):
    start(0, fail)
    dialog = user.dialog()
    assert "KeyError: 'P07'" in user.texts(dialog)
    user.look_at("unexpected-error", dialog)
    log = error_log_path().read_text("utf-8")
    assert "in fail" in log and "KeyError" in log and "P07" not in log
    dialog.close()


def test_an_error_in_every_frame_is_told_once_and_the_session_goes_on_whole(user, monkeypatch):
    user.connect()
    user.press("F5")
    monkeypatch.setattr(SignalsPanel, "scroll_to", fail)
    user.until_seen("The recording goes on")
    user.look_at("console-error")
    user.running.recording.clock.time_s = 20
    user.press("ctrl+w", "ctrl+n", "F12", "F12")
    with Session(user.finish()) as session:
        assert session.extent("ecg") == pytest.approx((0, 20), abs=0.01)
        assert [d.kind for d in deviations(session)].count("unexpected_error") == 1
    assert error_log_path().read_text("utf-8").count("KeyError\n") == 1


def test_a_console_that_cannot_show_what_is_saved_opens_all_the_same(user, monkeypatch):
    monkeypatch.setattr(SignalsPanel, "refresh", fail)
    user.click("New session")
    user.type("P01")
    user.press("Return")
    user.until(lambda: user.running and user.sees("The recording goes on"), 30)
    user.press("F5")
    assert user.engine.step


def test_a_console_that_cannot_be_built_leaves_a_way_to_keep_the_session(user, monkeypatch):
    monkeypatch.setattr(SignalsPanel, "__init__", fail)
    user.click("New session")
    user.type("P01")
    user.press("Return")
    user.until_seen("The recording goes on", 30)
    user.look_at("no-console")
    user.click("Finish and keep")
    user.until(lambda: isinstance(user.window.page, ReviewScreen), 30)
