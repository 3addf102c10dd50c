"""Noticing a stream that has stopped, though its device may still claim to be connected."""

from collections.abc import Callable
from dataclasses import dataclass

from study.signals import DEVICE_RATES, Chunk

# The slowest devices send once a second, and can be 0.6 s late with it.
_STALLED_AFTER_S = 2.2
_BEATS_STALLED_AFTER_S = 2.7  # a slow heart leaves every other packet without a beat


@dataclass
class _Watched:
    patience_s: float
    alive_s: float
    arrived_s: float
    stalled: bool = False


class Watchdog:
    def __init__(self, log: Callable[[str, dict[str, object]], None]) -> None:
        self._log = log
        self._streams: dict[str, _Watched] = {}

    def expect(self, name: str, now_s: float, *, stalled: bool) -> None:
        """For a stream that flowed before this recorder started."""
        if name.partition("@")[0] not in DEVICE_RATES:
            self._streams[name] = _Watched(_STALLED_AFTER_S, now_s, now_s, stalled)

    def saw(self, name: str, chunk: Chunk) -> None:
        if chunk.stream.origin != "measured" or chunk.stream.channel in DEVICE_RATES:
            return
        watched = self._streams.setdefault(name, _Watched(0, chunk.arrival_s, chunk.arrival_s))
        watched.patience_s = max(_STALLED_AFTER_S, 2.2 * chunk.stream.period_s)
        if chunk.stream.channel == "rr":
            watched.patience_s = _BEATS_STALLED_AFTER_S
        watched.arrived_s = chunk.arrival_s
        # A real microphone always hears a little noise; exact zeros mean that it is cut off.
        if chunk.stream.channel != "audio" or chunk.samples.any():
            watched.alive_s = chunk.arrival_s
            if watched.stalled:
                watched.stalled = False
                self._log("stream_resumed", {"stream": name})

    def check(self, now_s: float) -> None:
        for name, watched in self._streams.items():
            if not watched.stalled and now_s - watched.alive_s > watched.patience_s:
                watched.stalled = True
                silent = now_s - watched.arrived_s < watched.patience_s / 2
                details = {"stream": name, "since_s": watched.alive_s, "silent": silent}
                self._log("stream_stalled", details)
