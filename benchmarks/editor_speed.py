"""The longest that each of the editor's actions holds the window, on a copy of `wemac`."""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from gui.main_window import MainWindow
from protocol.definition import SHIPPED
from study.folder import Study
from study.preferences import Preferences
from workflows.protocols.files import create_protocol


def hold_ms(action):
    """The longest turn of the event loop in the second from the action on, painting included."""
    turns_s, ends_s = [], time.perf_counter() + 1
    while (started_s := time.perf_counter()) < ends_s:
        if not turns_s:
            action()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        turns_s.append(time.perf_counter() - started_s)
        time.sleep(0.002)
    return 1000 * max(turns_s)


def actions(window, path):
    def press(words):
        return next(b for b in window.findChildren(QPushButton) if b.text() == words).click

    yield "open Protocols", window.show_protocols
    yield "open the editor", lambda: window.page.edit(path)
    editor = window.page.editor
    steps = editor.tree.list
    for name, index in (("11 questions", 1), ("the block", 6), ("a video", 8), ("7 questions", 11)):
        item = steps.topLevelItem(index)
        yield f"choose {name}", lambda item=item: steps.setCurrentItem(item)
    yield "type a letter", lambda: QTest.keyClicks(editor.page.form.fields["title"], "s")
    for words in ("Add a question", "Undo", "More…", "Down", "Duplicate", "Remove", "Save"):
        yield words, press(words)
    for words in ("Translations…", "Preview"):
        yield words, press(words)
        yield "close it", QApplication.activeModalWidget().reject
    yield "leave", press("‹ Protocols")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        study = Study.open_or_create(Path(folder))
        window = MainWindow(Preferences())
        window.resize(1366, 710)
        window.open_study(study, remember=False)
        window.show()
        QTest.qWait(500)
        for name, action in actions(window, create_protocol(study, "Own", SHIPPED / "wemac.toml")):
            print(f"{hold_ms(action):5.0f} ms  {name}")
