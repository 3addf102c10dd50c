"""The Polar H10 chest strap: ECG and acceleration over Bluetooth Low Energy."""

import asyncio

from bleak import BleakClient

from acquisition.device_clock import DeviceClock
from acquisition.sensor import Port
from acquisition.sensors import polar_pmd as pmd
from acquisition.sensors.ble import CALL_TIMEOUT_S, BleSensor
from study.errors import StresslabError
from study.signals import Stream

_CONTROL = "fb005c81-02e7-f387-1cad-8acd2d8df0c8"
_DATA = "fb005c82-02e7-f387-1cad-8acd2d8df0c8"


class PolarH10(BleSensor):
    name = "polar-h10"
    title = advertised_name = "Polar H10"
    channels = ("ecg", "acc")

    def __init__(self, address: str, seed: int) -> None:
        super().__init__(address)
        self._clocks = {pmd.ECG: DeviceClock(), pmd.ACC: DeviceClock()}
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()

    async def start_streams(self, client: BleakClient, port: Port) -> None:
        if client.services.get_characteristic(_DATA) is None:
            raise StresslabError(
                "This Polar H10 cannot send its ECG. Update its firmware with Polar’s own app."
            )
        streams = {
            pmd.ECG: Stream("ecg", self.name, "mV", pmd.ECG_RATE_HZ, 1e-3),
            pmd.ACC: Stream("acc", self.name, "g", pmd.ACC_RATE_HZ, 1e-3, ("x", "y", "z")),
        }

        def on_data(_: object, packet: bytearray) -> None:
            arrival_s = self.heard(port)
            if frame := pmd.decode_frame(bytes(packet)):
                clock, stream = self._clocks[frame.measurement], streams[frame.measurement]
                if chunk := clock.place(stream, frame.samples, frame.last_sample_ns, arrival_s):
                    port.deliver(chunk)

        self._replies = asyncio.Queue()
        await client.start_notify(_CONTROL, lambda _, data: self._replies.put_nowait(bytes(data)))
        await client.start_notify(_DATA, on_data)
        for measurement, clock in self._clocks.items():
            clock.restart()
            await self._command(client, pmd.start_command(measurement))

    async def stop_streams(self, client: BleakClient) -> None:
        # An H10 that is left streaming stays on until its battery is flat.
        for measurement in self._clocks:
            await self._command(client, bytes([pmd.STOP, measurement]))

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
