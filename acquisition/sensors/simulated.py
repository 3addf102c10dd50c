"""A simulated vest and voice, with the raw channels, rates and scales of the Smartex vest."""

import math

import numpy as np
from numpy.typing import NDArray

from acquisition.sensor import GeneratedSensor, Situation
from acquisition.sensors.simulated_body import (
    ECG_RATE_HZ,
    MOTION_RATE_HZ,
    SimulatedBody,
)
from acquisition.sensors.simulated_voice import VOICE_RATE_HZ
from study.errors import StresslabError
from study.signals import Chunk, Stream

# Unit, rate, value of one count, and axes.
_VEST = {
    "ecg": ("mV", ECG_RATE_HZ, 0.8, ""),
    "resp": ("mV", MOTION_RATE_HZ, 0.8, ""),
    "acc": ("g", MOTION_RATE_HZ, 0.97e-3, "xyz"),
    "gyro": ("deg/s", MOTION_RATE_HZ, 0.122, "xyz"),
    "mag": ("uT", MOTION_RATE_HZ, 0.6, "xyz"),
    "quat": ("quaternion", MOTION_RATE_HZ, 2**-14, "wxyz"),
}
_VOICE = {"audio": ("full scale", VOICE_RATE_HZ, 2**-15, "")}
_PARTS = {"": _VEST | _VOICE, "vest": _VEST, "voice": _VOICE}


class Simulated(GeneratedSensor):
    name = "simulated"
    origin = "simulated"

    def __init__(self, address: str, seed: int) -> None:
        if address not in _PARTS:
            raise StresslabError(
                f'The simulator has no "{address}"; use simulated, simulated:vest or'
                " simulated:voice."
            )
        self._parts = _PARTS[address]
        self.channels = tuple(self._parts)
        self._body = SimulatedBody(seed)
        self._second = -1
        self._counts: dict[Stream, NDArray[np.int16]] = {}
        self._given_until_s = 0.0

    def chunks_until(self, time_s: float, situation: Situation) -> list[Chunk]:
        chunks = []
        # Whole seconds are made at once, so the samples do not depend on how often this is called.
        while self._given_until_s < time_s:
            if self._given_until_s >= self._second + 1:
                self._make_second(situation)
            until_s = min(time_s, self._second + 1)
            for stream, counts in self._counts.items():
                first, stop = (
                    math.ceil((s - self._second) * len(counts))
                    for s in (self._given_until_s, until_s)
                )
                if stop > first:
                    first_s, last_s = (self._second + i / len(counts) for i in (first, stop - 1))
                    chunks.append(Chunk(stream, counts[first:stop], first_s, last_s, time_s))
            self._given_until_s = until_s
        return chunks

    def skip_to(self, time_s: float) -> None:
        self._second, self._given_until_s = math.floor(time_s) - 1, time_s

    def _make_second(self, situation: Situation) -> None:
        self._second += 1
        values = self._body.next_second(situation)
        self._counts = {
            Stream(channel, self.name, unit, rate_hz, scale, tuple(axes), self.origin): np.round(
                values[channel] / scale
            ).astype(np.int16)
            for channel, (unit, rate_hz, scale, axes) in self._parts.items()
        }
