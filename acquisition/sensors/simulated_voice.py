"""Wordless babble, close enough to speech that a speech detector takes it for some."""

import numpy as np

from study.signals import Floats

VOICE_RATE_HZ = 16_000

_VOWELS_HZ = (
    (730, 1090, 2440),
    (530, 1840, 2480),
    (290, 2250, 3000),
    (570, 840, 2410),
    (320, 880, 2240),
)
_CONSONANTS_HZ = ((250, 800, 2200), (250, 1700, 2600), (250, 2100, 2500), (350, 1200, 1700))
_WIDTHS_HZ = np.array([70, 100, 150])
_FRAME = 160  # the vocal tract is held still for this many samples
_TAPER = np.hanning(2 * _FRAME + 1)[:-1]
_BINS_HZ = np.fft.rfftfreq(4 * _FRAME, 1 / VOICE_RATE_HZ)


def phrase(random: np.random.Generator, seconds: int, pitch_hz: float, effort: float) -> Floats:
    """A buzz through three moving formants, with a hiss before some syllables."""
    times_s = np.arange(seconds * VOICE_RATE_HZ) / VOICE_RATE_HZ
    count = round(seconds * 4.5)
    edges_s = np.r_[0, random.uniform(0.6, 1.5, count).cumsum()]
    edges_s *= (seconds - 0.05) / edges_s[-1]

    def along(at_edges: Floats, inside: Floats, at_s: Floats = times_s) -> Floats:
        """From each syllable's edge to its middle part, and on to the next edge."""
        knots_s = edges_s[:-1, None] + np.diff(edges_s)[:, None] * (0, 0.15, 0.4, 0.8)
        values = np.c_[at_edges, at_edges, inside, inside]
        return np.array(
            np.interp(at_s, [*knots_s.ravel(), edges_s[-1]], [*values.ravel(), at_edges[-1]])
        )

    accents = random.uniform(0.9, 1.2, count)
    tune_hz = (
        pitch_hz * effort * along(np.full(count, 0.95), accents) * (1.08 - 0.16 * times_s / seconds)
    )
    turns = np.cumsum(tune_hz * (1 + 0.01 * random.normal(size=len(times_s)))) / VOICE_RATE_HZ
    hissed = random.random(count) < 0.4
    loudness = along(np.where(hissed, 0, 0.15), accents**3) * np.clip(
        20 * (edges_s[-1] - times_s), 0, 1
    )
    buzz = (turns % 1 - 0.5) * loudness

    frames = np.lib.stride_tricks.sliding_window_view(np.pad(buzz, _FRAME), 2 * _FRAME)[::_FRAME]
    frames_s = np.arange(len(frames)) * _FRAME / VOICE_RATE_HZ
    shapes = (random.choice(table, count).T for table in (_CONSONANTS_HZ, _VOWELS_HZ))
    spectra = np.fft.rfft(frames * _TAPER, 4 * _FRAME) * (1 + 1j * _BINS_HZ * effort**3 / 1500)
    for closed, vowel, width_hz in zip(*shapes, _WIDTHS_HZ, strict=True):
        formant_hz = along(closed, vowel, frames_s)[:, None]
        spectra *= formant_hz**2 / (formant_hz**2 - _BINS_HZ**2 + 1j * width_hz * _BINS_HZ)
    pieces = np.fft.irfft(spectra).reshape(len(frames), 4, _FRAME)
    voiced = sum(np.pad(pieces[:, i].ravel(), (i * _FRAME, (3 - i) * _FRAME)) for i in range(4))
    voiced = np.asarray(voiced)[_FRAME:][: len(times_s)]
    hiss = np.convolve(random.normal(size=len(times_s)), (1, -2, 1), "same") * along(
        np.where(hissed, 0.003, 0.0), np.zeros(count)
    )
    return np.asarray(effort**2 * (0.04 * voiced / voiced.std() + hiss))
