"""The playhead, and the stored audio that plays from it."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from acquisition.playback import Player
from acquisition.sounds import Sound, recorded
from study.session.corrected import CorrectedSession


class Playback(QObject):
    moved = Signal()
    failed = Signal(str)

    def __init__(self, session: CorrectedSession, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.playhead_s = self._played_from_s = 0.0
        self._player = Player(self.failed.emit)
        self._follower = QTimer(self, interval=40)
        self._follower.timeout.connect(self._follow)

    @property
    def playing(self) -> bool:
        return self._player.playing

    def move_to(self, time_s: float) -> None:
        self.playhead_s = time_s
        if self.playing:
            self._start()
        self._follow()

    def toggle(self) -> None:
        if self.playing:
            self._player.stop()
        else:
            self._start()
        self._follow()

    def close(self) -> None:
        self._player.close()
        self._follower.stop()

    def _start(self) -> None:
        """From the playhead or, where nothing was stored, from the next stored audio."""
        first_s, last_s = self._session.extent("audio")
        gaps = [(-1, first_s), *self._session.gaps("audio")]
        inside = (end_s for start_s, end_s in gaps if start_s <= self.playhead_s < end_s)
        self._played_from_s = (
            first_s if self.playhead_s >= last_s else next(inside, self.playhead_s)
        )
        self._player.play(_audio(self._session.path, self._played_from_s))
        self._follower.start()

    def _follow(self) -> None:
        if self.playing:
            self.playhead_s = self._played_from_s + self._player.played_s
        else:
            self._follower.stop()
        self.moved.emit()


def _audio(path: Path, start_s: float) -> Sound:
    """Opens the session again, since a connection belongs to the thread that made it."""
    with CorrectedSession(path) as session:
        yield from recorded(session, start_s)
