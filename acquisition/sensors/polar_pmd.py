"""Polar's measurement data (PMD) protocol, from bytes to samples. Nothing here touches a radio."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from acquisition.sensors.bits import packed_fields

ECG, ACC = 0, 2
START, STOP = 2, 3
_RATE, _RESOLUTION, _RANGE = 0, 1, 2

ECG_RATE_HZ = 130
# The slower 25 Hz would hold each packet back for 1.4 s.
ACC_RATE_HZ = 50

STATUSES = (
    *("success", "unknown command", "unknown measurement", "not supported", "bad length"),
    *("bad parameter", "already in that state", "bad resolution", "bad rate", "bad range"),
    *("Bluetooth packets too small", "bad channel count", "wrong state", "on its charger"),
    "its memory is full",
)
ALREADY_IN_THAT_STATE = 6

# Columns and bytes per value, by measurement and frame type. Bit 7 of the type means delta coding.
_LAYOUTS = {(ECG, 0): (1, 3), (ACC, 0): (3, 1), (ACC, 1): (3, 2), (ACC, 2): (3, 3)}
_LAYOUTS |= {(ACC, 0x80): (3, 2), (ACC, 0x81): (3, 2)}


@dataclass(frozen=True)
class Frame:
    measurement: int
    last_sample_ns: int
    samples: NDArray[np.int32]  # ECG: (n,) in microvolts. Acceleration: (n, 3) in milli-g.


def start_command(measurement: int) -> bytes:
    settings = {
        ECG: {_RATE: ECG_RATE_HZ, _RESOLUTION: 14},
        ACC: {_RANGE: 8, _RATE: ACC_RATE_HZ, _RESOLUTION: 16},
    }[measurement]
    packed = (struct.pack("<BBH", setting, 1, value) for setting, value in settings.items())
    return bytes([START, measurement]) + b"".join(packed)


def reply_status(packet: bytes, command: bytes) -> int | None:
    """The status, if this control-point packet answers that command."""
    answers = len(packet) >= 4 and packet[0] == 0xF0 and packet[1] == command[0]
    return packet[3] if answers else None


def decode_frame(packet: bytes) -> Frame | None:
    """None for anything that is not a whole frame of a known kind."""
    if len(packet) <= 10:
        return None
    measurement, stamp_ns, frame_type = struct.unpack_from("<BQB", packet)
    measurement &= 0x3F
    if (measurement, frame_type) not in _LAYOUTS or stamp_ns >= 2**63:
        return None
    columns, width = _LAYOUTS[measurement, frame_type]
    decode = _delta_coded if frame_type & 0x80 else _plain
    if (samples := decode(packet[10:], columns, width)) is None:
        return None
    return Frame(measurement, stamp_ns, samples[:, 0] if columns == 1 else samples)


def _plain(payload: bytes, columns: int, width: int) -> NDArray[np.int32] | None:
    if not payload or len(payload) % (columns * width):
        return None
    return packed_fields(payload, 8 * width, len(payload) // width, signed=True).reshape(
        -1, columns
    )


def _delta_coded(payload: bytes, columns: int, width: int) -> NDArray[np.int32] | None:
    position = columns * width
    if len(payload) < position:
        return None
    blocks = [packed_fields(payload[:position], 8 * width, columns, signed=True)]
    while position < len(payload):
        if position + 2 > len(payload):
            return None
        bits, count = payload[position], payload[position + 1] * columns
        start, position = position + 2, position + 2 + -(-count * bits // 8)
        if position > len(payload) or not 0 < bits <= 8 * width + 1:
            return None
        blocks.append(packed_fields(payload[start:position], bits, count, signed=True))
    return np.concatenate(blocks).reshape(-1, columns).cumsum(axis=0, dtype=np.int32)
