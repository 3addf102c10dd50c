"""The sensors. A new one is one module here and one line in the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from acquisition.sensor import Sensor
from study.errors import StresslabError


@dataclass(frozen=True)
class Driver:
    title: str
    factory: str  # `module:class` in this package, imported on first use; takes (address, seed)
    address_hint: str = ""


DRIVERS = {
    "polar-h10": Driver("Polar H10", "polar_h10:PolarH10", "Its ID, if several are in reach"),
    "replay": Driver("Replay a recording", "replay:Replay", "A session, CSV, EDF or WFDB file"),
    "simulated": Driver("Simulated vest", "simulated:Simulated"),
    "microphone": Driver("Microphone", "microphone:Microphone"),
}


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
        module, factory = DRIVERS[driver].factory.split(":")
        sensor = getattr(import_module(f"{__name__}.{module}"), factory)(address, seed + number)
        if any(other.name == sensor.name for other in sensors):
            sensor.name = f"{sensor.name}-{number}"
        sensors.append(sensor)
    return sensors
