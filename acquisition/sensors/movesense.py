"""Movesense: ECG and nine motion axes over its GATT SensorData Protocol."""

import asyncio

import numpy as np
from bleak import BleakClient
from numpy.typing import NDArray
from vqf import VQF

from acquisition.bluetooth import CALL_TIMEOUT_S
from acquisition.device_clock import Packet
from acquisition.sensor import Port
from acquisition.sensors.ble import BleSensor, Recipe
from study.errors import StresslabError
from study.signals import Stream

_SERVICE = "34802252-7185-4d5d-b431-630e7050e8f0"
_COMMANDS = "34800001-7185-4d5d-b431-630e7050e8f0"
_NOTIFICATIONS = "34800002-7185-4d5d-b431-630e7050e8f0"

_SUBSCRIBE, _UNSUBSCRIBE = 1, 2
_REPLY, _DATA, _DATA_CONTINUED = 1, 2, 3
_FIRST_PART_BYTES = 150
_OK = 200

# A subscription's reference is ours to choose, so each path always has the same one.
ECG_RATES_HZ = {1: 250, 2: 256}  # the medical model has only the second
MOTION, MOTION_RATE_HZ = 3, 26
PATHS = {ref: f"/Meas/ECG/{rate}" for ref, rate in ECG_RATES_HZ.items()}
PATHS[MOTION] = f"/Meas/IMU9/{MOTION_RATE_HZ}"
_ON_EVERY_MODEL = 2, MOTION
_MV_PER_COUNT = 1000 / 20 / 2**17
_MOTION_UNITS = {"acc": "m/s^2", "gyro": "deg/s", "mag": "uT"}


class MovesenseDecoder:
    def __init__(self, device: str) -> None:
        self._device = device
        self._first_parts: dict[int, bytes] = {}
        self._clocks_ms: dict[int, int] = {}
        self._orientation = VQF(1 / MOTION_RATE_HZ)
        self.statuses: dict[int, int] = {}  # by reference; data counts as a yes

    def feed(self, data: bytes) -> list[Packet]:
        if len(data) < 4 or data[1] not in PATHS:
            return []
        kind, reference, body = data[0], data[1], data[2:]
        first_part = self._first_parts.pop(reference, None)
        if kind == _REPLY:
            self.statuses[reference] = int.from_bytes(body[:2], "little")
        elif kind == _DATA and len(body) == _FIRST_PART_BYTES:
            self._first_parts[reference] = body
        elif kind == _DATA:
            return self._decode(reference, body)
        elif kind == _DATA_CONTINUED and first_part:
            return self._decode(reference, first_part + body)
        return []

    def _decode(self, reference: int, payload: bytes) -> list[Packet]:
        stamp_ms, body = int.from_bytes(payload[:4], "little"), payload[4:]
        if not body or len(body) % (36 if reference == MOTION else 64):
            return []
        self.statuses[reference] = _OK
        # The stamp wraps after 49 days, so follow it by its signed steps.
        before_ms = self._clocks_ms.get(reference, stamp_ms)
        now_ms = self._clocks_ms[reference] = (
            before_ms + (stamp_ms - before_ms + 2**31) % 2**32 - 2**31
        )
        if reference == MOTION:
            found = self._motion(np.frombuffer(body, "<f4").reshape(3, -1, 3))
        else:
            ecg = Stream("ecg", self._device, "mV", ECG_RATES_HZ[reference], _MV_PER_COUNT)
            found = {ecg: np.frombuffer(body, "<i4")}
        # The stamp is the first sample's.
        return [
            Packet(
                stream,
                samples,
                now_ms * 10**6 + round((len(samples) - 1) * stream.period_s * 1e9),
                stamp_ms,
            )
            for stream, samples in found.items()
        ]

    def _motion(self, triples: NDArray[np.float32]) -> dict[Stream, NDArray[np.generic]]:
        if not (np.abs(triples) < 1e5).all():
            return {}
        found: dict[Stream, NDArray[np.generic]] = {
            Stream(channel, self._device, unit, MOTION_RATE_HZ, axes=tuple("xyz")): values
            for (channel, unit), values in zip(_MOTION_UNITS.items(), triples, strict=True)
        }
        acc, gyro, mag = triples.astype(np.float64)
        quaternions = self._orientation.updateBatch(np.radians(gyro), acc, mag)["quat9D"]
        if np.isfinite(quaternions).all():
            quat = Stream("quat", self._device, "quaternion", MOTION_RATE_HZ, axes=tuple("wxyz"))
            found[quat] = quaternions.astype(np.float32)
        return found


def _subscription(reference: int) -> bytes:
    return bytes([_SUBSCRIBE, reference]) + PATHS[reference].encode() + b"\0"


class Movesense(BleSensor):
    name = "movesense"
    title = advertised_name = "Movesense"
    channels = ("ecg", "acc", "gyro", "mag", "quat")
    decoder: MovesenseDecoder
    recipe = Recipe(
        title,
        _SERVICE,
        _NOTIFICATIONS,
        _COMMANDS,
        start=tuple(map(_subscription, _ON_EVERY_MODEL)),
        stop=tuple(bytes([_UNSUBSCRIBE, reference]) for reference in _ON_EVERY_MODEL),
    )

    def new_decoder(self) -> MovesenseDecoder:
        return MovesenseDecoder(self.name)

    async def start_streams(self, client: BleakClient, port: Port) -> None:
        await self.listen(client, _NOTIFICATIONS, port)
        for choices in (ECG_RATES_HZ, [MOTION]):
            for reference in choices:
                if await self._subscribe(client, reference):
                    break
            else:
                raise StresslabError(
                    f"The Movesense does not give {PATHS[reference]}. Take its battery out for a"
                    " moment, and check that its firmware has the GATT SensorData Protocol."
                )

    async def stop_streams(self, client: BleakClient) -> None:
        for reference, status in list(self.decoder.statuses.items()):
            if status == _OK:
                await client.write_gatt_char(_COMMANDS, bytes([_UNSUBSCRIBE, reference]), True)

    async def _subscribe(self, client: BleakClient, reference: int) -> bool:
        """Older firmware answers neither yes nor no, so the data itself must do."""
        await client.write_gatt_char(_COMMANDS, _subscription(reference), response=True)
        for _ in range(round(CALL_TIMEOUT_S / 2 / 0.02)):
            if reference in self.decoder.statuses:
                return self.decoder.statuses[reference] == _OK
            await asyncio.sleep(0.02)
        await client.write_gatt_char(_COMMANDS, bytes([_UNSUBSCRIBE, reference]), response=True)
        return False
