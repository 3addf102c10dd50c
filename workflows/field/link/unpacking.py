"""Turning a package's body into chunks of samples, on the session's clock."""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import soundfile
import soxr

from acquisition.sensors import DRIVERS
from acquisition.sensors.ble import BleSensor
from processing.speech import RATE_HZ
from study.field import MESSAGES_DEVICE, Package
from study.signals import Chunk, Origin, Stream
from workflows.field.link.bodies import Block, PacketsBody, SamplesBody, parsed
from workflows.field.link.refusal import RefusedError

LONGEST_MESSAGE_S, _SHORTEST_MESSAGE_S = 120, 0.2
_MOST_DECODERS = 8
_RATE_ERROR = 0.25  # how far a block's own times may depart from its stated rate


def sample_chunks(body: bytes, package: Package) -> list[Chunk]:
    blocks = parsed(SamplesBody, body).blocks
    return [chunk for block in blocks for chunk in _chunks_of(block, package)]


def message_chunk(body: bytes, package: Package, start_s: float | None, origin: Origin) -> Chunk:
    """In one channel, at the rate of the voice's analysis. With no start, it has just ended."""
    try:
        with soundfile.SoundFile(io.BytesIO(body)) as file:
            rate_hz = file.samplerate
            if not (8000 <= rate_hz <= 96_000 and file.channels <= 2):
                raise RefusedError("A voice message has 8 to 96 kHz, in one channel or two.")
            sound = file.read((LONGEST_MESSAGE_S + 1) * rate_hz, "float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise RefusedError("A voice message must be a WAV, FLAC, Ogg or MP3 file.") from error
    if not _SHORTEST_MESSAGE_S <= len(sound) / rate_hz <= LONGEST_MESSAGE_S + 0.5:
        raise RefusedError(f"A voice message lasts {_SHORTEST_MESSAGE_S} to {LONGEST_MESSAGE_S} s.")
    mono = soxr.resample(np.nan_to_num(sound).clip(-1, 1).mean(axis=1), rate_hz, RATE_HZ)
    samples = (mono * 2**15).round().clip(-(2**15), 2**15 - 1).astype(np.int16)
    first_s = package.sent_s - len(samples) / RATE_HZ if start_s is None else start_s
    first_s += package.offset_s
    stream = Stream("audio", MESSAGES_DEVICE, "full scale", RATE_HZ, 2**-15, origin=origin)
    last_s = first_s + (len(samples) - 1) / RATE_HZ
    return Chunk(stream, samples, first_s, last_s, package.arrival_s)


class Decoders:
    """A wearer's Bluetooth packets go through the driver that would read them here.

    Its clock follows a connection from one package to the next, and starts afresh for a package
    that comes out of turn.
    """

    def __init__(self) -> None:
        self._following: dict[tuple[str, str, int], tuple[float, BleSensor]] = {}

    def chunks(self, body: bytes, package: Package) -> list[Chunk]:
        sent = parsed(PacketsBody, body)
        times_s = [time_s + package.offset_s for time_s, _ in sent.packets]
        if times_s != sorted(times_s):
            raise RefusedError("The packets must be in the order of their times.")
        key = package.sender, sent.driver, sent.connection
        heard_s, sensor = self._following.get(key, (-np.inf, None))
        if sensor is None or not 0 <= times_s[0] - heard_s < 3:
            sensor = _new_sensor(sent.driver)
        if times_s[-1] >= heard_s:
            self._following = dict([*self._following.items()][-_MOST_DECODERS:])
            self._following[key] = times_s[-1], sensor
        device = f"{MESSAGES_DEVICE}-{sensor.name}"
        return [
            replace(c, stream=replace(c.stream, device=device), arrival_s=package.arrival_s)
            for time_s, (_, data) in zip(times_s, sent.packets, strict=True)
            for c in (replace(chunk, timing=None) for chunk in sensor.chunks_in(data, time_s))
        ]


def phone_drivers() -> dict[str, type[BleSensor]]:
    """Those that can say how a browser starts them."""
    sensors = {name: driver.load() for name, driver in DRIVERS.items() if driver.link == "ble"}
    return {name: sensor for name, sensor in sensors.items() if sensor.recipe}


def _new_sensor(driver: str) -> BleSensor:
    if driver not in (drivers := phone_drivers()):
        raise RefusedError(f"The driver must be one of {', '.join(drivers)}.")
    sensor = drivers[driver]("", 0)
    sensor.begin_decoding(-np.inf)
    return sensor


def _chunks_of(block: Block, package: Package) -> Iterator[Chunk]:
    device, samples = f"{MESSAGES_DEVICE}-{block.device}", block.samples()
    stream = Stream(
        block.channel, device, block.unit, block.rate_hz, block.scale, block.columns, block.origin
    )
    first_s = block.first_s + package.offset_s
    if block.rate_hz:
        span_s = (len(samples) - 1) / block.rate_hz
        given_s = span_s if block.last_s is None else block.last_s - block.first_s
        if abs(given_s - span_s) > _RATE_ERROR * span_s + 1e-5:
            raise RefusedError(f"The last_s of {block.channel} does not agree with its rate_hz.")
        yield Chunk(stream, samples, first_s, first_s + given_s, package.arrival_s)
        return
    steps_s = samples[1:].astype(np.float64) * block.scale / 1000
    if block.channel == "rr" and (samples <= 0).any():
        raise RefusedError("A beat interval must be above zero.")
    if len(samples) > (1000 if block.channel == "rr" else 1):
        raise RefusedError("With no rate_hz, a block holds one rate, or up to 1000 intervals.")
    for index, time_s in enumerate((first_s + np.r_[0, steps_s.cumsum()]).tolist()):
        yield Chunk(stream, samples[index : index + 1], time_s, time_s, package.arrival_s)
