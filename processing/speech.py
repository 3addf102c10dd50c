"""Finding speech with Silero's detector (version 6.3), and cutting it into turns."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from processing.networks import CORES, load_network
from study.signals import Samples, Span

RATE_HZ = 16_000
HOP, _CONTEXT = 512, 64
HOP_S = HOP / RATE_HZ
# Half a minute at a time, after 2 s of run-up, is as accurate as one pass and can use every core.
_STRETCH_HOPS, _RUN_UP_HOPS = 1024, 64

SURE, POSSIBLE = 0.5, 0.2  # speech must reach the first, and lasts while above the second
_LONGEST_PAUSE_S = 0.8
_SHORTEST_SPEECH_S = 0.15
_PADDING_S = 0.2
_LONGEST_TURN_S, _SHORTEST_PART_S = 20.0, 4.0

_LEAD_DB = 10.0  # a channel this far above the others has a speaker of its own
_ECHO_DB = 15.0  # and this far below, it only overhears one
_UNUSED_SHARE = 1e-4  # a channel that never gets within 40 dB has no microphone

Memory = tuple[Samples, Samples]
NO_MEMORY: Memory = np.zeros((1, 1, 128), np.float32), np.zeros((1, 1, 128), np.float32)


@cache
def _network() -> Any:
    return load_network((Path(__file__).with_name("models") / "silero_vad.onnx").read_bytes())


class Windows:
    """Cuts a stream of blocks, (n, channels), into overlapping windows, (count, channels, size)."""

    def __init__(self, hop: int, context: int) -> None:
        self._hop, self._context = hop, context
        self._left: Samples | None = None

    def of(self, block: Samples) -> Samples:
        if self._left is None:
            self._left = np.zeros((self._context, block.shape[1]), np.float32)
        samples = np.concatenate([self._left, block])
        count = (len(samples) - self._context) // self._hop
        self._left, size = samples[count * self._hop :], self._hop + self._context
        if not count:
            return np.empty((0, block.shape[1], size), np.float32)
        return sliding_window_view(samples, size, axis=0)[:: self._hop]


def hop_windows() -> Windows:
    return Windows(HOP, _CONTEXT)


def chances_in(hops: Samples, memory: Memory) -> tuple[Samples, Memory]:
    """Of speech in each of one channel's hops, and what the detector then remembers."""
    inputs = {"input": np.ascontiguousarray(hops), "h": memory[0], "c": memory[1]}
    chances, hidden, cell = _network().run(None, inputs)
    return chances, (hidden, cell)


def turns_in(blocks: Iterable[Samples], length_s: float) -> list[tuple[float, float, int]]:
    """Start, end and channel, in order of time. The blocks are at RATE_HZ, a speaker a channel."""
    chances, powers = _listen(blocks)
    if chances.shape[1] > 1 and len(chances):
        nearby = np.pad(powers, ((3, 3), (0, 0)))
        loudest = sliding_window_view(nearby, 7, axis=0).max(axis=2)
        chances[loudest * 10 ** (_ECHO_DB / 10) < loudest.max(axis=1, keepdims=True)] = 0
    return sorted(
        (start_s, end_s, channel)
        for channel, column in enumerate(chances.T)
        for start_s, end_s in _turns(column, length_s)
    )


def is_call(blocks: Iterable[Samples], rate_hz: int) -> bool:
    """Whether each channel has its own speaker, unlike a stereo recording of one room."""
    windows = Windows(max(1, rate_hz // 20), 0)
    powers = np.concatenate([windows.of(block).var(axis=2) for block in blocks])
    if not len(powers) or np.divide(*np.sort(powers.max(axis=0) + 1e-20)[-2:]) < _UNUSED_SHARE:
        return False
    powers.sort(axis=1)
    loud = powers[powers[:, -1] >= np.percentile(powers[:, -1], 99) / 100]
    return bool(np.mean(loud[:, -1] > loud[:, -2] * 10 ** (_LEAD_DB / 10)) > 0.5)


def _listen(blocks: Iterable[Samples]) -> tuple[Samples, Samples]:
    """The chance of speech, and the power, of each hop in each channel."""
    found: list[Future[Samples]] = []
    powers = []
    with ThreadPoolExecutor(CORES) as pool:
        for hops, known in _stretches(blocks):
            found.append(pool.submit(_chances, hops, known))
            powers.append(hops[known:].var(axis=2))
            wait(found[-2 * CORES - 1 : -2 * CORES])  # so that sound does not pile up in memory
    nothing = [np.empty((0, 1), np.float32)]
    chances = [future.result() for future in found]
    return np.concatenate(chances or nothing), np.concatenate(powers or nothing)


def _stretches(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, int]]:
    """Hops that can be judged apart from the rest, and how many of them are only a run-up."""
    windows, waiting, known = hop_windows(), None, 0
    for block in blocks:
        hops = windows.of(block)
        waiting = hops if waiting is None else np.concatenate([waiting, hops])
        while len(waiting) >= known + _STRETCH_HOPS:
            yield waiting[: known + _STRETCH_HOPS], known
            waiting, known = waiting[known + _STRETCH_HOPS - _RUN_UP_HOPS :], _RUN_UP_HOPS
    if waiting is not None and len(waiting) > known:
        yield waiting, known


def _chances(hops: Samples, known: int) -> Samples:
    return np.transpose([chances_in(own, NO_MEMORY)[0][known:] for own in hops.swapaxes(0, 1)])


def _turns(chances: Samples, length_s: float) -> Iterator[Span]:
    edges = np.flatnonzero(np.diff(chances > POSSIBLE, prepend=False, append=False))
    stretches: list[list[int]] = []
    for first, stop in edges.reshape(-1, 2).tolist():
        if chances[first:stop].max() < SURE:
            continue
        if stretches and (first - stretches[-1][1]) * HOP_S < _LONGEST_PAUSE_S:
            stretches[-1][1] = stop
        else:
            stretches.append([first, stop])
    for first, stop in stretches:
        if (stop - first) * HOP_S >= _SHORTEST_SPEECH_S:
            cuts_s = [cut * HOP_S for cut in _cuts(chances, first, stop)]
            starts_s = [max(0.0, first * HOP_S - _PADDING_S), *cuts_s]
            ends_s = [*cuts_s, min(length_s, stop * HOP_S + _PADDING_S)]
            yield from zip(starts_s, ends_s, strict=True)


def _cuts(chances: Samples, first: int, stop: int) -> Iterator[int]:
    """Long speech is cut at its clearest pauses."""
    longest, shortest = round(_LONGEST_TURN_S / HOP_S), round(_SHORTEST_PART_S / HOP_S)
    while stop - first > longest:
        choices = chances[first + shortest : min(first + longest, stop - shortest)]
        first += shortest + 2 + int(np.convolve(choices, np.ones(5), "valid").argmin())
        yield first
