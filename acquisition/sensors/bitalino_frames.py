"""BITalino (r)evolution's frames, from bytes to samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from acquisition.device_clock import Packet
from study.signals import Stream

RATE_HZ = 1000  # the next lower rate, 100 Hz, is too coarse for beats
# Each sensor's unit, the value of one count, and the count that means zero.
SENSORS = {
    "ecg": ("mV", 3 / 1024, 512),
    "resp": ("%", 100 / 1024, 512),
    "eda": ("uS", 25 / 1024, 0),
    "bvp": ("%", 100 / 1024, 512),
    "acc": ("g", 2 / 208, 504),
}

_FRAME_BYTES = {1: 3, 2: 4, 3: 6, 4: 7, 5: 8, 6: 8}
_WIDTHS = (10, 10, 10, 10, 6, 6)
_FRAMES_A_PACKET = 40
# There is no sync byte, and one stray window in 16 passes the CRC. So a frame counts only in a run.
_RUN = 4


def _remainder(value: int) -> int:
    for shift in range(7, -1, -1):
        if value >> (shift + 4) & 1:
            value ^= 0b10011 << shift
    return value


_REMAINDERS = [_remainder(value) for value in range(1 << 12)]


@dataclass(frozen=True)
class Frame:
    sequence: int
    analog: list[int]


def parse_frame(data: bytes, channels: int) -> Frame | None:
    crc = 0
    for byte in (*data[:-1], data[-1] & 0xF0):
        crc = _REMAINDERS[crc << 8 | byte]
    if crc != data[-1] & 0x0F:
        return None
    bits, position, analog = int.from_bytes(data, "little"), 8 * len(data) - 12, []
    for width in _WIDTHS[:channels]:
        position -= width
        analog.append(bits >> position & (1 << width) - 1)
    return Frame(data[-1] >> 4, analog)


class BitalinoDecoder:
    def __init__(self, device: str, channels: Sequence[str]) -> None:
        """`channels` are the sensors on the enabled ports, in the ports' order."""
        self._streams = [Stream(c, device, SENSORS[c][0], RATE_HZ, SENSORS[c][1]) for c in channels]
        self._size = _FRAME_BYTES[len(channels)]
        self._buffer = bytearray()
        self._run: list[Frame] = []  # in sequence, and not yet given out
        self._in_step = False  # the run goes on from frames that were
        self._position = -1  # of the last frame given out, counted from the start
        self._bytes_since = 0

    def feed(self, data: bytes) -> list[Packet]:
        buffer, size, packets, start = self._buffer, self._size, [], 0
        buffer += data
        while len(buffer) - start >= size:
            frame = parse_frame(bytes(buffer[start : start + size]), len(self._streams))
            if frame and self._goes_on(frame):
                self._run.append(frame)
                start += size
                if len(self._run) >= _FRAMES_A_PACKET + _RUN:
                    packets += self._give(_FRAMES_A_PACKET)
                continue
            # The last few frames may already be made of the damaged bytes.
            if self._in_step or len(self._run) > 3 * _RUN:
                packets += self._give(len(self._run) - _RUN)
            self._bytes_since += size * len(self._run) + 1
            self._run, self._in_step = [], False
            start += 1
        del buffer[:start]
        return packets

    def _goes_on(self, frame: Frame) -> bool:
        """The device skips frames when its buffer is full, but two skips in a row are noise."""
        sequences = [earlier.sequence for earlier in (*self._run[-2:], frame)]
        steps = [(after - before) % 16 for before, after in pairwise(sequences)]
        return 0 not in steps and (len(steps) < 2 or 1 in steps)

    def _give(self, count: int) -> list[Packet]:
        frames, self._run = self._run[:count], self._run[count:]
        doubtful = 0 if self._in_step else _RUN  # so may the first few
        self._bytes_since += doubtful * self._size
        self._in_step = True
        stretches: list[list[Frame]] = [[]]
        ends = [self._position]
        for frame in frames[doubtful:]:
            # The sequence gives the loss less any sixteens; the bytes passed over give those.
            lost = (frame.sequence - self._position - 1) % 16
            lost += 16 * max(0, round((self._bytes_since / self._size - lost) / 16))
            self._position, self._bytes_since = self._position + lost + 1, 0
            if lost:  # this frame may be the halves of two
                stretches.append([])
                ends.append(self._position)
            else:
                stretches[-1].append(frame)
                ends[-1] = self._position
        return [
            Packet(stream, (column << 10 - width) - SENSORS[stream.channel][2], end * 10**6)
            for stretch, end in zip(stretches, ends, strict=True)
            for stream, column, width in zip(
                self._streams,
                np.array([f.analog for f in stretch], np.int16).T,
                _WIDTHS,
                strict=False,
            )
        ]
