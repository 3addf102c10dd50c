"""A made-up person whose heart, breath, movement and voice follow the steps.

It proves the plumbing and lets people practise. It says nothing about accuracy.
"""

import numpy as np

from acquisition.sensor import Situation
from acquisition.sensors.simulated_voice import VOICE_RATE_HZ, phrase
from study.signals import Floats

ECG_RATE_HZ, MOTION_RATE_HZ = 250, 25

# Beats and breaths a minute above rest.
_RISES = {"rest": (0, 0), "neutral": (2, 1), "stress": (17, 6), "exercise": (50, 13)}
# The P, Q, R, S and T waves: offset from the beat and width in seconds, and height.
_WAVES = (
    (-0.17, 0.025, 0.12),
    (-0.03, 0.01, -0.12),
    (0, 0.011, 1),
    (0.03, 0.01, -0.22),
    (0.25, 0.05, 0.28),
)


class SimulatedBody:
    """Each call to `next_second` goes on from the last, in physical units."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._second = 0
        self._resting = np.array([self._random.uniform(62, 74), self._random.uniform(12, 15)])
        self._rates_per_min = self._resting.copy()
        self._breath_turns = 0.0
        self._beats_s = [0.4]
        self._pitch_hz = 100 + 13 * (seed % 8)
        self._phrase: list[Floats] = []

    def next_second(self, situation: Situation) -> dict[str, Floats]:
        target = self._resting + _RISES[situation.condition]
        lag_s = 7 if target[0] > self._rates_per_min[0] else 16
        self._rates_per_min += (target - self._rates_per_min) / lag_s
        signals = {"ecg": self._ecg(), "resp": self._breath(), "audio": self._voice(situation)}
        signals |= self._motion(situation)
        self._breath_turns += self._rates_per_min[1] / 60
        self._second += 1
        return signals

    def _times_s(self, rate_hz: int) -> Floats:
        return self._second + np.arange(rate_hz, dtype=np.float64) / rate_hz

    def _breath_wave(self, times_s: Floats) -> Floats:
        turns = self._breath_turns + (times_s - self._second) * self._rates_per_min[1] / 60
        wave: Floats = np.sin(2 * np.pi * turns)
        return wave

    def _breath(self) -> Floats:
        wave = self._breath_wave(self._times_s(MOTION_RATE_HZ))
        return 240 * wave + self._random.normal(0, 3, MOTION_RATE_HZ)

    def _ecg(self) -> Floats:
        while (last_s := self._beats_s[-1]) < self._second + 1.3:
            interval_s = 60 / self._rates_per_min[0]
            sway = 0.05 * interval_s * self._breath_wave(np.array([last_s]))[0]
            interval_s *= 1 - sway + self._random.normal(0, 0.008)
            self._beats_s = [*self._beats_s[-7:], last_s + interval_s]
        times_s = self._times_s(ECG_RATE_HZ)
        since_s = times_s[:, None] - self._beats_s
        wave = sum(h * np.exp(-0.5 * ((since_s - at) / w) ** 2).sum(axis=1) for at, w, h in _WAVES)
        wander = 0.04 * self._breath_wave(times_s)
        # The vest reports its ECG after amplification, hence hundreds of millivolts.
        return 400 * (wave + wander + self._random.normal(0, 0.008, ECG_RATE_HZ))

    def _motion(self, situation: Situation) -> dict[str, Floats]:
        times_s = self._times_s(MOTION_RATE_HZ)
        stride = np.sin(2 * np.pi * 1.9 * times_s) * (situation.condition == "exercise")
        pitch = 0.008 * self._breath_wave(times_s) + 0.06 * stride
        zero = np.zeros_like(pitch)

        def measured(noise: float, *axes: Floats) -> Floats:
            return np.column_stack(axes) + self._random.normal(0, noise, (len(pitch), len(axes)))

        return {
            "acc": measured(0.004, np.sin(pitch), zero, np.cos(pitch) + 0.3 * stride),
            "gyro": measured(0.3, zero, np.degrees(np.gradient(pitch, times_s)), zero),
            "mag": measured(0.4, 22 - 42 * np.sin(pitch), zero, 42 * np.cos(pitch)),
            "quat": measured(0, np.cos(pitch / 2), zero, np.sin(pitch / 2), zero),
        }

    def _voice(self, situation: Situation) -> Floats:
        """Phrases of two or three seconds, higher and louder under stress, over a quiet room."""
        room = self._random.normal(0, 0.001, VOICE_RATE_HZ)
        if not situation.speaking or not self._phrase:
            self._phrase = []
            if situation.speaking:  # after this second's pause for breath
                effort = 1.3 if situation.condition == "stress" else 1.0
                seconds = int(self._random.integers(2, 4))
                self._phrase = np.split(
                    phrase(self._random, seconds, self._pitch_hz, effort), seconds
                )
            return room
        return room + self._phrase.pop(0)
