"""BITalino (r)evolution over classic Bluetooth."""

import re
import time

import serial

from acquisition.device_clock import COUNTED
from acquisition.sensors.bitalino_frames import SENSORS, BitalinoDecoder
from acquisition.sensors.serial_port import SerialSensor
from study.errors import StresslabError

_STOP, _RATE_1000_HZ = 0xFF, 0xC3
_BETWEEN_COMMANDS_S = 0.1


def parse_ports(settings: list[str]) -> dict[int, str]:
    """From entries like `A1=ecg`: the device cannot tell which sensor is plugged in where."""
    matches = [re.fullmatch(r"a([1-6]) *= *(\w+)", entry.strip().lower()) for entry in settings]
    ports = {int(match[1]): match[2] for match in matches if match and match[2] in SENSORS}
    if not ports or len(set(ports.values())) != len(settings):
        raise StresslabError(
            "Say which sensor is on which of the BITalino’s ports, each once, as in"
            f" bitalino:COM5,A1=ecg,A3=eda; the sensors are {', '.join(SENSORS)}."
        )
    ports = dict(sorted(ports.items()))
    if (fifth := [*ports.values()][4:]) and fifth[0] != "acc":
        raise StresslabError(
            f"A BITalino’s fifth sensor gets only 6 bits, too few for {fifth[0]}; plug acc into the"
            " highest port."
        )
    return ports


class Bitalino(SerialSensor):
    name = "bitalino"
    title = "BITalino"
    steadiness = COUNTED

    def __init__(self, address: str, seed: int) -> None:
        port, *settings = address.split(",")
        super().__init__(port, seed)
        self._ports = parse_ports(settings)
        self.channels = tuple(self._ports.values())

    def new_decoder(self) -> BitalinoDecoder:
        return BitalinoDecoder(self.name, self.channels)

    def start_streams(self, line: serial.Serial) -> None:
        mask = sum(1 << number - 1 for number in self._ports)
        for command in (_STOP, _RATE_1000_HZ):  # it may still be streaming from a run that died
            line.write(bytes([command]))
            time.sleep(_BETWEEN_COMMANDS_S)
        line.read(line.in_waiting)
        line.write(bytes([4 * mask + 1]))

    def stop_streams(self, line: serial.Serial) -> None:
        line.write(bytes([_STOP]))
