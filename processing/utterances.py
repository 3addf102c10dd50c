"""Cutting a recording's audio into utterances as it arrives."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from processing import speech
from study.audio import audio_rate_hz, gapless, resampled
from study.recording import Recording
from study.signals import Samples

_BLOCK_S = 1.0
_PAUSE_HOPS, _PADDING_HOPS, _LONGEST_HOPS = 9, 2, 470  # about 0.3 s, 0.06 s and 15 s


class Utterance(NamedTuple):
    start_s: float
    end_s: float
    known_s: float  # when enough had been heard to tell that it was over
    samples: Samples  # at the detector's rate


class Listener:
    """It goes a whole block at a time, so it finds the same however often it is asked."""

    def __init__(self, recording: Recording, start_s: float) -> None:
        self._start_s = self.heard_until_s = start_s
        blocks = gapless(recording, start_s, math.inf, _BLOCK_S)
        self._blocks = resampled(blocks, audio_rate_hz(recording), speech.RATE_HZ)
        self._windows, self._memory = speech.hop_windows(), speech.NO_MEMORY
        self._hops: list[Samples] = []  # from a little before the speech under way
        self._count = 0  # of all the hops so far
        self._first: int | None = None
        self._last, self._sure = 0, False

    def hear(self, until_s: float, end_s: float) -> Iterator[Utterance]:
        """Reads nothing after `until_s`. Whatever is being said at `end_s` ends there."""
        while self.heard_until_s < end_s and self.heard_until_s + _BLOCK_S <= until_s:
            self.heard_until_s += _BLOCK_S
            hops = self._windows.of(next(self._blocks)[:, np.newaxis])[:, 0]
            if wanted := min(
                len(hops), max(0, int(min(end_s - self._start_s, 1e9) / speech.HOP_S) - self._count)
            ):
                chances, self._memory = speech.chances_in(hops[:wanted], self._memory)
                for hop, chance in zip(hops, chances.tolist(), strict=False):
                    yield from self._take(hop[-speech.HOP :], chance)
            if self.heard_until_s >= end_s:
                yield from self._close()

    def _take(self, hop: Samples, chance: float) -> Iterator[Utterance]:
        self._hops.append(hop)
        self._count += 1
        if chance > speech.POSSIBLE:
            self._first = self._count - 1 if self._first is None else self._first
            self._last, self._sure = self._count, self._sure or chance >= speech.SURE
        if self._first is None:
            del self._hops[:-_PADDING_HOPS]
        elif self._count - self._last >= _PAUSE_HOPS or len(self._hops) >= _LONGEST_HOPS:
            yield from self._close()

    def _close(self) -> Iterator[Utterance]:
        if self._first is not None and self._sure:
            first = self._count - len(self._hops)
            stop = min(self._count, self._last + _PADDING_HOPS)
            start_s, end_s = (round(self._start_s + hop * speech.HOP_S, 3) for hop in (first, stop))
            yield Utterance(
                start_s, end_s, self.heard_until_s, np.concatenate(self._hops[: stop - first])
            )
        self._hops, self._first, self._sure = [], None, False
