"""The sounds that Stresslab plays, as blocks of mono samples between -1 and 1."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from study.audio import Audio, audio_rate_hz, gapless, open_audio_file, resampled
from study.errors import StresslabError
from study.recording import Recording
from study.signals import Floats, Samples

RATE_HZ = 48_000
_BLOCK = RATE_HZ // 20

Sound = Iterator[Floats | Samples]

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


def hum(levels: Floats, rate_hz: int) -> Samples:
    """A tone that is higher and louder as each sample's level goes from 0 to 1."""
    cycles = np.cumsum(150 * 3**levels) / rate_hz
    phases = 2 * np.pi * (cycles - np.floor(cycles)).astype(np.float32)  # sines of these are quick
    tone = np.sin(phases) + 0.5 * np.sin(2 * phases) + 0.25 * np.sin(3 * phases)
    fade = np.minimum(1, np.arange(len(levels)) / (0.05 * rate_hz))
    return np.asarray(0.04 * 4**levels * tone * fade * fade[::-1], np.float32)


def open_music(path: Path) -> Audio:
    try:
        return open_audio_file(path)
    except StresslabError as error:
        raise StresslabError(
            f"The music file {path} cannot be played; choose a WAV, FLAC, MP3 or OGG file in the"
            " study’s settings."
        ) from error


def music(path: Path) -> Sound:
    """The file, again and again."""
    audio = open_music(path)
    while True:
        yield from audio.mono(RATE_HZ)


def recorded(recording: Recording, start_s: float) -> Sound:
    """A recording's audio from this time on, with silence wherever none was stored."""
    yield from resampled(
        gapless(recording, start_s, recording.end_s(), 0.25), audio_rate_hz(recording), RATE_HZ
    )


def clip(samples: Samples, rate_hz: int, start_s: float, silence_s: float) -> Sound:
    """From this time on, and then a silence that keeps the playback clock running."""
    rest = samples[round(start_s * rate_hz) :]
    blocks = (rest[first : first + rate_hz] for first in range(0, len(rest), rate_hz))
    yield from resampled(blocks, rate_hz, RATE_HZ)
    yield np.zeros(round(silence_s * RATE_HZ))
