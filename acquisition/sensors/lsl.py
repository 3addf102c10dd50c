"""Any numeric Lab Streaming Layer stream as a sensor."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from acquisition.device_clock import STAMPED, DeviceClock, Packet
from acquisition.libraries import lab_streaming_layer
from acquisition.sensor import LiveSensor, Port
from study.errors import StresslabError
from study.formats.channels import Label
from study.signals import Floats, Stream

_STRING_FORMAT = 3
_MOST_JITTER_S = 0.25
_PULL_EVERY_S = 0.04
_SILENT_FOR_S = 6.0
_MOST_VALUES_A_SECOND = 1_000_000


@dataclass(frozen=True)
class Source:
    """Some of an LSL stream's columns, as one of ours."""

    stream: Stream
    columns: list[int]


def sources_of(info: Any, device: str, as_channel: str) -> list[Source]:
    """Columns are known by their labels; failing that, all of them by the stream's type."""
    count, rate_hz = info.channel_count(), info.nominal_srate() or None
    labels = [*(info.get_channel_labels() or []), *[None] * count][:count]
    units = [*(info.get_channel_units() or []), *[None] * count][:count]
    found: dict[str, dict[str, int]] = {}
    for column, text in enumerate([] if as_channel else labels):
        if known := Label.parse(text or "").channel_and_axis():
            found.setdefault(known[0], {}).setdefault(known[1], column)
    if not found:
        kind = as_channel or info.type() or info.name()
        known = Label.parse(kind).channel_and_axis() or Label.parse(f"{kind} x").channel_and_axis()
        channel = known[0] if known else re.sub(r"[^a-z0-9]+", "_", kind.lower())
        if channel in ("audio", "mic_level"):
            raise StresslabError("Audio cannot come over LSL; use the microphone.")
        names = {3: "xyz", 4: "wxyz"}.get(count) if known and known[1] else None
        found[channel] = dict(
            zip(names or map(str, range(1, count + 1)), range(count), strict=True)
        )
        if count == 1 or (known and not known[1]):
            found[channel] = {"": 0}  # of several leads, the first is the one that is scored
            if count > 1:
                found[f"{channel}_others"] = {str(n + 1): n for n in range(1, count)}
    used = {column for by_axis in found.values() for column in by_axis.values()}
    if others := {f"{n + 1} {labels[n] or ''}".strip(): n for n in range(count) if n not in used}:
        found["other"] = others

    sources = []
    for channel, by_axis in found.items():
        columns, axes = list(by_axis.values()), tuple(axis for axis in by_axis if axis)
        unit = "ms" if channel == "rr" else units[columns[0]] or ""
        if rate_hz is None and channel in ("ecg", "resp", "acc"):
            raise StresslabError(
                f"The LSL stream {info.name()} states no rate, which {channel} needs."
            )
        sources.append(Source(Stream(channel, device, unit, rate_hz, axes=axes), columns))
    return sources


class Unjitter:
    """Counts samples at the stated rate, since many programs stamp a whole burst as it arrives.

    A loss only ever makes a stamp late, whereas jitter makes some early too. So the earliest stamp
    so far tells how late one must be to mean a gap.
    """

    def __init__(self, rate_hz: float | None) -> None:
        self._period_s = 1 / rate_hz if rate_hz else 0.0
        self._last_stamp_s: float | None = None
        self._counted_s = self._jitter_s = 0.0

    def runs(self, stamps_s: Floats) -> list[tuple[slice, int, bool]]:
        """Each unbroken part, its last sample's nanoseconds, and whether the clock was reset."""
        if not self._period_s:
            return [(slice(i, i + 1), round(s * 1e9), False) for i, s in enumerate(stamps_s)]
        before_s = (
            stamps_s[0] - self._period_s if self._last_stamp_s is None else self._last_stamp_s
        )
        steps_s = np.diff(stamps_s, prepend=before_s) - self._period_s
        self._last_stamp_s = stamps_s[-1]
        reset = steps_s < -max(_MOST_JITTER_S, 2 * self._period_s)
        self._jitter_s = max(self._jitter_s, -steps_s[~reset].min(initial=0))
        broken = reset | (
            steps_s > max(0.5 * self._period_s, min(4 * self._jitter_s, _MOST_JITTER_S))
        )
        starts = sorted({0, *np.flatnonzero(broken).tolist()})
        runs = []
        for start, stop in zip(starts, [*starts[1:], len(stamps_s)], strict=True):
            self._counted_s += (stop - start) * self._period_s + steps_s[start] * broken[start]
            runs.append((slice(start, stop), round(self._counted_s * 1e9), bool(reset[start])))
        return runs


