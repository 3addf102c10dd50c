"""A Polar H10 that streams whatever ECG it is given, in real time."""

import itertools
import struct

import numpy as np

from tests.rigs.bluez import BATTERY, Peripheral, standard

SERVICE, CONTROL, DATA = (f"fb005c8{n}-02e7-f387-1cad-8acd2d8df0c8" for n in range(3))
_CLOCK_AT_POWER_ON_NS = 599_616_000_000_000_000


class PolarH10(Peripheral):
    advertises = (standard("180d"),)
    services = ((SERVICE, {CONTROL: ["read", "write", "indicate"], DATA: ["notify"]}), BATTERY)

    def __init__(self, ecg_uv, serial="0A1B2C3D"):
        self.name = f"Polar H10 {serial}"
        self.commands = []
        self.sent_uv = []
        self._random = np.random.default_rng(0)
        self.play(ecg_uv)

    def play(self, ecg_uv):
        """From now on, this ECG at 130 Hz, over and over."""
        self._ecg = itertools.cycle(np.round(ecg_uv).astype(int).tolist())

    def written(self, uuid, data):
        self.commands.append(data)
        opcode, measurement = data[:2]
        self.stop(measurement)
        if opcode == 2:
            settings = {key: value for key, _, value in struct.iter_unpack("<BBH", data[2:])}
            self._stream(measurement, rate_hz=settings[0])
        self.notify(CONTROL, bytes([0xF0, opcode, measurement, 0, 0]))

    def _stream(self, measurement, rate_hz):
        count, frame_type, make = (
            (36, 1, self._acc_bytes) if measurement else (73, 0, self._ecg_bytes)
        )

        def send(frame):
            stamp_ns = _CLOCK_AT_POWER_ON_NS + round(frame * count / rate_hz * 1e9)
            self.notify(DATA, struct.pack("<BQB", measurement, stamp_ns, frame_type) + make(count))

        self.every(measurement, count / rate_hz, send)

    def _ecg_bytes(self, count):
        samples = list(itertools.islice(self._ecg, count))
        self.sent_uv += samples
        return b"".join(sample.to_bytes(3, "little", signed=True) for sample in samples)

    def _acc_bytes(self, count):
        return self._random.normal((-980, 20, 190), 4, (count, 3)).astype("<i2").tobytes()
