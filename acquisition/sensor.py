"""What every source of samples looks like to the recorder."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from study.clock import Clock
from study.events import Condition
from study.signals import Chunk, Origin

LinkState = Literal["searching", "connected", "lost", "ended"]


@dataclass(frozen=True)
class Port:
    """A live sensor's line to the recorder. Its callables never block and suit any thread."""

    clock: Clock
    deliver: Callable[[Chunk], None]
    report: Callable[[LinkState, str], None]  # with a plain sentence: the cause and the fix
    stopping: threading.Event
    trace: Callable[[bytes], None] = lambda _: None  # gets the raw bytes, for a bug report


@dataclass(frozen=True)
class Situation:
    """What the participant is doing, for a simulation to react to."""

    condition: Condition = "rest"
    speaking: bool = False


class Sensor:
    """Building one is quick, touches no hardware, and raises StresslabError for a bad address."""

    name: str  # short, lower case: the part after the @ in `acc@polar-h10`
    channels: tuple[str, ...]  # all that it may deliver
    origin: Origin = "measured"
    address = ""  # what finds this very device again


class LiveSensor(Sensor, ABC):
    """Hardware, which sends when it likes."""

    @abstractmethod
    def run(self, port: Port) -> None:
        """Deliver until `port.stopping` is set, reconnecting as needed. Has a thread of its own."""


class GeneratedSensor(Sensor, ABC):
    """A simulation or a replay, which follows the session's clock at whatever speed that runs."""

    @abstractmethod
    def chunks_until(self, time_s: float, situation: Situation) -> list[Chunk]:
        """The samples before `time_s` that have not been given yet. The first is at time 0."""

    @abstractmethod
    def skip_to(self, time_s: float) -> None:
        """Leave out all before this time, as a device would that nobody was listening to."""

    @property
    def exhausted(self) -> bool:
        return False

    def close(self) -> None:
        """Let go of any file."""
