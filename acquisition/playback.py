"""Playing one sound at a time on the default output."""

import threading
from collections.abc import Callable

import numpy as np

from acquisition.audio_devices import sound_system
from acquisition.libraries import portaudio
from acquisition.sounds import RATE_HZ, Sound
from study.errors import StresslabError


class _NoOutputError(StresslabError):
    pass


class Player:
    """The sound is drawn on the player's own thread, which also calls `on_failure`."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self.played_s = 0.0

    @property
    def playing(self) -> bool:
        return bool(self._thread and self._thread.is_alive() and not self._stopping.is_set())

    def play(self, sound: Sound) -> None:
        """A sound that was stopped goes on from there if it is played again."""
        self.stop()
        self._stopping, self.played_s = threading.Event(), 0.0
        self._thread = threading.Thread(
            target=self._run, args=(sound, self._stopping, self._thread), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(2)

    def _run(self, sound: Sound, stopping: threading.Event, last: threading.Thread | None) -> None:
        if last:
            last.join(2)
        try:
            self._write(sound, stopping)
        except (StresslabError, RuntimeError) as error:
            self._on_failure(str(error))

    def _write(self, sound: Sound, stopping: threading.Event) -> None:
        try:
            self._write_to(sound, stopping, look_again=False)
        except _NoOutputError:  # the speakers may have been changed since they were listed
            self._write_to(sound, stopping, look_again=True)

    def _write_to(self, sound: Sound, stopping: threading.Event, *, look_again: bool) -> None:
        audio = portaudio()
        try:
            with (
                sound_system(look_again=look_again),
                audio.OutputStream(RATE_HZ, channels=1, dtype="float32", latency=0.1) as output,
            ):
                written_s = -output.latency
                while not stopping.is_set() and (block := next(sound, None)) is not None:
                    output.write(block.astype(np.float32))
                    written_s += len(block) / RATE_HZ
                    self.played_s = max(0.0, written_s)
        except audio.PortAudioError as error:
            raise _NoOutputError(
                f"No sound can be played ({error.args[0]}); connect speakers and try again."
            ) from error
