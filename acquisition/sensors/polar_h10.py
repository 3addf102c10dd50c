"""The Polar H10 chest strap: ECG and acceleration over Bluetooth Low Energy."""

import asyncio

from bleak import BleakClient

from acquisition.bluetooth import CALL_TIMEOUT_S
from acquisition.device_clock import BEATS, Packet
from acquisition.sensor import Port
from acquisition.sensors import polar_pmd as pmd
from acquisition.sensors.ble import BleSensor, Recipe
from acquisition.sensors.heart_rate import MEASUREMENT, HeartRateDecoder
from study.errors import StresslabError
from study.signals import Stream

_SERVICE = "fb005c80-02e7-f387-1cad-8acd2d8df0c8"
_CONTROL = "fb005c81-02e7-f387-1cad-8acd2d8df0c8"
_DATA = "fb005c82-02e7-f387-1cad-8acd2d8df0c8"
_START = tuple(map(pmd.start_command, (pmd.ECG, pmd.ACC)))
_STOP = tuple(bytes([pmd.STOP, measurement]) for measurement in (pmd.ECG, pmd.ACC))


class PolarDecoder:
    def __init__(self, device: str) -> None:
        self._streams = {
            pmd.ECG: Stream("ecg", device, "mV", pmd.ECG_RATE_HZ, 1e-3),
            pmd.ACC: Stream("acc", device, "g", pmd.ACC_RATE_HZ, 1e-3, ("x", "y", "z")),
        }

    def feed(self, data: bytes) -> list[Packet]:
        if (frame := pmd.decode_frame(data)) is None:
            return []
        stamp = frame.last_sample_ns
        return [Packet(self._streams[frame.measurement], frame.samples, stamp, stamp)]


class PolarH10(BleSensor):
    name = "polar-h10"
    title = advertised_name = "Polar H10"
    channels: tuple[str, ...] = ("ecg", "acc")
    recipe = Recipe(title, _SERVICE, _DATA, _CONTROL, True, _START, _STOP)

    def new_decoder(self) -> PolarDecoder:
        return PolarDecoder(self.name)

    async def start_streams(self, client: BleakClient, port: Port) -> None:
        if client.services.get_characteristic(_DATA) is None:
            self.channels = ("rr", "hr")
            self.steadiness = BEATS
            self.decoder = HeartRateDecoder(self.name)
            self.remark = "beat intervals only: its firmware is too old for the ECG"
            await self.listen(client, MEASUREMENT, port)
            return
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()
        await client.start_notify(_CONTROL, lambda _, data: self._replies.put_nowait(bytes(data)))
        await self.listen(client, _DATA, port)
        for command in _START:
            await self._command(client, command)

    async def stop_streams(self, client: BleakClient) -> None:
        for command in _STOP:
            await self._command(client, command)

    async def _command(self, client: BleakClient, command: bytes) -> None:
        status = None
        async with asyncio.timeout(CALL_TIMEOUT_S):
            await client.write_gatt_char(_CONTROL, command, response=True)
            while status is None:
                status = pmd.reply_status(await self._replies.get(), command)
        if status not in (0, pmd.ALREADY_IN_THAT_STATE):
            cause = pmd.STATUSES[status] if status < len(pmd.STATUSES) else f"status {status}"
            raise StresslabError(
                f"The Polar H10 refused to start ({cause}). Unclip it for half a minute."
            )
