"""A session from connecting to saved, without ever blocking the window."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.help.error_dialog import error_notice
from gui.look.stepwise import Stepwise, paint_next_turn
from gui.look.widgets import button, column, fill, label, moving_bar, row
from gui.session.screen import SessionScreen
from study.errors import StresslabError
from study.events import Event
from study.folder import Study
from study.session.reader import Session
from workflows.conduct import start_engine
from workflows.recording import RunningRecording


class SessionFlow(QStackedWidget):
    # With what went wrong, if anything did. If the session was not kept, its file is gone.
    ended = Signal(str)

    def __init__(self, study: Study, recording: RunningRecording) -> None:
        super().__init__()
        self.setProperty("session", True)
        self._study, self.recording = study, recording
        self.running: SessionScreen | None = None
        self._reading = ExitStack()  # closed first, so that the session can become one file
        self._waiting = label("Starting the recorder…", "title", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._has_tried_console, self._ending = False, "Saving…"
        self._way_out = button("Finish and keep the session", self._give_up)
        self._way_out.hide()
        self._bar, self._cancel = moving_bar(), button("Cancel", self._call_off)
        if recording.is_rejoined:  # it holds data, so it is ended from its console
            self._cancel.hide()
        ways = row(1, self._cancel, self._way_out, 1)
        content = column(1, self._waiting, row(1, (self._bar, 1), 1), ways, 1, gap=18)
        self.addWidget(fill(QWidget(), content, 20))
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def may_leave(self, then: Callable[[], object]) -> bool:
        """A session is not left but stopped, which leads to its debrief."""
        if self.running:
            self.running.command("stop")
        elif self._way_out.isVisible():
            self._give_up()
        elif self._cancel.isVisible():
            self._call_off()
        return False

    def show_error(self, error: BaseException) -> None:
        if (clock := self.recording.clock) and not self.recording.finishing:
            details = {"error": type(error).__name__}
            self.recording.log(Event(clock.now_s(), "unexpected_error", details))
        if self.running:
            self.running.console.show_error(error_notice(error))
        else:
            self._waiting.setText(error_notice(error))
            self._offer_way_out(self._has_tried_console and not self.recording.finishing)

    def _poll(self) -> None:
        recording = self.recording
        try:
            recording.poll()
            if recording.ended:
                self._end(recording.ended.problem or "")
            elif recording.finishing:
                self._waiting.setText(recording.alarm() or self._ending)
            elif recording.clock and not self._has_tried_console:
                self._show_console()
        except StresslabError as failure:
            self._waiting.setText(str(failure))
            if recording.ended:
                self._end(str(failure))

    def _show_console(self) -> None:
        self._has_tried_console = True
        self._cancel.hide()
        self._offer_way_out(True)  # in case what follows fails
        engine = start_engine(self._study, self.recording)
        if engine.finished:  # the window died in the moment of saving
            self._give_up()
            return
        session = self._reading.enter_context(Session(self.recording.path))
        screen = SessionScreen(engine, self.recording, session, self.window())
        screen.ended.connect(self._finish)
        self._timer.stop()
        self._offer_way_out(False)
        Stepwise(self).run(self._opening(screen))

    def _opening(self, screen: SessionScreen) -> Iterator[None]:
        self.addWidget(screen)
        yield
        screen.second.arrange()
        yield
        with suppress(Exception):  # the console must open; its frames will meet and show the error
            screen.show_saved()
        yield
        self.running = screen
        paint_next_turn(self)
        self.setCurrentWidget(screen)
        screen.start()

    def _offer_way_out(self, offered: bool) -> None:
        self._way_out.setVisible(offered)
        self._bar.setVisible(not offered)

    def _give_up(self) -> None:
        self._offer_way_out(False)
        self._reading.close()
        self.recording.finish()
        self._timer.start()

    def _call_off(self) -> None:
        self._cancel.hide()
        self._ending = "Going back…"
        self.recording.finish(discard=True)

    def _finish(self) -> None:
        assert self.running
        self._reading.close()
        if self.running.engine.finished:
            self.recording.finish()
        else:
            self._call_off()
        self.setCurrentIndex(0)
        self.running.deleteLater()
        self.running = None
        self._timer.start()

    def _end(self, problem: str) -> None:
        self._timer.stop()
        QTimer.singleShot(1, self, lambda: self.ended.emit(problem))  # the next screen takes a turn
