"""A serial port as a transport, which is how classic Bluetooth appears once a device is paired."""

import errno
import os
from abc import abstractmethod
from contextlib import suppress

import serial

from acquisition.sensor import Port
from acquisition.sensors.linked import RETRY_S, LinkedSensor
from study.errors import StresslabError


class SerialSensor(LinkedSensor):
    settling_s = 0.0  # how long it streams before it has said all about itself

    def __init__(self, address: str, seed: int) -> None:
        super().__init__(address, seed)
        if not self.address:
            raise StresslabError(
                f"The {self.title} needs its serial port, such as COM5 or /dev/rfcomm0; pair it,"
                " then scan for devices."
            )

    @abstractmethod
    def start_streams(self, line: serial.Serial) -> None: ...

    @abstractmethod
    def stop_streams(self, line: serial.Serial) -> None: ...

    def keep_alive(self, line: serial.Serial) -> None:
        """Called many times a second."""

    def battery_percent(self) -> int | None:
        return None

    def run(self, port: Port) -> None:
        port.report("searching", f"Opening {self.address}.")
        while not port.stopping.is_set():
            try:
                line = serial.Serial(
                    self.address, 115_200, timeout=0.05, write_timeout=2, exclusive=True
                )
            except (OSError, ValueError) as error:
                port.report("lost", self._explain(error))
            else:
                with line:
                    self._stream_from(line, port)
            port.stopping.wait(RETRY_S)

    def _stream_from(self, line: serial.Serial, port: Port) -> None:
        reported = False
        with suppress(OSError):  # an unplugged port raises a bare one as well as SerialException
            self.start_streams(line)
            self.begin_decoding(port.clock.now_s())
            began_s = port.clock.now_s()
            while not (port.stopping.is_set() or self.has_gone_quiet(port)):
                self.keep_alive(line)
                if data := line.read(max(1, line.in_waiting)):
                    self.received(port, data)
                # Any port opens; only samples show that this device is on it.
                if not reported and self._heard_at_s > began_s + self.settling_s:
                    reported = True
                    self.report_connected(port, self.title, self.battery_percent())
            self.stop_streams(line)
        if reported and not port.stopping.is_set():
            self.report_stopped(port)
        elif not port.stopping.is_set():
            port.report("lost", f"No {self.title} answers on {self.address}. Switch it on.")

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "errno", None)
        # Windows refuses access to a port that is in use.
        if code in (errno.EBUSY, errno.EAGAIN) or (
            os.name == "nt" and "PermissionError" in str(error)
        ):
            return (
                f"{self.address} is busy. Close the other program that has the {self.title} open."
            )
        if code == errno.EACCES:
            return f"You may not open {self.address}. Join the dialout group, and log in again."
        return f"{self.address} cannot be opened. Switch the {self.title} on, and pair it."
