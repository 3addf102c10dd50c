import os
from dataclasses import replace

import pytest

from gui.main_window import MainWindow
from study.preferences import Preferences
from tests.gui.user import User
from tests.rigs.screen import VirtualScreen


@pytest.fixture(scope="session")
def desk(sound):
    desk = VirtualScreen()
    os.environ.update(desk.environment)
    yield desk
    desk.close()


@pytest.fixture(scope="session")
def qapp_args(desk):
    return ["Stresslab"]


@pytest.fixture
def open_app(qtbot, desk, monkeypatch):
    """Opens the real window. Unless `real_time`, the session's clock moves only by `user.wait`."""
    users = []

    def open_app(study=None, monitors=2, size=(1366, 768), appearance="light", real_time=False):
        if not real_time:
            start = MainWindow.start_session
            monkeypatch.setattr(
                MainWindow,
                "start_session",
                lambda self, sitting: start(self, replace(sitting, real_time=False, seed=1)),
            )
        user = User(qtbot, desk)
        user.plug_in(monitors, size)
        users.append(user)
        user.open(MainWindow(Preferences(appearance=appearance)), study)
        return user

    yield open_app
    for user in users:
        user.leave()
