"""Starting the app."""

import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication

from gui.look.theme import app_icon
from gui.main_window import MainWindow
from gui.preloading import preload_when_idle
from study.error_log import log_unexpected_errors
from study.errors import StresslabError
from study.folder import Study
from study.preferences import Preferences

if TYPE_CHECKING:
    from gui.field.screen import FieldScreen
    from workflows.field.watch import Watch

QT_VERSION = qVersion()


def run_app(
    study: Study | None,
    *,
    demo: bool = False,
    annotating: Path | None = None,
    team: "Callable[[Watch], None] | None" = None,
) -> None:
    """With `team`, it opens on the field's screen and has that fill the watch."""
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
    if annotating:
        window.annotate(annotating)
    elif study is None:
        window.show_home()
    else:
        window.open_study(study, remember=not demo)
    if team:
        window.show_field()
        team(cast("FieldScreen", window.page).watch)
    elif demo:
        window.show_setup().person.code.setText("DEMO")
    window.showMaximized()
    preload_when_idle(window)
    app.exec()
