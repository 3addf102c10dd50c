"""A saved recording, played as if it were arriving now."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.sensor import GeneratedSensor, Situation
from study.errors import StresslabError
from study.formats import open_recording
from study.signals import MIC_LEVEL, Chunk, Signal


class Replay(GeneratedSensor):
    name = "replay"

    def __init__(self, address: str, seed: int) -> None:
        if not address:
            raise StresslabError("A replay needs a file; name one, as in replay:rest.edf.")
        self._recording = open_recording(Path(address).expanduser())
        streams = self._recording.streams()
        self.channels = tuple(name for name in streams if "@" not in name and name != MIC_LEVEL)
        self.origin = "simulated" if "simulated" in self._recording.origins() else "replayed"
        self._end_s = self._recording.end_s()
        self._played_until_s = -np.inf

    @property
    def exhausted(self) -> bool:
        return self._played_until_s > self._end_s

    def chunks_until(self, time_s: float, situation: Situation) -> list[Chunk]:
        if self.exhausted:
            return []
        signals = [self._recording.read(c, self._played_until_s, time_s) for c in self.channels]
        self._played_until_s = time_s
        return [chunk for signal in signals for chunk in self._chunks(signal, time_s)]

    def skip_to(self, time_s: float) -> None:
        self._played_until_s = time_s

    def close(self) -> None:
        self._recording.close()

    def _chunks(self, signal: Signal, arrival_s: float) -> list[Chunk]:
        stream = replace(signal.stream, device=self.name, origin=self.origin)
        if stream.rate_hz is None:
            pairs = zip(signal.times_s.tolist(), signal.values, strict=True)
            return [Chunk(stream, np.array([v / stream.scale]), t, t, arrival_s) for t, v in pairs]
        chunks = []
        for run in signal.runs():
            samples = run.values / stream.scale
            if stream.channel == "audio":
                samples = samples.round().astype(np.int16)
            chunks.append(Chunk(stream, samples, run.times_s[0], run.times_s[-1], arrival_s))
        return chunks
