"""Looking for Bluetooth Low Energy devices, and saying plainly why that did not work."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bleak import BleakClient, BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData
from bleak.exc import BleakBluetoothNotAvailableError, BleakBluetoothNotAvailableReason, BleakError

from study.errors import StresslabError

CALL_TIMEOUT_S = 5.0  # every call gets one: even disconnecting has been seen to hang
FAILURES = (BleakError, StresslabError, OSError, EOFError)  # a timeout is an OSError

_NO_ADAPTER = "No Bluetooth adapter answers. Plug one in, or start the Bluetooth service."
_OFF = "Bluetooth is off. Turn it on in the system’s settings."
_DENIED = (
    "Stresslab is not allowed to use Bluetooth. Allow it in the system’s privacy settings or, on"
    " Linux, join the bluetooth group."
)


def standard_uuid(number: int) -> str:
    return f"{number:08x}-0000-1000-8000-00805f9b34fb"


@dataclass(frozen=True)
class Advert:
    device: BLEDevice
    name: str
    services: list[str]
    rssi_dbm: int


def on_a_new_thread[Result](work: Coroutine[Any, Any, Result]) -> Result:
    """Windows gives no Bluetooth events to a thread that PortAudio or Qt has started on."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


async def scan(
    seconds: float, wanted: Callable[[Advert], bool], *, after_first_s: float | None = None
) -> list[Advert]:
    """With `after_first_s`, it ends that long after the first find. Strongest first."""
    found: dict[str, Advert] = {}
    seen = asyncio.Event()

    def consider(device: BLEDevice, data: AdvertisementData) -> None:
        advert = Advert(device, data.local_name or device.name or "", data.service_uuids, data.rssi)
        if wanted(advert):
            found[device.address] = advert
            if after_first_s is not None:
                seen.set()

    try:
        async with asyncio.timeout(seconds + CALL_TIMEOUT_S), BleakScanner(consider):
            with suppress(TimeoutError):
                await asyncio.wait_for(seen.wait(), seconds)
                await asyncio.sleep(after_first_s or 0)
    except FAILURES as error:
        raise StresslabError(_about_the_radio(error) or _NO_ADAPTER) from error
    return sorted(found.values(), key=lambda advert: -advert.rssi_dbm)


async def battery_percent(client: BleakClient) -> int | None:
    with suppress(*FAILURES, IndexError):
        if level := client.services.get_characteristic(standard_uuid(0x2A19)):
            return int((await asyncio.wait_for(client.read_gatt_char(level), CALL_TIMEOUT_S))[0])
    return None


def explain(error: Exception, title: str) -> str:
    if isinstance(error, StresslabError):
        return str(error)
    text = str(error).lower()
    if "authentication" in text:
        return f"The {title} wants to be paired. Pair it in the system’s settings."
    if any(word in text for word in ("busy", "inprogress", "in progress", "alreadyconnected")):
        return f"The {title} is busy with another app or phone. Close that app, or its Bluetooth."
    return (
        _about_the_radio(error)
        or f"The {title} did not connect ({error or 'no answer'}). Move it closer."
    )


def _about_the_radio(error: Exception) -> str | None:
    if isinstance(error, BleakBluetoothNotAvailableError):
        if error.reason == BleakBluetoothNotAvailableReason.POWERED_OFF:
            return _OFF
        return _DENIED if error.reason.name.startswith("DENIED") else _NO_ADAPTER
    if isinstance(error, PermissionError) or "AccessDenied" in str(error):
        return _DENIED
    return _OFF if "NotReady" in str(error) else None
