"""Sound from a file or from a session's steps, a few seconds at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr

from study.copying import checksum
from study.errors import StresslabError, no_file_at
from study.events import EXCLUDED, Step
from study.recording import Recording
from study.session.corrected import CorrectedSession
from study.session.schema import SUFFIX as SESSION_SUFFIX
from study.signals import SIMULATED, Samples

LONGEST_AUDIO_S = 24 * 3600
_SHORTEST_AUDIO_S = 0.04  # one frame
_BLOCK_S = 8.0
_SECONDS_JUDGED = 16
# The most that each may reach. A recorder that saves floats can go well over full scale.
_UNITS = {1: 16, 2**15: 2**15, 2**23: 2**23}
_SLIP_S = 0.02  # audio this close to its place is left as it came: moving it would click


class InOrder(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read if it can, and an MP3 then clicks at every join."""

    def seekable(self) -> bool:
        return False


@dataclass(frozen=True)
class Audio:
    name: str
    rate_hz: int
    channels: int
    length_s: float
    blocks: Callable[[], Iterator[Samples]]  # each of shape (n, channels), from the start
    fingerprint: Callable[[], str]  # the same for the same sound under any name
    # The rest is known only for a part of a session.
    start_s: float = 0.0
    step: Step | None = None
    participant: str = ""

    def mono(self, rate_hz: int) -> Iterator[Samples]:
        """Its blocks with their channels mixed, at this rate."""
        return resampled((block.mean(axis=1) for block in self.blocks()), self.rate_hz, rate_hz)


def audio_in(path: Path) -> list[Audio]:
    """A sound file, or each step of a session in which the voice was recorded."""
    if path.suffix.lower() != SESSION_SUFFIX:
        return [open_audio_file(path)]
    with CorrectedSession(path) as session:
        if "audio" not in session.streams():
            return []
        first_s, last_s = session.extent("audio")
        steps = [step for step in session.steps() if step.microphone and step.outcome != EXCLUDED]
        spans = [(s, s.start_s, min(last_s, s.end_s or last_s)) for s in steps]
        simulated = SIMULATED * (session.streams()["audio"].origin == "simulated")
        return [
            Audio(
                f"{path.stem}{_step_suffix(step)}{simulated}",
                audio_rate_hz(session),
                1,
                end_s - start_s,
                partial(_session_blocks, path, start_s, end_s),
                partial(str, f"{path.stem} {session.created_at} {_step_suffix(step)}"),
                start_s,
                step,
                session.header.participant,
            )
            for step, start_s, end_s in (
                [(None, first_s, last_s)] if session.has_open_microphone() and not steps else spans
            )
            if session.covered_s("audio", start_s, end_s) >= _SHORTEST_AUDIO_S
        ]


def open_audio_file(path: Path) -> Audio:
    if not path.is_file():
        raise no_file_at(path)
    try:
        info = soundfile.info(path)
    except soundfile.SoundFileError as error:
        raise StresslabError(
            f"{path} is not sound that Stresslab reads; save it as WAV, FLAC, MP3 or OGG."
        ) from error
    if info.duration < _SHORTEST_AUDIO_S:
        raise StresslabError(f"{path} holds no sound; check the export.")
    if info.duration > LONGEST_AUDIO_S:
        raise StresslabError(f"{path} is over 24 hours long, or its length is damaged; split it.")
    blocks, fingerprint = partial(_file_blocks, path), partial(checksum, path)
    return Audio(path.stem, info.samplerate, info.channels, info.duration, blocks, fingerprint)


def channel_gains(path: Path) -> Samples:
    """What brings each channel to full scale, and keeps one from cancelling another in a mix.

    Floats are often saved in the units of integers, and a balanced microphone on a stereo input
    gives one sound with opposite signs. Both are judged from a few seconds across the file.
    """
    with soundfile.SoundFile(path) as file:
        if file.channels == 1 and file.subtype not in ("FLOAT", "DOUBLE"):
            return np.ones(1, np.float32)
        samples = np.concatenate([np.zeros((1, file.channels)), *_glimpses(file)])
    samples = np.nan_to_num(samples, posinf=0, neginf=0)
    level = np.quantile(np.abs(samples[samples != 0]), 0.999) if samples.any() else 0  # not a click
    units = (unit for unit, most in _UNITS.items() if level <= most)
    unit, products = next(units, 2**31), samples.T @ samples
    loudest, power = products.diagonal().argmax(), products.diagonal()
    opposed = products[loudest] < -0.5 * np.sqrt(power * power[loudest])
    return np.asarray(np.where(opposed, -1, 1) / unit, np.float32)


def _glimpses(file: soundfile.SoundFile) -> Iterator[Samples]:
    """From each part of the file, its first second that is not digital silence."""
    size = min(file.samplerate, 96_000)
    part = max(size, file.frames // _SECONDS_JUDGED)
    for first in range(0, file.frames, part):
        with suppress(soundfile.SoundFileError):  # reading it in full will say so
            file.seek(first)
            seconds = (file.read(size, always_2d=True) for _ in range(0, part, size))
            yield from itertools.islice(filter(np.any, seconds), 1)


def damaged_sound(path: Path) -> StresslabError:
    return StresslabError(f"{path} is damaged or cut short; try another copy.")


def resampled(blocks: Iterable[Samples], from_hz: int, to_hz: int) -> Iterator[Samples]:
    resampler = None
    for block in blocks:
        channels = block.shape[1] if block.ndim > 1 else 1
        resampler = resampler or soxr.ResampleStream(from_hz, to_hz, channels)
        yield resampler.resample_chunk(np.ascontiguousarray(block))
    if resampler:
        yield resampler.resample_chunk(block[:0], last=True)


def audio_rate_hz(recording: Recording) -> int:
    return round(recording.streams()["audio"].rate_hz or 0)


def gapless(
    recording: Recording, start_s: float, end_s: float, block_s: float
) -> Iterator[Samples]:
    """A recording's audio, with silence wherever none was stored."""
    rate_hz, given = audio_rate_hz(recording), 0

    def missing_before(time_s: float) -> int:
        count = round((time_s - start_s) * rate_hz) - given
        return count if abs(count) > _SLIP_S * rate_hz else 0

    edges_s = (min(end_s, start_s + count * block_s) for count in itertools.count())
    for first_s, last_s in itertools.takewhile(lambda b: b[0] < b[1], itertools.pairwise(edges_s)):
        pieces = []
        for run in recording.read("audio", first_s, last_s).runs():
            missing = missing_before(run.times_s[0])
            pieces.append(np.r_[np.zeros(max(0, missing)), run.values[max(0, -missing) :]])
            given += len(pieces[-1])
        pieces.append(np.zeros(max(0, missing_before(last_s))))
        given += len(pieces[-1])
        yield np.concatenate(pieces).astype(np.float32)


def _step_suffix(step: Step | None) -> str:
    return "" if step is None else f"_{step.name}" + f"-{step.attempt}" * (step.attempt > 1)


def _session_blocks(path: Path, start_s: float, end_s: float) -> Iterator[Samples]:
    with CorrectedSession(path) as session:
        for block in gapless(session, start_s, end_s, _BLOCK_S):
            yield block[:, np.newaxis]


def _file_blocks(path: Path) -> Iterator[Samples]:
    try:
        with InOrder(path) as file:
            size, gains = round(_BLOCK_S * min(file.samplerate, 96_000)), channel_gains(path)
            while len(block := file.read(size, "float32", always_2d=True)):
                yield np.nan_to_num(block * gains, copy=False, posinf=0, neginf=0)
    except soundfile.SoundFileError as error:
        raise damaged_sound(path) from error
