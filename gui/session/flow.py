"""A session from connecting to saved, without ever blocking the window."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from gui.look.widgets import label
from gui.session.screen import SessionScreen
from study.errors import StresslabError
from study.folder import Study
from workflows.conduct import Sitting, start_engine, start_recording


class SessionFlow(QStackedWidget):
    saved = Signal()
    abandoned = Signal(str)  # before anything began; with the reason, if it was a failure

    def __init__(self, study: Study, sitting: Sitting) -> None:
        """Raises StresslabError if the study cannot take a session."""
        free_bytes = study.test_write()
        known = sitting.participant and study.participant(sitting.participant.code)
        self.recording = start_recording(study, sitting)
        super().__init__()
        self._study, self._sitting, self._free_bytes = study, sitting, free_bytes
        self._is_new_participant = sitting.participant is not None and not known
        self.running: SessionScreen | None = None
        self._keep = False
        self._ending = False
        self._waiting = label("Starting the recorder…", "title", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self._waiting)
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def _poll(self) -> None:
        try:
            self.recording.poll()
        except StresslabError as failure:
            self._abandon(str(failure))
            return
        if self._ending:
            self._waiting.setText(self.recording.trouble() or "Saving…")
            if self.recording.ended and self._keep:
                self._timer.stop()
                self.saved.emit()
            elif self.recording.ended:
                self._abandon("")
        elif self.recording.clock:
            self._timer.stop()
            engine = start_engine(self._study, self._sitting, self.recording)
            self.running = SessionScreen(engine, self.recording, self._free_bytes, self)
            self.running.ended.connect(self._finish)
            self.setCurrentIndex(self.addWidget(self.running))

    def _finish(self) -> None:
        assert self.running
        self._ending, self._keep = True, self.running.engine.finished
        self.setCurrentWidget(self._waiting)
        self.running.deleteLater()
        self.running = None
        self.recording.finish()
        self._timer.start()

    def _abandon(self, reason: str) -> None:
        self._timer.stop()
        self.recording.discard(self._study, with_participant=self._is_new_participant)
        self.abandoned.emit(reason)
