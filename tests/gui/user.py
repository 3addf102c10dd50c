"""Someone at the computer, who finds things by their words and uses a real mouse and keyboard."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QScrollArea,
    QTreeWidget,
    QWidget,
)

from gui.look.theme import DARK, look
from gui.participant.answering import CONFIRM_BOX
from gui.participant.canvas import place
from gui.participant.rating import LINE_BOX
from gui.review.screen import ReviewScreen
from gui.session.flow import SessionFlow
from protocol.prompts import Scale
from study.consent import PERMISSIONS, new_consent

PHOTOGRAPHING = os.environ.get("STRESSLAB_SCREENSHOTS")  # the folder to keep pictures in


class _Awaited(QObject):
    def __init__(self, kind):
        super().__init__()
        self._kind, self.seen = kind, False

    def eventFilter(self, watched, event):  # noqa: N802
        self.seen |= event.type() == self._kind
        return False


class User:
    def __init__(self, qtbot, desk):
        self.qtbot, self.desk = qtbot, desk
        self.window = None
        self.clipped = {}  # by screen, the words that did not fit on it

    def plug_in(self, monitors, size=(1366, 768)):
        self.desk.set_monitors(monitors, size)
        self.until(
            lambda: [s.size().toTuple() for s in QApplication.screens()] == [size] * monitors
        )

    def open(self, window, study):
        self.window = window
        window.open_study(study) if study else window.show_home()
        # As a maximised window would be, under a title bar and beside a task bar.
        area = min(QApplication.screens(), key=lambda s: s.geometry().x()).geometry()
        window.setGeometry(area.adjusted(1, 24, -1, -34))
        window.show()
        self.focus(window)

    def leave(self):
        if isinstance(flow := self.window.page, SessionFlow):
            if flow.running:
                flow.running.engine.finished = True
                flow.running.command("marker")
            self.until(lambda: not isinstance(self.window.page, SessionFlow), 30)
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def running(self):
        return getattr(self.window.page, "running", None)

    @property
    def engine(self):
        return self.running.engine

    @property
    def display(self):
        return self.running.participant_view.display

    def until(self, condition, timeout_s=10):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=int(timeout_s * 1000))

    def pause(self, seconds=0.08):
        self.qtbot.wait(int(seconds * 1000))

    def focus(self, window):
        self.until(lambda: window.windowHandle().isExposed())
        # Asked until it is granted, since a busy window manager can miss the first request.
        self.until(lambda: window.isActiveWindow() or window.activateWindow())

    def press(self, *keys):
        for key in keys:
            if key == "F5":
                self.pause(0.4)  # quicker than this is taken for a bouncing key
            self.desk.press(key)
            self.take_input()

    def type(self, text):
        self.desk.type(text)
        self.take_input()

    def take_input(self):
        QApplication.sync()  # on a busy machine, it may still be on its way from the X server
        self.pause()

    def texts(self, within=None):
        found = (within or self.window).findChildren(QWidget)
        worded = [w for w in found if isinstance(w, QLabel | QAbstractButton) and w.isVisible()]
        return {widget.text(): widget for widget in worded}

    def sees(self, words):
        return any(words in text for text in self.texts())

    def until_seen(self, words, timeout_s=10):
        self.until(lambda: self.sees(words), timeout_s)

    def click(self, target, at=None):
        if isinstance(words := target, str):
            self.until_seen(words)
            self.pause()
            buttons = (w for t, w in self.texts().items() if t.startswith(words))
            target = next(w for w in buttons if isinstance(w, QAbstractButton))
        QApplication.processEvents()  # it may have been made just now, and not yet placed
        at = at or QPoint(min(14, target.width() // 2), target.height() // 2)
        with self._until_it_gets(target, QEvent.Type.MouseButtonPress):
            self.desk.click(*target.mapToGlobal(at).toTuple())

    def drag(self, target, start, end):
        with self._until_it_gets(target, QEvent.Type.MouseButtonRelease):
            self.desk.drag(*(target.mapToGlobal(at).toTuple() for at in (start, end)))

    @contextmanager
    def _until_it_gets(self, target, kind):
        """The window manager holds a click back while it moves the focus; keys could pass it."""
        target.window().windowHandle().installEventFilter(awaited := _Awaited(kind))
        yield
        deadline = time.monotonic() + 3  # an open menu takes the click for itself
        while not awaited.seen and time.monotonic() < deadline:
            self.pause(0.005)
        self.take_input()

    def click_box(self, box, across=0.5):
        view = self.running.participant_view
        area = place(box, QRectF(view.rect()))
        self.click(
            view, QPoint(round(area.left() + across * area.width()), round(area.center().y()))
        )

    def dialog(self):
        self.until(QApplication.activeModalWidget)
        self.focus(dialog := QApplication.activeModalWidget())
        self.until(lambda: not (hasattr(dialog, "tasks") and dialog.tasks.busy), 30)
        return dialog

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window.windowHandle(), kind(QPointF(500, 400), *how))

    def fill(self, field, text):
        self.click(field)
        self.until(lambda: field.window().isActiveWindow())
        self.press("ctrl+a")
        self.type(text)

    def connect(self, code="P01"):
        """From the study's overview to the signal check, with the remembered set-up."""
        self.click("New session")
        self.until_seen("This visit")
        self.type(code)
        self.window.page.person.consent.show_consent(new_consent("1", PERMISSIONS))
        self.press("Return")
        self.until(lambda: self.running and self.sees("test-written"), 30)
        self.pause(0.2)

    def rate(self, value, *, by_mouse=False):
        self.until(lambda: isinstance(self.display, Scale))
        self.pause(0.45)
        if by_mouse:
            self.click_box(LINE_BOX, value / 100)
            self.click_box(CONFIRM_BOX)
        else:
            self.type(str(value))
            self.press("space")

    def wait(self, seconds):
        """Let session time pass, and the recorder and scorer catch up."""
        running = self.running
        clock = running.recording.clock
        until_s = clock.time_s + seconds
        while clock.time_s < until_s:
            due_s = running.engine.prompt.until_s
            left_s = (
                30
                if due_s is None or running.engine.paused_by
                else due_s - running.engine.run.now_s()
            )
            clock.time_s = min(until_s, clock.time_s + min(30, max(left_s, 0.01)))
            running.frame()
        self.until(lambda: (v := running.monitor.vitals) and v.time_s > until_s - 1.01, 60)
        self.pause(0.15)

    def finish(self):
        """From the debrief to the review. Returns the session's path."""
        path = self.running.recording.path
        self.until_seen("Debrief")
        self.press("F5")
        self.until(lambda: isinstance(self.window.page, ReviewScreen), 30)
        self.until(lambda: not self.window.page.timeline.loader.isActive(), 30)
        self.pause(0.2)
        return path

    def photograph(self, name, window=None):
        if folder := PHOTOGRAPHING:
            Path(folder).mkdir(parents=True, exist_ok=True)
            self.pause()
            window = window or self.window
            window.screen().grabWindow(window.winId()).save(f"{folder}/{name}.png")

    def look_at(self, name, window=None, participant=False):
        self.pause(0.15)
        theme = "dark" if look().page == DARK.page else "light"
        picture = f"{self.window.screen().size().width()}-{theme}-{name}"
        self.photograph(picture, window)
        if participant:
            self.photograph(f"{picture}-participant", self.running.participant_view)
        QApplication.sendPostedEvents(
            None, QEvent.Type.LayoutRequest
        )  # words may have just changed
        if cut := list(self._cut_off_words(window)):
            self.clipped[name] = cut

    def _cut_off_words(self, window):
        for text, widget in self.texts(window).items():
            needed = widget.sizeHint()
            if isinstance(widget, QLabel) and widget.wordWrap():
                cut = widget.heightForWidth(widget.width()) > widget.height()
            else:
                cut = needed.width() > widget.width() or needed.height() > widget.height()
            hidden = widget.visibleRegion().boundingRect().size() != widget.size()
            notes = (
                self.window.page.side.notes if isinstance(self.window.page, ReviewScreen) else None
            )
            if text and (cut or hidden) and widget is not notes:
                yield text
        for tree in (window or self.window).findChildren(QTreeWidget):
            if tree.isVisible() and tree.horizontalScrollBar().maximum():
                yield "a table needs scrolling sideways"
        if self.running and self.running.console.isVisible():
            for area in self.running.console.findChildren(QScrollArea):
                if area.verticalScrollBar().maximum():
                    yield "the prompt needs scrolling"
