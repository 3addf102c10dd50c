"""Any strap with Bluetooth's standard heart-rate service: beat intervals, and its own rate."""

import struct
from dataclasses import dataclass

import numpy as np
from bleak import BleakClient

from acquisition.bluetooth import Advert, standard_uuid
from acquisition.device_clock import BEATS, Packet
from acquisition.sensor import Port
from acquisition.sensors.ble import BleSensor, Recipe
from study.signals import Stream

SERVICE, MEASUREMENT = standard_uuid(0x180D), standard_uuid(0x2A37)
_WIDE_RATE, _CONTACT, _KNOWS_CONTACT, _HAS_ENERGY, _HAS_INTERVALS = (1 << bit for bit in range(5))


@dataclass(frozen=True)
class Measurement:
    bpm: int
    contact: bool | None
    intervals: tuple[int, ...]  # in 1024ths of a second, oldest first


def parse_measurement(data: bytes) -> Measurement | None:
    flags = data[0] if data else 0
    rate_end = 3 if flags & _WIDE_RATE else 2
    start = rate_end + 2 * bool(flags & _HAS_ENERGY)
    rest = data[start:] if flags & _HAS_INTERVALS else b""
    if len(data) < start or len(rest) % 2:
        return None
    contact = bool(flags & _CONTACT) if flags & _KNOWS_CONTACT else None
    intervals = struct.unpack(f"<{len(rest) // 2}H", rest)
    return Measurement(int.from_bytes(data[1:rate_end], "little"), contact, intervals)


class HeartRateDecoder:
    """The strap has no clock, so its beats' own sum serves as one."""

    def __init__(self, device: str) -> None:
        self._rr = Stream("rr", device, "ms", None, 1000 / 1024)
        self._hr = Stream("hr", device, "bpm", None)
        self._elapsed = 0

    def feed(self, data: bytes) -> list[Packet]:
        measurement = parse_measurement(data)
        if measurement is None or measurement.contact is False:
            return []
        packets = []
        for interval in filter(None, measurement.intervals):
            self._elapsed += interval
            packets.append(
                Packet(self._rr, np.array([interval], np.uint16), self._elapsed * 10**9 // 1024)
            )
        if packets and measurement.bpm:
            rate = np.array([measurement.bpm], np.uint16)
            packets.append(Packet(self._hr, rate, packets[-1].device_ns))
        return packets


class HeartRateStrap(BleSensor):
    name = "heart-rate"
    title = "heart-rate strap with beat intervals"
    channels = ("rr", "hr")
    steadiness = BEATS
    recipe = Recipe("", SERVICE, MEASUREMENT)

    @classmethod
    def recognises(cls, advert: Advert) -> bool:
        return SERVICE in advert.services

    def new_decoder(self) -> HeartRateDecoder:
        return HeartRateDecoder(self.name)

    async def start_streams(self, client: BleakClient, port: Port) -> None:
        await self.listen(client, MEASUREMENT, port)