class LslStream(LiveSensor):
    channels: tuple[str, ...] = ()

    def __init__(self, address: str, seed: int) -> None:
        self._lsl = lab_streaming_layer()
        self.address, _, self._as_channel = (part.strip() for part in address.partition("="))
        if not self.address:
            raise StresslabError("Name the LSL stream, as in lsl:NAME or lsl:NAME=ecg.")
        self.name = "lsl-" + re.sub(r"[^a-z0-9]+", "-", self.address.lower()).strip("-")
        self._clocks: dict[str, DeviceClock] = defaultdict(lambda: DeviceClock(STAMPED))

    def run(self, port: Port) -> None:
        port.report("searching", f"Looking for the LSL stream {self.address}.")
        while not port.stopping.is_set():
            try:
                self._stream_from(self._find(), port)
            except StresslabError as error:
                port.report("lost", str(error))
                port.stopping.wait(0.2)
            except self._lsl.util.LostError, self._lsl.util.TimeoutError:
                port.report("lost", f"The LSL stream {self.address} stopped. Reconnecting.")

    def _find(self) -> Any:
        # Compared here, so that a name with a quote in it is never part of a query.
        found = [info for info in self._lsl.resolve_streams(1.0) if info.name() == self.address]
        if len(found) != 1:
            problem = "Several LSL streams are" if found else "No LSL stream is"
            raise StresslabError(
                f"{problem} named {self.address}. Check the program that sends it."
            )
        if found[0].channel_format() == _STRING_FORMAT:
            raise StresslabError(f"The LSL stream {self.address} holds text, not samples.")
        if found[0].channel_count() * found[0].nominal_srate() > _MOST_VALUES_A_SECOND:
            raise StresslabError(
                f"The LSL stream {self.address} has over a million values a second."
            )
        return found[0]

    def _stream_from(self, found: Any, port: Port) -> None:
        inlet = self._lsl.StreamInlet(found, recover=False)
        sources = sources_of(inlet.info(3), self.name, self._as_channel)
        inlet.open_stream(3)
        self.channels = tuple(source.stream.channel for source in sources)
        port.report("connected", f"LSL stream {self.address}")
        for clock in self._clocks.values():
            clock.restart()
        unjitter, heard_s = Unjitter(found.nominal_srate()), port.clock.now_s()
        while not port.stopping.is_set():
            # Waiting for the first sample, not polling, keeps its arrival time true.
            sample, stamp_s = inlet.pull_sample(0.2)
            if sample is None:
                if found.nominal_srate() >= 1 and port.clock.now_s() - heard_s > _SILENT_FOR_S:
                    raise self._lsl.util.LostError
                continue
            samples, stamps_s = inlet.pull_chunk(0.0, 8192)
            heard_s = port.clock.now_s()
            values, stamps_s = np.array([sample, *samples], np.float64), np.r_[stamp_s, stamps_s]
            port.trace(stamps_s.tobytes() + values.tobytes())
            for part, last_ns, after_break in unjitter.runs(stamps_s):
                for source in sources:
                    self._deliver(
                        port, source, values[part], last_ns, stamps_s[part][-1], after_break
                    )
            port.stopping.wait(_PULL_EVERY_S)

    def _deliver(
        self,
        port: Port,
        source: Source,
        values: Floats,
        last_ns: int,
        stamp_s: float,
        after_break: bool,
    ) -> None:
        stream, values = source.stream, values[:, source.columns]
        if stream.channel == "rr":
            values = np.where(values < 10, 1000 * values, values)  # no beat lasts 10 ms or 10 s
        finite = np.r_[False, np.isfinite(values).all(axis=1), False]
        for first, stop in np.flatnonzero(np.diff(finite)).reshape(-1, 2).tolist():
            samples = values[first:stop] if stream.axes else values[first:stop, 0]
            device_ns = last_ns - round((len(values) - stop) * stream.period_s * 1e9)
            packet = Packet(stream, samples, device_ns, round(stamp_s * 1e9), after_break)
            if chunk := self._clocks[stream.channel].place(packet, port.clock.now_s()):
                port.deliver(chunk)
            after_break = False
