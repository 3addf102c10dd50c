"""The Zephyr BioHarness 3's frames, from bytes to samples."""

import struct
from dataclasses import dataclass
from datetime import date
from functools import reduce

import numpy as np

from acquisition.device_clock import Packet
from acquisition.sensors.bits import packed_fields
from study.signals import Stream

_START, _ENDS = 0x02, (0x03, 0x06, 0x15)
ECG, BREATHING, ACC, RR, SUMMARY = 0x22, 0x21, 0x25, 0x24, 0x2B
# Each stream's payload size, and the milliseconds from one of its packets to the next.
_LAYOUTS = {
    ECG: (88, 252),
    BREATHING: (32, 1008),
    ACC: (84, 400),
    RR: (45, 1008),
    SUMMARY: (71, 1000),
}
_SLOT_MS = 56
_INVALID = 0xFFFF


def _crc_of_byte(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (0x8C if value & 1 else 0)
    return value


_CRC_TABLE = [_crc_of_byte(value) for value in range(256)]


def crc8(payload: bytes) -> int:
    return reduce(lambda crc, byte: _CRC_TABLE[crc ^ byte], payload, 0)


def request(message_id: int, payload: bytes = b"") -> bytes:
    return bytes([_START, message_id, len(payload), *payload, crc8(payload), _ENDS[0]])


@dataclass
class _Position:
    sequence: int
    stamp_ms: int
    packets: int = 0


class BioHarnessDecoder:
    def __init__(self, device: str) -> None:
        self._waves = {
            ECG: (Stream("ecg", device, "mV", 250, 0.025), 63),
            BREATHING: (Stream("resp", device, "counts", 1000 / _SLOT_MS), 18),
            ACC: (Stream("acc", device, "g", 50, 1 / 20.75, tuple("xyz")), 60),
        }
        self._rr = Stream("rr", device, "ms", None)
        self._rates = Stream("hr", device, "bpm", 1), Stream("br", device, "breaths/min", 1, 0.1)
        self._buffer = bytearray()
        self._positions: dict[int, _Position] = {}
        self._last_rr: int | None = None
        self.battery_percent: int | None = None

    def feed(self, data: bytes) -> list[Packet]:
        buffer, packets = self._buffer, []
        buffer += data
        while len(buffer) >= 5:
            size = buffer[2]
            if buffer[0] == _START and size <= 128 and len(buffer) < size + 5:
                break
            payload = bytes(buffer[3 : 3 + size])
            framed = buffer[0] == _START and size <= 128 and buffer[size + 4] in _ENDS
            if valid := framed and buffer[size + 3] == crc8(payload):
                packets += self._decode(buffer[1], payload)
            del buffer[: size + 5 if valid else 1]  # nothing is escaped, so slide on by one byte
        return packets

    def _decode(self, message_id: int, payload: bytes) -> list[Packet]:
        size, period_ms = _LAYOUTS.get(message_id, (None, 0))
        if len(payload) != size:
            return []
        sequence, year, month, day, ms_of_day = struct.unpack_from("<BHBBI", payload)
        try:
            stamp_ms = date(year, month, day).toordinal() * 86_400_000 + ms_of_day
        except ValueError:
            return []
        steps = self._advance(message_id, sequence, stamp_ms, period_ms)
        if steps == 0:
            return []
        first_ns = self._positions[message_id].packets * period_ms * 10**6

        def packet(stream: Stream, samples: np.ndarray, slot: int = 0) -> Packet:
            later_ns = round((len(samples) - 1) * stream.period_s * 1e9) + slot * _SLOT_MS * 10**6
            return Packet(
                stream, samples, first_ns + later_ns, ms_of_day, after_break=steps is None
            )

        if message_id == SUMMARY:
            return [packet(s, np.array([v], np.uint16)) for s, v in self._summary(payload)]
        if message_id == RR:
            beats = self._beats(payload, follows=steps == 1)
            return [packet(self._rr, np.array([ms], np.int16), slot) for slot, ms in beats]
        stream, count = self._waves[message_id]
        values = (packed_fields(payload[9:], 10, count, signed=False) - 512).astype(np.int16)
        return [packet(stream, values.reshape(-1, 3) if stream.axes else values)]

    def _advance(self, message_id: int, sequence: int, stamp_ms: int, period_ms: int) -> int | None:
        """How many packets on from the last this one is: 0 for a repeat, None for a fresh start.

        The stamps wobble by some milliseconds, so they only say how often the sequence has wrapped.
        """
        if before := self._positions.get(message_id):
            by_stamp = (stamp_ms - before.stamp_ms) / period_ms
            steps = round(by_stamp + (sequence - before.sequence - by_stamp + 128) % 256 - 128)
            if abs(steps - by_stamp) < 0.5 + 0.005 * abs(by_stamp) and steps > -128:
                if steps > 0:
                    self._positions[message_id] = _Position(
                        sequence, stamp_ms, before.packets + steps
                    )
                return max(0, steps)
        self._positions[message_id] = _Position(sequence, stamp_ms)
        return None

    def _beats(self, payload: bytes, *, follows: bool) -> list[tuple[int, int]]:
        """The latest interval is repeated in every slot, and its sign flips with each new beat."""
        values = struct.unpack_from("<18h", payload, 9)
        befores = [self._last_rr if follows else None, *values]
        self._last_rr = values[-1]
        return [
            (slot, min(abs(value), 32_767))
            for slot, (before, value) in enumerate(zip(befores, values, strict=False))
            if before is not None and before * value < 0
        ]

    def _summary(self, payload: bytes) -> list[tuple[Stream, int]]:
        if (offsets := {2: (24, 56), 3: (20, 32)}.get(payload[9])) is None:
            return []
        self.battery_percent, status = (payload[offset] for offset in offsets)
        rates = zip(self._rates, struct.unpack_from("<HH", payload, 10), (0x10, 0x20), strict=True)
        return [(s, v) for s, v, unreliable in rates if v != _INVALID and not status & unreliable]
