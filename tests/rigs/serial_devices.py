"""A BioHarness and a BITalino on a pseudo-terminal, which can be unplugged. They send ramps too."""

import os
import random
import select
import struct
import threading
import time
import tty
from contextlib import suppress
from datetime import datetime, timedelta


class SerialDevice:
    """The port is a link to the terminal, so that it keeps its name when it is plugged in again."""

    def __init__(self, folder):
        self.port = folder / type(self).__name__.lower()
        self.heard = b""
        self._random = random.Random(0)
        self.plug_in()

    def plug_in(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.port.symlink_to(os.ttyname(self._slave))
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def unplug(self):
        if not self._unplugged.is_set():
            self._unplugged.set()
            self._thread.join()
            self.port.unlink()
            os.close(self._master)
            os.close(self._slave)

    def _run(self):
        self.reset()
        while not self._unplugged.is_set():
            if select.select([self._master], [], [], 0.01)[0]:
                self.heard += (data := os.read(self._master, 4096))
                self.command(data)
            due = self.due()
            with suppress(BlockingIOError):  # nobody is reading: like a radio, it drops the rest
                while due:
                    due = due[os.write(self._master, due[: self._random.randint(1, 300)]) :]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()


def zephyr_frame(message_id, payload, end=3):
    crc = 0
    for byte in payload:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x8C * (crc & 1))
    return bytes([2, message_id, len(payload), *payload, crc, end])


def zephyr_packet(message_id, number, moment, body):
    ms = (
        (moment.hour * 60 + moment.minute) * 60 + moment.second
    ) * 1000 + moment.microsecond // 1000
    head = struct.pack("<BHBBI", number % 256, moment.year, moment.month, moment.day, ms)
    return zephyr_frame(message_id, head + body)


def ten_bit_ramp(first, count):
    packed = sum((first + i) % 1024 << 10 * i for i in range(count))
    return packed.to_bytes(-(-count * 10 // 8), "little")


class BioHarness(SerialDevice):
    CLOCK = datetime(2026, 12, 31, 23, 59, 59)
    # By the request that turns it on: its id, its period in seconds, and its samples.
    STREAMS = (
        (0x16, 0x22, 0.252, lambda n: ten_bit_ramp(63 * n, 63)),
        (0x15, 0x21, 1.008, lambda n: ten_bit_ramp(18 * n, 18)),
        (0x1E, 0x25, 0.4, lambda n: ten_bit_ramp(500, 60)),
        (0x19, 0x24, 1.008, lambda n: struct.pack("<18h", *[504] * 9, *[-504] * 9)),
        (0xBD, 0x2B, 1.0, lambda n: struct.pack("<BHH10xB46x", 2, 119, 145, 55)),
    )

    def reset(self):
        self._on = {}

    def command(self, data):
        for switch, *_ in self.STREAMS:
            for on in (0, 1):
                if zephyr_frame(switch, bytes([on, 0] if switch == 0xBD else [on])) in data:
                    self._on[switch] = [time.monotonic(), 0] if on else None

    def due(self):
        frames = b""
        for switch, message_id, period_s, body in self.STREAMS:
            while (state := self._on.get(switch)) and time.monotonic() > state[0] + (
                state[1] + 1
            ) * period_s:
                moment = self.CLOCK + timedelta(seconds=state[1] * period_s)
                frames += zephyr_packet(message_id, 254 + state[1], moment, body(state[1]))
                state[1] += 1
        return frames


def bitalino_frame(sequence, analog):
    size = {1: 3, 2: 4, 3: 6, 4: 7, 5: 8, 6: 8}[len(analog)]
    digits = f"{sequence % 16:04b}" + "0" * 8
    digits += "".join(f"{v:0{10 if i < 4 else 6}b}" for i, v in enumerate(analog))
    frame = bytearray(int(digits.ljust(8 * size, "0"), 2).to_bytes(size, "little"))
    remainder = int.from_bytes(frame, "big")
    while remainder > 15:
        remainder ^= 0b10011 << remainder.bit_length() - 5
    frame[-1] |= remainder
    return bytes(frame)


class Bitalino(SerialDevice):
    """Its first two channels hold the low and the high ten bits of a count of its frames."""

    sent = 0

    def reset(self):
        self._started, self._rate_hz, self._channels = None, 1000, 0

    def command(self, data):
        for byte in data:
            if byte == 0xFF or (self._started and byte == 0):
                self._started = None
            elif not self._started and byte & 0x3F == 3:
                self._rate_hz = 10 ** (byte >> 6)
            elif not self._started and byte & 3 == 1:
                self._started, self._first = time.monotonic(), self.sent
                self._channels = (byte >> 2).bit_count()

    def due(self):
        if not self._started:
            return b""
        counts = range(
            self.sent, self._first + int((time.monotonic() - self._started) * self._rate_hz)
        )
        self.sent += len(counts)
        values = ([n % 1024, n // 1024 % 1024, 7, 8, 9, 10][: self._channels] for n in counts)
        return b"".join(
            bitalino_frame(n - self._first, v) for n, v in zip(counts, values, strict=True)
        )
