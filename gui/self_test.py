"""The self-test's last trial: the window opens, and draws."""

import os
import sys

from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QApplication

from gui.main_window import MainWindow
from study.errors import StresslabError
from study.folder import Study
from study.preferences import Preferences
from workflows.self_test import import_all


def try_window(study: Study) -> str:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication(["Stresslab"])
    import_all("gui")
    if "svg" not in (kind.toStdString() for kind in QImageReader.supportedImageFormats()):
        raise StresslabError("Qt cannot draw its icons; install again.")
    window = MainWindow(Preferences())
    window.open_study(study, remember=False)
    window.show()
    window.show_setup()
    app.processEvents()
    picture = window.grab()
    window.close()
    return f"Drew {picture.width()} × {picture.height()} pixels on {app.platformName()}"
