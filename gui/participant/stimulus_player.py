"""Playing a video, a sound or a picture. The pictures follow the clock of the sound."""

import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from acquisition.playback import Player
from acquisition.sounds import RATE_HZ
from protocol.prompts import Media
from study import stimuli
from study.clock import steady_s
from study.errors import StresslabError
from study.stimuli import OnDamage, Pixels, Size, StimulusFile

_FRAMES_AHEAD = 8
_LATE_S = 0.25

Frame = tuple[float, Pixels]


class StimulusPlayer(QObject):
    changed = Signal()
    began = Signal()  # its first frame is ready, and its sound has reached the speakers
    lagged = Signal()
    damaged = Signal()  # a part of it was passed over
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.image: QImage | None = None
        self.frame_s, self.has_begun = 0.0, False
        self._sound = Player(self._fail, channels=2)
        self._stopping = threading.Event()
        self._timer = QTimer(self, interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.failed.connect(self.stop)

    def play(self, media: Media, from_s: float, within: Size) -> None:
        self.stop()
        if (file := media.file) is None:  # only in a preview
            self.has_begun = True
            return
        self._file, self._from_s, self._unheard = file, from_s, file.has_sound
        self._frames = queue.Queue[Frame | None](_FRAMES_AHEAD)
        self._next: Frame | None = None
        self._decoded_all = self._has_lagged = self._is_damaged = False
        self._stopping = threading.Event()
        self._on_damage = partial(self._note_damage, self._stopping)
        frames = _frames(media, file, from_s, within, self._on_damage)
        work = frames, self._frames, self._stopping
        threading.Thread(target=self._decode, args=work, daemon=True).start()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._stopping.set()
        self._sound.stop()
        self.image, self.has_begun = None, False

    def close(self) -> None:
        self.stop()
        self._sound.close()

    def _decode(
        self,
        frames: Iterator[Frame | None],
        ready: queue.Queue[Frame | None],
        stopping: threading.Event,
    ) -> None:
        """On a thread of its own."""
        try:
            for frame in frames:
                while not stopping.is_set():
                    with suppress(queue.Full):
                        ready.put(frame, timeout=0.1)
                        break
                else:
                    return
        except StresslabError as error:
            self._fail(str(error))

    def _fail(self, message: str) -> None:
        with suppress(RuntimeError):  # Qt has deleted this object with its window
            self.failed.emit(message.removesuffix(".") + ".")

    def _note_damage(self, stopping: threading.Event) -> None:
        """On the thread of the pictures or of the sound, which may outlast its stimulus."""
        if not (self._is_damaged or stopping.is_set()):
            self._is_damaged = True
            with suppress(RuntimeError):
                self.damaged.emit()

    def _tick(self) -> None:
        if not (self.has_begun or self._is_ready()):
            return
        if self._sound.playing:
            self._origin_s = steady_s() - self._sound.played_s
        elif not self.has_begun:
            self._origin_s = steady_s()
        now_s, due = self._from_s + steady_s() - self._origin_s, None
        while (frame := self._upcoming()) and (frame[0] <= now_s or not (self.has_begun or due)):
            due, self._next = frame, None
        if due:
            self._show(due, now_s)
        if not self.has_begun:
            self.has_begun = True
            self.began.emit()
        if self._decoded_all:
            self._timer.stop()

    def _is_ready(self) -> bool:
        if not (self._upcoming() or self._decoded_all):
            return False
        if self._unheard:
            self._unheard = False
            path = self._file.path
            self._sound.play(stimuli.sound(path, self._from_s, RATE_HZ, self._on_damage))
        return not self._file.has_sound or self._sound.played_s > 0 or not self._sound.playing

    def _upcoming(self) -> Frame | None:
        if self._next is None and not self._frames.empty():
            self._next = self._frames.get()
            self._decoded_all = self._next is None
        return self._next

    def _show(self, frame: Frame, now_s: float) -> None:
        self.frame_s, self._pixels = frame  # the image does not own its memory
        height, width, _ = self._pixels.shape
        self.image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGBA8888)
        self.changed.emit()
        if self.has_begun and now_s - self.frame_s > _LATE_S and not self._has_lagged:
            self._has_lagged = True
            self.lagged.emit()


def _frames(
    media: Media, file: StimulusFile, from_s: float, within: Size, on_damage: OnDamage
) -> Iterator[Frame | None]:
    if media.kind == "video":
        yield from stimuli.frames(file.path, from_s, within, on_damage)
    elif media.kind == "picture":
        yield from_s, stimuli.picture(file.path, within)
    yield None
