"""Starting the app."""

import os
import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication

from gui.look.stepwise import Stepwise
from gui.look.theme import app_icon
from gui.main_window import MainWindow
from gui.preloading import preloading
from study.error_log import log_unexpected_errors
from study.errors import StresslabError
from study.preferences import Preferences

QT_VERSION = qVersion()


def run_app(show_first: Callable[[MainWindow], object] = MainWindow.show_home) -> None:
    has_display = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ)
    if sys.platform == "linux" and not has_display:
        raise StresslabError("There is no screen to open a window on; run this from a desktop.")
    # Ctrl+C ends the window outright. The recorder notices, and closes the session by itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = QApplication(["Stresslab"])
    app.setWindowIcon(app_icon())
    window = MainWindow(Preferences.load())
    log_unexpected_errors(window.error_raised.emit)
    window.resize(window.screen().availableSize())
    with window.demos:
        show_first(window)
        window.showMaximized()
        Stepwise(window).run(preloading())
        app.exec()
