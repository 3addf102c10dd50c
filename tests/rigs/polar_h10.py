"""A Polar H10 that streams whatever ECG it is given, in real time."""

import asyncio
import itertools
import struct
import time

import numpy as np

from tests.rigs.bluez import Peripheral

SERVICE, CONTROL, DATA = (f"fb005c8{n}-02e7-f387-1cad-8acd2d8df0c8" for n in range(3))
_CLOCK_AT_POWER_ON_NS = 599_616_000_000_000_000


class PolarH10(Peripheral):
    advertises = ("0000180d-0000-1000-8000-00805f9b34fb",)
    services = ((SERVICE, {CONTROL: ["read", "write", "indicate"], DATA: ["notify"]}),)

    def __init__(self, ecg_uv, serial="0A1B2C3D"):
        self.name = f"Polar H10 {serial}"
        self.commands = []
        self.sent_uv = []
        self.stalled = False
        self._streams = {}
        self._random = np.random.default_rng(0)
        self.play(ecg_uv)

    def play(self, ecg_uv):
        """From now on, this ECG at 130 Hz, over and over."""
        self._ecg = itertools.cycle(np.round(ecg_uv).astype(int).tolist())

    def written(self, uuid, data):
        self.commands.append(data)
        opcode, measurement = data[:2]
        if running := self._streams.pop(measurement, None):
            running.cancel()
        if opcode == 2:
            settings = {
                setting: value for setting, _, value in struct.iter_unpack("<BBH", data[2:])
            }
            self._streams[measurement] = asyncio.create_task(self._stream(measurement, settings[0]))
        self.notify(CONTROL, bytes([0xF0, opcode, measurement, 0, 0]))

    def disconnected(self):
        while self._streams:
            self._streams.popitem()[1].cancel()

    async def _stream(self, measurement, rate_hz):
        count, frame_type, make = ((73, 0, self._ecg_bytes), None, (36, 1, self._acc_bytes))[
            measurement
        ]
        started = time.monotonic()
        for frame in itertools.count(1):
            elapsed_s = frame * count / rate_hz
            await asyncio.sleep(started + elapsed_s - time.monotonic())
            stamp_ns = _CLOCK_AT_POWER_ON_NS + round(elapsed_s * 1e9)
            if not self.stalled:
                self.notify(
                    DATA, struct.pack("<BQB", measurement, stamp_ns, frame_type) + make(count)
                )

    def _ecg_bytes(self, count):
        samples = list(itertools.islice(self._ecg, count))
        self.sent_uv += samples
        return b"".join(sample.to_bytes(3, "little", signed=True) for sample in samples)

    def _acc_bytes(self, count):
        return self._random.normal((-980, 20, 190), 4, (count, 3)).astype("<i2").tobytes()
