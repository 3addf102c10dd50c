"""Bluetooth Low Energy as a transport: find the device, connect, and reconnect without end."""

import asyncio
from abc import abstractmethod
from contextlib import suppress

from bleak import BleakClient, BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason, BleakError

from acquisition.sensor import LiveSensor, Port
from study.errors import StresslabError

_SCAN_S = 5.0
_COMPARE_S = 1.0
_RETRY_S = 1.0
_SILENT_FOR_S = 6.0
CALL_TIMEOUT_S = 5.0  # every call gets one: even disconnecting has been seen to hang

_NO_BLUETOOTH = "No Bluetooth adapter answers. Plug one in, or start the Bluetooth service."
_FAILURES = (BleakError, StresslabError, OSError, EOFError)  # a timeout is an OSError


class BleSensor(LiveSensor):
    """Subclasses say what to send and how to read it. All of it runs on this sensor's thread."""

    title: str
    advertised_name: str  # how the device's name begins

    def __init__(self, address: str) -> None:
        self._address = address.strip().lower()
        self._heard_at_s = 0.0

    @abstractmethod
    async def start_streams(self, client: BleakClient, port: Port) -> None: ...

    @abstractmethod
    async def stop_streams(self, client: BleakClient) -> None: ...

    def heard(self, port: Port) -> float:
        """Note that a packet has come, and return its arrival time."""
        self._heard_at_s = port.clock.now_s()
        return self._heard_at_s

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
                port.report("lost", f"The {self.title} stopped sending. Reconnecting.")
            except _FAILURES as error:
                port.report("lost", self._explain(error))
                await asyncio.sleep(_RETRY_S)

    async def _find(self) -> BLEDevice:
        found: dict[str, BLEDevice] = {}
        seen = asyncio.Event()

        def consider(device: BLEDevice, advert: AdvertisementData) -> None:
            name = (advert.local_name or device.name or "").lower()
            wanted = self._address == device.address.lower() or name.endswith(self._address)
            if wanted and name.startswith(self.advertised_name.lower()):
                found[device.address] = device
                seen.set()

        try:
            async with asyncio.timeout(_SCAN_S + CALL_TIMEOUT_S), BleakScanner(consider):
                with suppress(TimeoutError):
                    await asyncio.wait_for(seen.wait(), _SCAN_S)
                if found and not self._address:
                    await asyncio.sleep(_COMPARE_S)
        except (FileNotFoundError, ConnectionError) as error:
            raise StresslabError(_NO_BLUETOOTH) from error
        if not found:
            raise StresslabError(
                f"No {self.title} is in reach. Wet the electrodes, put it on, and close any other"
                " app that is using it."
            )
        if len(found) > 1:
            names = ", ".join(sorted(device.name or key for key, device in found.items()))
            raise StresslabError(
                f"Several sensors are in reach ({names}). Enter the ID of the participant’s own."
            )
        return next(iter(found.values()))

    async def _stream_from(self, device: BLEDevice, port: Port) -> None:
        dropped = asyncio.Event()
        client = BleakClient(device, lambda _: dropped.set(), timeout=3 * CALL_TIMEOUT_S)
        try:
            await client.connect()
            # From now on only this device will do: another in reach is on someone else's chest.
            self._address = device.address.lower()
            await asyncio.wait_for(self.start_streams(client, port), 3 * CALL_TIMEOUT_S)
            port.report("connected", device.name or self.title)
            self.heard(port)
            while not dropped.is_set() and port.clock.now_s() - self._heard_at_s < _SILENT_FOR_S:
                await asyncio.sleep(0.1)
        finally:
            with suppress(*_FAILURES):
                if client.is_connected:
                    await asyncio.wait_for(self.stop_streams(client), CALL_TIMEOUT_S / 2)
            with suppress(*_FAILURES):
                await asyncio.wait_for(client.disconnect(), CALL_TIMEOUT_S / 2)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, StresslabError):
            return str(error)
        if isinstance(error, BleakBluetoothNotAvailableError):
            if error.reason == BleakBluetoothNotAvailableReason.POWERED_OFF:
                return "Bluetooth is off. Turn it on in the system’s settings."
            if error.reason.name.startswith("DENIED"):
                return "Stresslab may not use Bluetooth. Allow it in the system’s privacy settings."
            return _NO_BLUETOOTH
        if "ServiceUnknown" in str(error):
            return _NO_BLUETOOTH
        if "authentication" in str(error).lower():
            return f"The {self.title} wants to be paired. Pair it in the system’s settings."
        cause = str(error) or "no answer"
        return f"The {self.title} did not connect ({cause}). Close other apps that use it."
