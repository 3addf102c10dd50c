"""Putting the participant's view on a second monitor, for as long as there is one."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from gui.participant.view import ParticipantView


class SecondMonitor(QObject):
    changed = Signal()

    def __init__(self, console_window: QWidget, parent: QObject) -> None:
        super().__init__(parent)
        self._console_window = console_window
        self._screen: QScreen | None = None
        self.view = ParticipantView()
        self.view.setStyleSheet(console_window.styleSheet())
        self.view.installEventFilter(self)
        # Qt moves windows off a lost screen after it signals, so look once that has settled.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.arrange)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenAdded.connect(self._look_again)
        app.screenRemoved.connect(self._look_again)
        console_window.windowHandle().screenChanged.connect(self._look_again)

    @property
    def present(self) -> bool:
        return self._screen is not None

    def close(self) -> None:
        self._soon.timeout.disconnect()
        self.view.hide()
        self.view.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            event.ignore()  # only the end of the session closes it
            return True
        return False

    def _look_again(self) -> None:
        self._soon.start()

    def arrange(self) -> None:
        """Call it once, to begin with."""
        console = self._console_window.screen().geometry()
        # A mirrored monitor covers the same area, and would show the console.
        others = [s for s in QGuiApplication.screens() if not s.geometry().intersects(console)]
        if self._screen in others:
            return
        self._screen = others[0] if others else None
        self.view.hide()
        if self._screen:
            self.view.setScreen(self._screen)
            self.view.setGeometry(self._screen.geometry())
            self.view.showFullScreen()
        self.changed.emit()
