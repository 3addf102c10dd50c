"""The sensors. A new one is one module here and one line in the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from acquisition.sensor import GeneratedSensor, Sensor
from study.errors import StresslabError


@dataclass(frozen=True)
class Driver:
    title: str
    factory: str  # `module:class` in this package; the class takes (address, seed)
    link: Literal["ble", "serial", "other"] = "other"
    address_hint: str = ""

    def load(self) -> Any:
        """Imported on first use, since each brings its own library."""
        module, name = self.factory.split(":")
        return getattr(import_module(f"{__name__}.{module}"), name)


_ID, _PORT = "Its ID, if several are in reach", "Its serial port, such as COM5"
# A scan offers each device to the first driver that recognises it.
DRIVERS = {
    "polar-h10": Driver("Polar H10", "polar_h10:PolarH10", "ble", _ID),
    "movesense": Driver("Movesense", "movesense:Movesense", "ble", _ID),
    "vernier": Driver("Vernier belt", "vernier:VernierBelt", "ble", _ID),
    "heart-rate": Driver("Heart-rate strap", "heart_rate:HeartRateStrap", "ble", _ID),
    "bioharness": Driver("BioHarness", "bioharness:BioHarness", "serial", _PORT),
    "bitalino": Driver("BITalino", "bitalino:Bitalino", "serial", _PORT),
    "lsl": Driver("LSL stream", "lsl:LslStream", address_hint="Its name, or NAME=ecg"),
    "replay": Driver("Replay", "replay:Replay", address_hint="A session, CSV, EDF or WFDB file"),
    "simulated": Driver("Simulated vest", "simulated:Simulated"),
    "microphone": Driver("Microphone", "microphone:Microphone"),
}
MEASURE_NOBODY = {"simulated", "replay"}


def split_spec(spec: str) -> tuple[str, str]:
    """A spec is a driver's name, with an optional address after a colon."""
    driver, _, address = spec.partition(":")
    if driver.lower() not in DRIVERS:
        raise StresslabError(f'There is no device "{driver}"; use one of {", ".join(DRIVERS)}.')
    return driver.lower(), address


def open_sensors(specs: Sequence[str], seed: int) -> list[Sensor]:
    sensors: list[Sensor] = []
    for number, spec in enumerate(specs, start=1):
        driver, address = split_spec(spec)
        sensor = DRIVERS[driver].load()(address, seed + number)
        if any(other.name == sensor.name for other in sensors):
            sensor.name = f"{sensor.name}-{number}"
        sensors.append(sensor)
    return sensors


def channels_of(specs: Sequence[str]) -> list[str]:
    """All that they may deliver. No hardware is touched."""
    sensors = open_sensors(specs, seed=0)
    for sensor in sensors:
        if isinstance(sensor, GeneratedSensor):
            sensor.close()
    return [channel for sensor in sensors for channel in sensor.channels]
