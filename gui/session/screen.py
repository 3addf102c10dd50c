"""A running session: it joins the engine, the recording, the console and the participant's view."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QStackedWidget, QWidget

from gui.participant.presenting import Presenter
from gui.participant.view import ParticipantView
from gui.session.commands import Commands
from gui.session.console import Console
from gui.session.keys import COMMAND_OF, KeyRouter
from gui.session.monitors import SecondMonitor
from protocol.engine import Engine
from protocol.prompts import Display, Message
from study.session.reader import Session
from workflows.describe import origin_badge
from workflows.monitor import Monitor
from workflows.one_screen import ScreenSharing
from workflows.recording import RunningRecording

_FRAME_MS = 33
_NEUTRAL = {
    "to_participant": Message(
        "Participant’s turn", "Turn the screen to the participant.", continues=True
    ),
    "to_supervisor": Message(
        "Supervisor’s turn", "Please turn the screen to the supervisor.\nSupervisor: press F5."
    ),
}
_PAUSED = Message("One moment, please")


class SessionScreen(QStackedWidget):
    ended = Signal()  # finished, or left before anything began

    def __init__(
        self, engine: Engine, recording: RunningRecording, session: Session, window: QWidget
    ) -> None:
        super().__init__()
        self.engine, self.recording = engine, recording
        self._clock = recording.wait_until_started()
        self.monitor = Monitor(session)
        self.sharing = ScreenSharing(engine)
        self.console = Console(engine, self.monitor, recording, self.command)
        self._commands = Commands(engine, self._clock, self.sharing, self.console, self._end)
        self.shared_view = ParticipantView()
        self.addWidget(self.console)
        self.addWidget(self.shared_view)
        self._over = False

        self._presenter = Presenter(engine, self._update, self)
        self.second = SecondMonitor(window, self)
        self.second.changed.connect(self._update)
        KeyRouter(self.press, self).listen_to(self.second.view)
        for view in (self.shared_view, self.second.view):
            view.answered.connect(self._answer)
            self._presenter.attach(view)
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(self.frame)

    @property
    def participant_view(self) -> ParticipantView:
        return self.second.view if self.second.present else self.shared_view

    def start(self) -> None:
        self._frames.start()
        self._update()
        self.frame()

    def command(self, command: str) -> None:
        if not self._over:
            self._commands.obey(command)
            self._update()

    def press(self, event: QKeyEvent) -> bool:
        """Every key of both windows comes here first. True if no widget should see it."""
        if command := COMMAND_OF.get(event.key()):
            if not event.isAutoRepeat():
                self.command(command)
            return True
        if self.currentWidget() is self.console and not self.engine.prompt.takes_participant_keys:
            return False
        typing = self.sharing.typing and isinstance(QApplication.focusWidget(), QLineEdit)
        return not typing and self.participant_view.press(event)

    def frame(self) -> None:
        recording = self.recording
        recording.sync_clock()
        more_saved = recording.poll()
        prompt = self.engine.prompt
        self.engine.tick()
        if self.monitor.steadiness(self.engine.run).get("settled"):
            self.engine.body_settled()
        if prompt is not self.engine.prompt or prompt.wants_onset:
            self._update()
        if more_saved:
            self.show_saved()
        self.console.show_frame(self._clock.now_s())
        # With one screen, this is the only way that the supervisor can be told.
        self.shared_view.call_supervisor(self.console.alert.tone == "danger")

    def show_saved(self) -> None:
        self.monitor.refresh()
        self.console.show_saved(self.recording.saved_until_s)
        badge = origin_badge(self.monitor.origins())
        for view in (self.shared_view, self.second.view):
            view.show_status(self.monitor.microphone(), badge)

    def _answer(self, value: object) -> None:
        if not self.sharing.take_over("participant"):
            self.engine.answer(value)
        self._update()

    def _update(self) -> None:
        """Bring both screens in line with the engine, the participant's first."""
        engine = self.engine
        if engine.finished:
            self._end()
        if self._over:
            return
        self.sharing.set_one_screen(not self.second.present)
        engine.tick()
        self.sharing.settle()
        view = self.sharing.view()
        display: Display = _PAUSED if engine.paused_by else engine.prompt.display
        self.setCurrentWidget(self.console if view == "console" else self.shared_view)
        self._presenter.show(self.participant_view, _NEUTRAL.get(view, display))
        self.console.show_engine()

    def _end(self) -> None:
        if not self._over:
            self._over = True
            self._frames.stop()
            self._presenter.close()
            self.second.close()
            self.ended.emit()
