"""A sound file as a recording with one channel, read only where it is asked for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import soundfile

from study.audio import InOrder, channel_gains, damaged_sound, open_audio_file
from study.formats.source import AUDIO, Batch, Overrides, Series, Source
from study.recording import Recording
from study.signals import Signal, Span, Stream

_UNIT = "full scale"


class SoundSource(Source):
    format = "Sound"

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        self._audio = audio = open_audio_file(paths[0])
        self._whole = audio.channels == 1 and soundfile.info(paths[0]).subtype == "PCM_16"
        scale, dtype = (2**-15, np.int16) if self._whole else (1.0, np.float32)
        self.understand([Series(AUDIO, AUDIO, _UNIT, audio.rate_hz, scale, dtype)], overrides)
        if audio.channels > 1:
            self.notes.append(f"The {audio.channels} channels of {paths[0].name} are mixed to one.")

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        audio, given = self._audio, 0
        for block in audio.blocks():
            times_s = np.arange(given, given := given + len(block)) / audio.rate_hz
            samples = block[:, 0] * 2**15 if self._whole else block.mean(axis=1)
            yield times_s[-1] / audio.length_s, {AUDIO: (times_s, samples)}


class SoundRecording(Recording):
    def __init__(self, path: Path) -> None:
        self.path, self._length_s = path, open_audio_file(path).length_s
        self._file, self._place = InOrder(path), 0
        self._shares = channel_gains(path).astype(np.float64) / self._file.channels
        self._stream = Stream("audio", "file", _UNIT, self._file.samplerate, 2**-15)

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
            samples = file.read(max(0, stop - first), always_2d=True) @ self._shares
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
