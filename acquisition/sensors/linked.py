"""What Bluetooth and serial sensors share: bytes, through a decoder, onto the session's clock."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from typing import Protocol

from acquisition.device_clock import BEATS, STAMPED, DeviceClock, Packet
from acquisition.sensor import LiveSensor, Port
from study.signals import Chunk

RETRY_S = 1.0
_SILENT_FOR_S = 6.0
_REPEAT_WITHIN_S = 0.25


class Decoder(Protocol):
    """Pure: one per connection. It never raises, and gives only samples that were in the bytes."""

    def feed(self, data: bytes) -> list[Packet]: ...


class LinkedSensor(LiveSensor):
    title: str
    steadiness = STAMPED
    remark = ""  # said along with its name when it connects
    decoder: Decoder

    def __init__(self, address: str, seed: int) -> None:
        self.address = address.strip()
        self._clocks: dict[str, DeviceClock] = defaultdict(lambda: DeviceClock(self.steadiness))
        self._heard_at_s = 0.0
        self._last_data = b""

    @abstractmethod
    def new_decoder(self) -> Decoder: ...

    def begin_decoding(self, now_s: float) -> None:
        self.decoder = self.new_decoder()
        self._heard_at_s = now_s
        for clock in self._clocks.values():
            clock.restart()

    def received(self, port: Port, data: bytes) -> None:
        arrival_s = port.clock.now_s()
        port.trace(data)
        for chunk in self.chunks_in(data, arrival_s):
            port.deliver(chunk)

    def chunks_in(self, data: bytes, arrival_s: float) -> Iterator[Chunk]:
        # Beats carry no stamp by which the clock could tell a repeat, and none comes this soon.
        repeated = data == self._last_data and arrival_s - self._heard_at_s < _REPEAT_WITHIN_S
        self._last_data = data
        if repeated and self.steadiness is BEATS:
            return
        for packet in self.decoder.feed(data):
            self._heard_at_s = arrival_s
            if chunk := self._clocks[packet.stream.channel].place(packet, arrival_s):
                yield chunk

    def report_connected(self, port: Port, name: str, battery_percent: int | None) -> None:
        self._heard_at_s = port.clock.now_s()
        battery = "" if battery_percent is None else f"battery {battery_percent}%"
        port.report("connected", ", ".join(filter(None, (name, battery, self.remark))))

    def has_gone_quiet(self, port: Port) -> bool:
        """A device can stay connected and send nothing; connecting afresh usually wakes it."""
        return port.clock.now_s() - self._heard_at_s > _SILENT_FOR_S

    def report_stopped(self, port: Port) -> None:
        port.report("lost", f"The {self.title} stopped sending. Reconnecting.")
