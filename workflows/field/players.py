"""Stand-ins for wearers' phones, which send a replay or a simulation over the link."""

import asyncio
import io
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import soundfile

from acquisition.sensor import GeneratedSensor, Situation
from study.events import Condition
from study.signals import Origin, Samples
from workflows.field.link.sender import Invitation, Sender, samples_body

PACKAGE_S = 5.0  # as the paper's vest sent them


class Message(NamedTuple):
    start_s: float
    samples: Samples
    rate_hz: int


class Parcel(NamedTuple):
    due_s: float  # from the player's start
    kind: str
    body: bytes
    query: dict[str, Any]


@dataclass(frozen=True)
class Player:
    sensor: GeneratedSensor | None
    from_s: float = 0.0  # in its file
    messages: Sequence[Message] = ()
    voice_origin: Origin = "replayed"
    condition_at: Callable[[float], Condition] = lambda _: "rest"

    def parcels(self, origin_s: float) -> Iterator[Parcel]:
        """In the order that they fall due. `origin_s` is the sender's time at the start."""
        spoken = [self._spoken(message, origin_s) for message in self.messages]
        if sensor := self.sensor:
            sensor.skip_to(self.from_s)
            for due_s in itertools.count(PACKAGE_S, PACKAGE_S):
                while spoken and spoken[0].due_s < due_s:
                    yield spoken.pop(0)
                situation = Situation(self.condition_at(due_s))
                if chunks := sensor.chunks_until(self.from_s + due_s, situation):
                    yield Parcel(due_s, "samples", samples_body(chunks, origin_s - self.from_s), {})
                if sensor.exhausted:
                    break
        yield from spoken

    async def play(self, invitation: Invitation, after_s: float = 0) -> None:
        """In real time, and catching up after any break."""
        async with Sender(invitation, "player") as sender:
            await sender.greet()
            origin_s = time.time() + after_s
            for number, parcel in enumerate(self.parcels(origin_s)):
                await asyncio.sleep(origin_s + parcel.due_s - time.time())
                await sender.put(number, parcel.kind, parcel.body, **parcel.query)

    def _spoken(self, message: Message, origin_s: float) -> Parcel:
        file = io.BytesIO()
        soundfile.write(file, np.clip(message.samples, -1, 1), message.rate_hz, format="WAV")
        end_s = message.start_s + len(message.samples) / message.rate_hz
        query = {"start_s": origin_s + message.start_s, "origin": self.voice_origin}
        return Parcel(end_s, "voice", file.getvalue(), query)
