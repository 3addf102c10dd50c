"""Finding what is in reach."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from bleak import BleakClient
from serial.tools import list_ports

from acquisition import bluetooth
from acquisition.audio_devices import microphone_names
from acquisition.libraries import lab_streaming_layer
from acquisition.sensors import DRIVERS
from acquisition.sensors.microphone import NO_MICROPHONE
from study.errors import StresslabError

SCAN_S = 4.0
_NAME_HINTS = {"bitalino": "bitalino", "bht": "bioharness", "zephyr": "bioharness"}


@dataclass(frozen=True)
class Found:
    spec: str
    name: str
    rssi_dbm: int | None = None
    battery_percent: int | None = None

    @property
    def driver(self) -> str:
        return self.spec.partition(":")[0]


@dataclass
class Survey:
    found: list[Found] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def survey(
    seconds: float = SCAN_S, *, with_lsl: bool = False, with_microphones: bool = True
) -> Survey:
    """Looking for LSL streams sends queries over the network, so it has to be asked for."""
    searches = [lambda: bluetooth.on_a_new_thread(_bluetooth(seconds)), _serial_ports]
    searches += [_lsl_streams] * with_lsl + [find_microphones] * with_microphones
    result = Survey()
    for search in searches:
        try:
            result.found += search()
        except StresslabError as problem:
            result.problems.append(str(problem))
    return result


def find_microphones() -> list[Found]:
    if not (names := microphone_names()):
        raise StresslabError(NO_MICROPHONE)
    return [Found(f"microphone:{name}", name) for name in names]


async def _bluetooth(seconds: float) -> list[Found]:
    kinds = {name: driver.load() for name, driver in DRIVERS.items() if driver.link == "ble"}

    def driver_for(advert: bluetooth.Advert) -> str | None:
        return next((name for name, kind in kinds.items() if kind.recognises(advert)), None)

    adverts = await bluetooth.scan(seconds, lambda advert: driver_for(advert) is not None)
    names = [advert.name for advert in adverts]
    found = []
    for advert in adverts:
        # A name is the same on every computer, whereas macOS makes up its own addresses.
        identity = (
            advert.name if advert.name and names.count(advert.name) == 1 else advert.device.address
        )
        spec = f"{driver_for(advert)}:{identity}"
        found.append(Found(spec, advert.name or identity, advert.rssi_dbm, await _battery(advert)))
    return found


async def _battery(advert: bluetooth.Advert) -> int | None:
    with suppress(*bluetooth.FAILURES):
        async with asyncio.timeout(bluetooth.CALL_TIMEOUT_S), BleakClient(advert.device) as client:
            return await bluetooth.battery_percent(client)
    return None


def _serial_ports() -> list[Found]:
    """A port does not say what is on it, so unless its name does, each serial driver is offered."""
    serial_drivers = [name for name, driver in DRIVERS.items() if driver.link == "serial"]
    found = []
    for port in sorted(list_ports.comports()):
        if port.device.startswith("/dev/ttyS"):  # the motherboard's own, seldom even wired up
            continue
        words = f"{port.device} {port.description}".lower()
        hinted = {driver for hint, driver in _NAME_HINTS.items() if hint in words}
        name = f"Serial port {port.device}"
        found += [
            Found(f"{driver}:{port.device}", name) for driver in sorted(hinted) or serial_drivers
        ]
    return found


def _lsl_streams() -> list[Found]:
    streams = lab_streaming_layer().resolve_streams(1.5)
    return [Found(f"lsl:{info.name()}", f"{info.name()} ({info.type()})") for info in streams]
