"""A heart-rate strap, a Movesense and a Vernier belt. Each sends a ramp, so that a loss shows."""

import struct

import numpy as np

from tests.rigs.bluez import BATTERY, Peripheral, standard


class Strap(Peripheral):
    name = "Chest strap 4711"
    advertises = (standard("180d"),)
    services = ((standard("180d"), {standard("2a37"): ["notify"]}), BATTERY)

    def subscribed(self, uuid):
        def send(count):
            for _ in range(2):  # a radio may deliver a notification twice
                self.notify(uuid, struct.pack("<BBHH", 0x16, 120, 500 + count, 524 - count))

        self.every(uuid, 1, send)


def movesense_ecg(reference, stamp_ms, first):
    return struct.pack("<BBI16i", 2, reference, stamp_ms % 2**32, *range(first, first + 16))


def movesense_motion(reference, stamp_ms, count=2, turning_deg_s=0):
    """Lying flat, with north along y. Over 150 bytes, it comes in two notifications."""
    triples = [(0, 0, 9.81)] * count + [(0, 0, turning_deg_s)] * count + [(0, 20, -40)] * count
    payload = struct.pack("<I", stamp_ms % 2**32) + np.array(triples, "<f4").tobytes()
    return [
        bytes([kind, reference]) + part
        for kind, part in ((2, payload[:150]), (3, payload[150:]))
        if part
    ]


class Movesense(Peripheral):
    name = "Movesense 220330000123"
    _COMMANDS, _DATA = (f"3480000{n}-7185-4d5d-b431-630e7050e8f0" for n in (1, 2))
    services = (
        ("34802252-7185-4d5d-b431-630e7050e8f0", {_COMMANDS: ["write"], _DATA: ["notify"]}),
    )
    _CLOCK_MS = 2**32 - 400  # about to wrap

    def __init__(self, ecg_rate_hz=250, replies=True):
        self._ecg_rate_hz, self._replies = ecg_rate_hz, replies

    def written(self, uuid, data):
        opcode, reference, path = data[0], data[1], data[2:].rstrip(b"\0").decode()
        self.stop(reference)
        if opcode != 1:
            return
        status, period_s = 200, 16 / self._ecg_rate_hz

        def send_ecg(n):
            self.notify(
                self._DATA,
                movesense_ecg(reference, self._CLOCK_MS + round(1000 * n * period_s), 16 * n),
            )

        def send_motion(n):
            for part in movesense_motion(reference, self._CLOCK_MS + round(2000 * n / 26)):
                self.notify(self._DATA, part)

        if path == f"/Meas/ECG/{self._ecg_rate_hz}":
            self.every(reference, period_s, send_ecg)
        elif path == "/Meas/IMU9/26":
            self.every(reference, 2 / 26, send_motion)
        else:
            status = 400
        if self._replies:
            self.notify(self._DATA, struct.pack("<BBH", 1, reference, status))


def vernier_message(first_byte, counter, body):
    head = bytes([first_byte, 4 + len(body), counter % 256])
    return head + bytes([sum(head + body) % 256]) + body


def vernier_forces(counter, forces):
    return vernier_message(
        0x20, counter, struct.pack(f"<BHBB{len(forces)}f", 6, 2, len(forces), 0, *forces)
    )


class VernierBelt(Peripheral):
    name = "GDX-RB 0K1000A1"
    _COMMANDS, _DATA = (
        "f4bf14a6-c7d5-4b6d-8aa8-df1a7c83adcb",
        "b41e6675-a329-40e0-aa01-44d2f444babe",
    )
    services = (
        (
            "d91714ef-28b9-4f91-ba16-f0d9a604f112",
            {_COMMANDS: ["write-without-response"], _DATA: ["notify"]},
        ),
    )

    def __init__(self):
        self._command, self._period_s = b"", None

    def written(self, uuid, data):
        assert len(data) <= 20
        self._command += data
        if len(self._command) < self._command[1]:
            return
        command, self._command = self._command, b""
        if command != vernier_message(0x58, command[2], command[4:]):
            return
        kind, answer = command[4], b""
        if kind == 0x10:
            answer = bytes(10) + bytes([64, 0])
        elif kind == 0x1B:
            self._period_s = struct.unpack_from("<I", command, 7)[0] / 1e6
        elif kind == 0x18:
            self.every(
                "force",
                3 * self._period_s,
                lambda n: self._send(vernier_forces(n, range(3 * n, 3 * n + 3))),
            )
        elif kind == 0x19:
            self.stop("force")
        self._send(vernier_message(0x98, 0, bytes([kind, command[2]]) + answer))

    def _send(self, message):
        for start in range(0, len(message), 20):
            self.notify(self._DATA, message[start : start + 20])
