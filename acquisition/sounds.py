"""The sounds that Stresslab plays, as blocks of mono samples between -1 and 1."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from study.errors import StresslabError
from study.recording import Recording
from study.signals import Floats

RATE_HZ = 48_000
_BLOCK = RATE_HZ // 20

Sound = Iterator[Floats]

_CHORDS_HZ = ((130.8, 196.0, 329.6), (110.0, 164.8, 261.6), (87.3, 174.6, 220.0), (98, 196, 246.9))
_CHORD_S = 10.0  # one swell every ten seconds, the pace of slow breathing


def _block_times_s() -> Iterator[Floats]:
    return ((first + np.arange(_BLOCK)) / RATE_HZ for first in itertools.count(0, _BLOCK))


def alarm() -> Sound:
    """Two loud, alternating tones: nothing else in the app sounds like it."""
    for times_s in _block_times_s():
        pitch_hz = np.where(times_s % 0.5 < 0.25, 880, 1320)
        edges = np.minimum(1, 12 * np.abs(np.sin(np.pi * times_s / 0.25)))
        yield 0.8 * edges * np.sin(2 * np.pi * pitch_hz * times_s)


def calm() -> Sound:
    """Slow chords that swell and fade, for labs with no music of their own."""
    for times_s in _block_times_s():
        chord_hz = _CHORDS_HZ[int(times_s[0] // _CHORD_S) % len(_CHORDS_HZ)]
        phases = 2 * np.pi * np.outer(times_s, chord_hz)
        tone = np.sin(phases) + 0.5 * np.sin(1.003 * phases) + 0.25 * np.sin(2 * phases)
        yield 0.05 * tone.sum(axis=1) * np.sin(np.pi * times_s / _CHORD_S) ** 2


def check_music(path: Path) -> None:
    try:
        playable = soundfile.info(path).frames > 0
    except (soundfile.SoundFileError, OSError):
        playable = False
    if not playable:
        raise StresslabError(
            f"The music file {path} cannot be played; choose a WAV, FLAC, MP3 or OGG file in the"
            " study’s settings."
        )


def music(path: Path) -> Sound:
    """The file, again and again."""
    check_music(path)
    with soundfile.SoundFile(path) as file:
        resampler = soxr.ResampleStream(file.samplerate, RATE_HZ, 1, dtype="float64")
        while True:
            file.seek(0)
            for block in file.blocks(_BLOCK, always_2d=True):
                yield resampler.resample_chunk(block.mean(axis=1))


def recorded(recording: Recording, start_s: float) -> Sound:
    """A recording's audio from this time on, with silence wherever none was stored."""
    rate_hz = recording.streams()["audio"].rate_hz or RATE_HZ
    resampler = soxr.ResampleStream(rate_hz, RATE_HZ, 1, dtype="float64")
    step_s = _BLOCK / RATE_HZ
    for first_s in np.arange(start_s, recording.end_s(), step_s):
        audio = recording.read("audio", first_s, first_s + step_s)
        block = audio.values
        # A full block is played as it came: forcing it onto a grid would click at every join.
        if len(block) < 0.85 * step_s * rate_hz:
            block = np.zeros(round(step_s * rate_hz))
            for run in audio.runs():
                place = int((run.times_s[0] - first_s) * rate_hz)
                block[place : place + len(run)] = run.values[: len(block) - place]
        yield resampler.resample_chunk(block)
