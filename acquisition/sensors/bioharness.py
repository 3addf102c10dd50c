"""The Zephyr BioHarness 3: ECG, breathing and acceleration over classic Bluetooth."""

import time

import serial

from acquisition.sensors.bioharness_frames import BioHarnessDecoder, request
from acquisition.sensors.serial_port import SerialSensor

_SWITCHES = (0x16, 0x15, 0x1E, 0x19)  # ECG, breathing, acceleration, beat intervals
_SUMMARY_INTERVAL, _LIFESIGN = 0xBD, 0x23
_LIFESIGN_EVERY_S = 2.0


class BioHarness(SerialSensor):
    name = "bioharness"
    title = "BioHarness"
    channels = ("ecg", "resp", "acc", "rr", "hr", "br")
    settling_s = 1.5  # its battery comes with the first summary
    decoder: BioHarnessDecoder

    def new_decoder(self) -> BioHarnessDecoder:
        return BioHarnessDecoder(self.name)

    def start_streams(self, line: serial.Serial) -> None:
        self._lifesign_at = time.monotonic()
        line.write(_switched(1))

    def stop_streams(self, line: serial.Serial) -> None:
        line.write(_switched(0))

    def keep_alive(self, line: serial.Serial) -> None:
        if time.monotonic() - self._lifesign_at >= _LIFESIGN_EVERY_S:
            self._lifesign_at = time.monotonic()
            line.write(request(_LIFESIGN))

    def battery_percent(self) -> int | None:
        return self.decoder.battery_percent


def _switched(on: int) -> bytes:
    streams = b"".join(request(switch, bytes([on])) for switch in _SWITCHES)
    return streams + request(_SUMMARY_INTERVAL, bytes([on, 0]))
