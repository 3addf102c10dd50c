"""Deciding which audio is kept. What the gate drops never reaches the disk."""

import math

import numpy as np

from study.signals import MIC_LEVEL, SILENCE_DB, Chunk, Stream

_LEVEL_S = 0.1


class MicrophoneGate:
    def __init__(self, *, storing: bool) -> None:
        self._open_spans = [[-math.inf, math.inf]] if storing else []
        self.muted = False
        self._peak = 0.0
        self._level_slot: int | None = None

    def set_storing(self, storing: bool, time_s: float) -> None:
        is_open = bool(self._open_spans) and self._open_spans[-1][1] == math.inf
        if storing and not is_open:
            self._open_spans.append([time_s, math.inf])
        elif is_open and not storing:
            self._open_spans[-1][1] = time_s

    def kept(self, audio: Chunk) -> list[Chunk]:
        """The parts of the chunk that fall where the gate was open, to the sample."""
        spans = [(a, b) for a, b in self._open_spans if a <= audio.last_s and b > audio.first_s]
        times_s = np.linspace(audio.first_s, audio.last_s, len(audio.samples) if spans else 0)
        return [
            audio.part(i, j)
            for i, j in (np.searchsorted(times_s, span).tolist() for span in spans)
            if j > i
        ]

    def levels(self, audio: Chunk) -> list[Chunk]:
        """The peak level of each tenth of a second that this chunk completes."""
        if self.muted:
            self._level_slot, self._peak = None, 0.0
            return []
        source = audio.stream
        stream = Stream(MIC_LEVEL, source.device, "dBFS", 1 / _LEVEL_S, origin=source.origin)
        times_s = np.linspace(audio.first_s, audio.last_s, len(audio.samples))
        slots = np.arange(
            math.floor(audio.first_s / _LEVEL_S), math.floor(audio.last_s / _LEVEL_S) + 1
        )
        pieces = np.split(audio.samples, np.searchsorted(times_s, slots[1:] * _LEVEL_S))
        levels = []
        for slot, piece in zip(slots.tolist(), pieces, strict=True):
            if self._level_slot is not None and slot > self._level_slot:
                level_db = 20 * math.log10(self._peak) if self._peak else SILENCE_DB
                time_s = self._level_slot * _LEVEL_S
                samples = np.array([level_db], np.float32)
                levels.append(Chunk(stream, samples, time_s, time_s, audio.arrival_s))
                self._peak = 0.0
            self._level_slot = slot
            loudest = max(int(piece.max(initial=0)), -int(piece.min(initial=0)))
            self._peak = max(self._peak, loudest * source.scale)
        return levels
