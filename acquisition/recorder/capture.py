"""Running the sensors, and collecting what they send in memory until the recorder takes it."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from acquisition.sensor import GeneratedSensor, LinkState, LiveSensor, Port, Sensor, Situation
from study.clock import Clock
from study.signals import Chunk, Stream

_STOP_PATIENCE_S = 6.0


class Capture:
    def __init__(
        self,
        sensors: Sequence[Sensor],
        clock: Clock,
        log: Callable[[str, dict[str, object]], None],
        earlier: Mapping[str, Stream],
    ) -> None:
        self._clock, self._log = clock, log
        self._chunks: deque[Chunk] = deque()
        self._states: dict[str, tuple[LinkState, str]] = {}
        self._stopping = threading.Event()
        # The first device that offers a channel keeps its bare name, whichever connects first.
        self._primary = {c: sensor.name for sensor in reversed(sensors) for c in sensor.channels}
        self._primary |= {name: stream.device for name, stream in earlier.items()}
        self._generated = [sensor for sensor in sensors if isinstance(sensor, GeneratedSensor)]
        self._threads = [
            threading.Thread(target=self._run, args=(sensor,), daemon=True)
            for sensor in sensors
            if isinstance(sensor, LiveSensor)
        ]
        for sensor in self._generated:
            if earlier:
                sensor.skip_to(clock.now_s())
            self._report(sensor, "connected", sensor.origin.capitalize())
        for thread in self._threads:
            thread.start()

    def name_of(self, chunk: Chunk, like: str | None = None) -> str:
        """The stream's name. A channel derived from another is primary `like` that one."""
        stream = chunk.stream
        primary = self._primary.setdefault(like or stream.channel, stream.device) == stream.device
        return stream.channel if primary else f"{stream.channel}@{stream.device}"

    def generate(self, situation: Situation) -> None:
        for sensor in self._generated:
            self._chunks.extend(sensor.chunks_until(self._clock.now_s(), situation))
            if sensor.exhausted:
                self._report(sensor, "ended", "The replay has reached the end of its file.")

    def take(self) -> list[Chunk]:
        return [self._chunks.popleft() for _ in range(len(self._chunks))]

    def stop(self) -> None:
        self._stopping.set()
        for sensor in self._generated:
            sensor.close()
        for thread in self._threads:
            thread.join(_STOP_PATIENCE_S)

    def _run(self, sensor: LiveSensor) -> None:
        port = Port(self._clock, self._chunks.append, partial(self._report, sensor), self._stopping)
        while not self._stopping.is_set():
            try:
                sensor.run(port)
            except Exception as error:  # a driver's fault must reach the screen, and end nothing
                logging.getLogger(__name__).exception("%s failed", sensor.name)
                self._report(
                    sensor, "lost", f"The {sensor.name} driver failed ({error}). Retrying."
                )
                self._stopping.wait(2)

    def _report(self, sensor: Sensor, state: LinkState, message: str) -> None:
        if self._states.get(sensor.name) != (state, message):
            self._states[sensor.name] = state, message
            facts = {"device": sensor.name, "channels": sensor.channels, "origin": sensor.origin}
            self._log(
                "link", facts | {"address": sensor.address, "state": state, "message": message}
            )
