"""The Vernier Go Direct respiration belt."""

import asyncio
import struct

import numpy as np
from bleak import BleakClient

from acquisition.bluetooth import CALL_TIMEOUT_S
from acquisition.device_clock import COUNTED, Packet
from acquisition.sensor import Port
from acquisition.sensors.ble import BleSensor
from study.signals import Stream

_COMMANDS = "f4bf14a6-c7d5-4b6d-8aa8-df1a7c83adcb"
_NOTIFICATIONS = "b41e6675-a329-40e0-aa01-44d2f444babe"

RATE_HZ = 10
_FORCE = 1  # the belt's sensor number
_MEASUREMENT, _COMMAND = 0x20, 0x58
_STATUS = 0x10
_INITIALISE = bytes.fromhex("1a a54a0649074808470946 0a450b440c430d420e41")
_SET_PERIOD = struct.pack("<BBBI4x", 0x1B, 0xFF, 0, 10**6 // RATE_HZ)
_START = struct.pack("<BBBI8x", 0x18, 0xFF, 1, 1 << _FORCE)
_STOP = bytes.fromhex("19 ff00ffffffff")
_LONGEST_WRITE = 20


def framed(body: bytes, counter: int) -> bytes:
    head = bytes([_COMMAND, 4 + len(body), counter])
    return head + bytes([sum(head + body) % 256]) + body


class VernierDecoder:
    """Messages span notifications, so these are read as one stream of bytes."""

    def __init__(self, device: str) -> None:
        self._stream = Stream("resp", device, "N", RATE_HZ)
        self._buffer = bytearray()
        self._last_message = b""
        self._count = 0
        self._skipped = False
        self.replies: dict[tuple[int, int], bytes] = {}  # by the command's id and counter

    def feed(self, data: bytes) -> list[Packet]:
        self._buffer += data
        packets = []
        while message := self._next_message():
            if message[0] != _MEASUREMENT:
                self.replies[message[4], message[5]] = message[6:]
            elif message != self._last_message and len(forces := _forces(message)):
                self._count += len(forces)
                device_ns = self._count * 10**9 // RATE_HZ
                packets.append(Packet(self._stream, forces, device_ns, after_break=self._skipped))
                self._skipped = False
            self._last_message = message
        return packets

    def _next_message(self) -> bytes | None:
        """A damaged length could hold everything up, so any whole measurement further on wins."""
        buffer = self._buffer
        for start in range(len(buffer) - 5):
            message = bytes(buffer[start : start + buffer[start + 1]])
            whole = len(message) == buffer[start + 1] >= 6
            if whole and (sum(message) - message[3]) % 256 == message[3]:
                is_measurement = message[0] == _MEASUREMENT
                if len(_forces(message)) if start else (is_measurement or message[0] & 0x80):
                    self._skipped |= start > 0
                    del buffer[: start + len(message)]
                    return message
        del buffer[:-255]
        return None


def _forces(message: bytes) -> np.ndarray:
    """Empty unless the message holds exactly the finite forces that it says it does."""
    nothing = np.empty(0, np.float32)
    if len(message) < 12 or message[0] != _MEASUREMENT:
        return nothing
    match message[4]:
        case 6:
            mask, count, start = int.from_bytes(message[5:7], "little"), message[7], 9
        case 7:
            mask, count, start = int.from_bytes(message[5:9], "little"), message[9], 11
        case 8 | 10:
            mask, count, start = 1 << message[6], message[7], 8
        case _:
            return nothing
    if not mask >> _FORCE & 1 or len(message) != start + 4 * count * mask.bit_count():
        return nothing
    forces = np.frombuffer(message, "<f4", offset=start).reshape(count, -1)[:, mask & 1]
    return forces if np.isfinite(forces).all() else nothing


class VernierBelt(BleSensor):
    name = "vernier"
    title = "Vernier belt"
    advertised_name = "GDX-RB"
    channels = ("resp",)
    steadiness = COUNTED
    decoder: VernierDecoder

    def new_decoder(self) -> VernierDecoder:
        return VernierDecoder(self.name)

    async def start_streams(self, client: BleakClient, port: Port) -> None:
        self._counter = 0xFF
        await self.listen(client, _NOTIFICATIONS, port)
        await self._command(client, _INITIALISE)
        if len(status := await self._command(client, bytes([_STATUS]))) == 12:
            self.remark = f"battery {status[10]}%"
        await self._command(client, _SET_PERIOD)
        await self._command(client, _START)

    async def stop_streams(self, client: BleakClient) -> None:
        await self._command(client, _STOP)

    async def _command(self, client: BleakClient, body: bytes) -> bytes:
        self._counter = (self._counter - 1) % 256
        command = framed(body, self._counter)
        async with asyncio.timeout(CALL_TIMEOUT_S):
            for start in range(0, len(command), _LONGEST_WRITE):
                piece = command[start : start + _LONGEST_WRITE]
                await client.write_gatt_char(_COMMANDS, piece, response=False)
            while (reply := self.decoder.replies.pop((body[0], self._counter), None)) is None:
                await asyncio.sleep(0.01)
        return reply
