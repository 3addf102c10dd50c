"""Bluetooth Low Energy as a transport: find the device, connect, and reconnect without end."""

import asyncio
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass

from bleak import BleakClient

from acquisition.bluetooth import CALL_TIMEOUT_S, FAILURES, Advert, battery_percent, explain, scan
from acquisition.sensor import Port
from acquisition.sensors.linked import RETRY_S, LinkedSensor
from study.errors import StresslabError

_SCAN_S = 5.0
_COMPARE_S = 1.0


@dataclass(frozen=True)
class Recipe:
    """How a phone's browser starts a sensor, so that it can pass on the packets unread."""

    name_prefix: str  # if empty, the sensor is found by its service
    service: str
    data: str  # the characteristic whose notifications the decoder reads
    control: str = ""  # the one that is written to
    control_answers: bool = False  # and must first be subscribed to
    start: tuple[bytes, ...] = ()
    stop: tuple[bytes, ...] = ()


class BleSensor(LinkedSensor):
    """Subclasses say what to send. All of it runs on this sensor's own thread and event loop."""

    advertised_name: str  # how the device's name begins
    recipe: Recipe | None = None

    @classmethod
    def recognises(cls, advert: Advert) -> bool:
        return advert.name.lower().startswith(cls.advertised_name.lower())

    @abstractmethod
    async def start_streams(self, client: BleakClient, port: Port) -> None: ...

    async def stop_streams(self, client: BleakClient) -> None:
        """For devices that would otherwise stream on until their battery is flat."""

    async def listen(self, client: BleakClient, uuid: str, port: Port) -> None:
        await client.start_notify(uuid, lambda _, data: self.received(port, bytes(data)))

    def run(self, port: Port) -> None:
        asyncio.run(self._until_stopped(port))

    async def _until_stopped(self, port: Port) -> None:
        work = asyncio.create_task(self._keep_connected(port))
        while not port.stopping.is_set() and not work.done():
            await asyncio.sleep(0.05)
        work.cancel()
        with suppress(asyncio.CancelledError):
            await work

    async def _keep_connected(self, port: Port) -> None:
        port.report("searching", f"Looking for the {self.title}.")
        while True:
            try:
                await self._stream_from(await self._find(), port)
            except FAILURES as error:
                port.report("lost", explain(error, self.title))
                await asyncio.sleep(RETRY_S)

    def _is_wanted(self, advert: Advert) -> bool:
        address = self.address.lower()
        named = advert.name.lower().endswith(address) and self.recognises(advert)
        return named or address == advert.device.address.lower()

    async def _find(self) -> Advert:
        found = await scan(
            _SCAN_S, self._is_wanted, after_first_s=0 if self.address else _COMPARE_S
        )
        if not found:
            raise StresslabError(
                f"No {self.title} is in reach. Put it on or switch it on, and close any other app"
                " that is using it."
            )
        if len(found) > 1:
            names = ", ".join(sorted(advert.name for advert in found))
            raise StresslabError(
                f"Several sensors are in reach ({names}). Enter the ID of the participant’s own."
            )
        return found[0]

    async def _stream_from(self, advert: Advert, port: Port) -> None:
        dropped = asyncio.Event()
        client = BleakClient(advert.device, lambda _: dropped.set(), timeout=3 * CALL_TIMEOUT_S)
        try:
            await client.connect()
            # From now on only this device will do: another in reach is on someone else's chest.
            self.address = advert.device.address
            self.begin_decoding(port.clock.now_s())
            await asyncio.wait_for(self.start_streams(client, port), 3 * CALL_TIMEOUT_S)
            self.report_connected(port, advert.name or self.title, await battery_percent(client))
            while not (dropped.is_set() or self.has_gone_quiet(port)):
                await asyncio.sleep(0.1)
            self.report_stopped(port)
        finally:
            with suppress(*FAILURES):
                if client.is_connected:
                    await asyncio.wait_for(self.stop_streams(client), CALL_TIMEOUT_S / 2)
            with suppress(*FAILURES):
                await asyncio.wait_for(client.disconnect(), CALL_TIMEOUT_S / 2)
