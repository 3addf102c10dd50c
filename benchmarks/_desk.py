"""A session in real time and real windows, on a virtual screen with a private sound server."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from study.folder import Study
from tests.rigs.screen import VirtualScreen
from tests.rigs.sound import SoundServer


@contextmanager
def a_desk():
    """Gives a scratch folder, which also takes the app's own files."""
    with tempfile.TemporaryDirectory() as name:
        sound, desk = SoundServer(Path(name)), VirtualScreen()
        os.environ.update(sound.environment | desk.environment)
        os.environ.update({f"XDG_{kind}_HOME": name for kind in ("CONFIG", "DATA", "STATE")})
        desk.set_monitors(2, (1920, 1080))
        try:
            yield Path(name)
        finally:
            sound.stop()
            desk.close()


@contextmanager
def study_at_a_desk():
    with a_desk() as folder:
        yield Study.open_or_create(folder / "study")


def until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


@contextmanager
def running_session(study, sitting):
    """From the signal check. It must be left at the debrief."""
    from gui.main_window import MainWindow  # the sound server has to be there first
    from study.preferences import Preferences

    QApplication.instance() or QApplication([])
    (window := MainWindow(Preferences())).open_study(study, remember=False)
    window.setGeometry(0, 30, 1900, 1000)
    window.show()
    window.show_setup()
    window.start_session(sitting)
    until(lambda: window.page.running and window.page.running.monitor.vitals)
    yield (running := window.page.running)
    running.engine.act("finish")
    running.command("marker")
    until(lambda: running.recording.ended)
