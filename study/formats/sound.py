"""A sound file as a recording with one channel, read only where it is asked for."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soundfile

from study.audio import InOrder, damaged_sound, open_audio_file
from study.recording import Recording
from study.signals import Signal, Span, Stream


class SoundRecording(Recording):
    def __init__(self, path: Path) -> None:
        self.path, self._length_s = path, open_audio_file(path).length_s
        self._file, self._place = InOrder(path), 0
        self._stream = Stream("audio", "file", "full scale", self._file.samplerate, 2**-15)

    def streams(self) -> Mapping[str, Stream]:
        return {"audio": self._stream}

    def read(self, name: str, start_s: float = -math.inf, end_s: float = math.inf) -> Signal:
        """Channels are mixed."""
        file = self._file
        first, stop = (
            math.ceil(np.clip(t * file.samplerate - 1e-6, 0, file.frames)) for t in (start_s, end_s)
        )
        try:
            if first != self._place and first < stop:
                file.seek(first)
            samples = file.read(max(0, stop - first), always_2d=True).mean(axis=1)
        except soundfile.SoundFileError as error:
            raise damaged_sound(self.path) from error
        self._place = first + len(samples) if len(samples) else -1
        times_s = np.arange(first, first + len(samples), dtype=np.float64) / file.samplerate
        return Signal(self._stream, times_s, np.nan_to_num(samples).clip(-1, 1 - 2**-15))

    def extent(self, name: str) -> Span:
        return 0.0, self._length_s

    def gaps(self, name: str) -> list[Span]:
        return []

    def close(self) -> None:
        self._file.close()
