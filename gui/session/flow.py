"""A session from connecting to saved, without ever blocking the window."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from gui.look.widgets import label
from gui.session.screen import SessionScreen
from study.errors import StresslabError
from study.folder import Study
from workflows.conduct import start_engine
from workflows.recording import RunningRecording


class SessionFlow(QStackedWidget):
    # With what went wrong, if anything did. If the session was not kept, its file is gone.
    ended = Signal(str)

    def __init__(self, study: Study, recording: RunningRecording) -> None:
        super().__init__()
        self._study, self.recording = study, recording
        self.running: SessionScreen | None = None
        self._waiting = label("Starting the recorder…", "title", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self._waiting)
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def _poll(self) -> None:
        recording = self.recording
        try:
            recording.poll()
            if recording.ended:
                self._end(recording.ended.problem or "")
            elif recording.finishing:
                self._waiting.setText(recording.alarm() or "Saving…")
            elif recording.clock:
                self._show_console()
        except StresslabError as failure:
            self._waiting.setText(str(failure))
            if recording.ended:
                self._end(str(failure))

    def _show_console(self) -> None:
        engine = start_engine(self._study, self.recording)
        if engine.finished:  # the window died in the moment of saving
            self.recording.finish()
            return
        self._timer.stop()
        self.running = SessionScreen(engine, self.recording, self)
        self.running.ended.connect(self._finish)
        self.setCurrentIndex(self.addWidget(self.running))

    def _finish(self) -> None:
        assert self.running
        self.recording.finish(discard=not self.running.engine.finished)
        self.setCurrentWidget(self._waiting)
        self.running.deleteLater()
        self.running = None
        self._timer.start()

    def _end(self, problem: str) -> None:
        self._timer.stop()
        self.ended.emit(problem)
