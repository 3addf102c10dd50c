"""Playing one sound at a time on the default output, and knowing what is being heard."""

import statistics
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from acquisition.audio_devices import sound_system
from acquisition.libraries import portaudio
from acquisition.sounds import RATE_HZ, Sound
from study.clock import steady_s
from study.errors import StresslabError
from study.signals import Samples

_BLOCK = RATE_HZ // 100
_QUEUED_BLOCKS = 30
_LATENCY_S = 0.1


class _NoOutputError(StresslabError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"No sound can be played ({cause}); connect speakers and try again.")


class _Playback:
    """One sound on its way out. `fill` runs on the sound system's thread."""

    def __init__(self, sound: Sound, channels: int = 1) -> None:
        self._sound, self.channels = sound, channels
        self._unqueued: Samples = np.empty((0, channels) if channels > 1 else 0, np.float32)
        self._queue: deque[Samples] = deque()
        self._all_queued = False
        self._given_s = 0.0
        self._starts_s: deque[float] = deque(maxlen=15)
        self._start_s = float("inf")  # when its first sample is heard, on the steady clock
        self.latency_s = _LATENCY_S
        self.stopping = threading.Event()

    @property
    def heard_s(self) -> float:
        return max(0.0, min(self._given_s, steady_s() - self._start_s))

    @property
    def ended(self) -> bool:
        return self._all_queued and not self._queue and self.heard_s >= self._given_s

    def top_up(self) -> None:
        while len(self._queue) < _QUEUED_BLOCKS and not self._all_queued:
            if len(self._unqueued) >= _BLOCK:
                self._queue.append(self._unqueued[:_BLOCK])
                self._unqueued = self._unqueued[_BLOCK:]
            elif (more := next(self._sound, None)) is not None:
                self._unqueued = np.concatenate([self._unqueued, more], dtype=np.float32)
            else:
                self._queue.append(self._unqueued)
                self._all_queued = True

    def let_go(self) -> None:
        """On the player's thread, since a sound may hold a file that belongs to that thread."""
        self._sound = iter(())

    def fill(self, output: memoryview, _frames: int, timing: Any, _status: Any) -> None:
        block = self._queue.popleft() if self._queue else self._unqueued[:0]
        output[:] = block.tobytes().ljust(len(output), b"\0")
        if len(block):
            ahead_s = timing.outputBufferDacTime - timing.currentTime
            if not (timing.currentTime and 0 < ahead_s < 2):  # some drivers give no times
                ahead_s = self.latency_s
            self._starts_s.append(steady_s() + ahead_s - self._given_s)
            self._start_s = statistics.median(self._starts_s)
            self._given_s += len(block) / RATE_HZ


class Player:
    """The sound is drawn on the player's own thread, which also calls `on_failure`."""

    def __init__(self, on_failure: Callable[[str], None], channels: int = 1) -> None:
        self._on_failure, self._channels = on_failure, channels
        self._playback = _Playback(iter(()))
        self._thread: threading.Thread | None = None

    @property
    def playing(self) -> bool:
        stopping = self._playback.stopping.is_set()
        return bool(self._thread and self._thread.is_alive() and not stopping)

    @property
    def played_s(self) -> float:
        """The playback clock: the place in the sound that the speakers are at just now."""
        return self._playback.heard_s

    def play(self, sound: Sound) -> None:
        """A sound that was stopped goes on from about there if it is played again."""
        self.stop()
        self._playback = _Playback(sound, self._channels)
        self._thread = threading.Thread(
            target=self._run, args=(self._playback, self._thread), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._playback.stopping.set()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(2)

    def _run(self, playback: _Playback, last: threading.Thread | None) -> None:
        if last:
            last.join(2)
        try:
            try:
                _play(playback, look_again=False)
            except _NoOutputError:  # the speakers may have been changed since they were listed
                _play(playback, look_again=True)
        except (StresslabError, RuntimeError) as error:
            self._on_failure(str(error))
        finally:
            playback.let_go()


def check_output(channels: int) -> None:
    """Raises StresslabError if the default output would not take a sound."""
    with sound_system(look_again=True) as audio:
        try:
            audio.check_output_settings(channels=channels, dtype="float32", samplerate=RATE_HZ)
        except audio.PortAudioError as error:
            raise _NoOutputError(error.args[0]) from error


def _play(playback: _Playback, *, look_again: bool) -> None:
    audio = portaudio()
    playback.top_up()
    try:
        with (
            sound_system(look_again=look_again),
            audio.RawOutputStream(
                RATE_HZ,
                _BLOCK,
                None,
                playback.channels,
                "float32",
                _LATENCY_S,
                callback=playback.fill,
            ) as output,
        ):
            playback.latency_s = output.latency
            while not (playback.stopping.wait(0.02) or playback.ended):
                if not output.active:
                    raise _NoOutputError("the output has stopped")
                playback.top_up()
            output.abort()
    except audio.PortAudioError as error:
        raise _NoOutputError(error.args[0]) from error
