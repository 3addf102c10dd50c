"""Speech as WEMAC prepares it (Miranda et al., section IV-B), in whole seconds.

The resampler's own filter is the low-pass at 8 kHz. It comes first, so that the level is set last
and no sample can leave -1 to 1.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import signal

from processing.speech import RATE_HZ
from study.audio import Audio
from study.signals import Mask, Samples

_HIGH_PASS = signal.butter(4, 50, "highpass", fs=RATE_HZ, output="sos")
_FRAMES_PER_S = 50
_SPEECH_SHARE = 0.1  # of the RMS of the session's loudest frame


class Seconds(NamedTuple):
    audio: Audio
    start_s: float
    samples: Samples  # of shape (seconds, RATE_HZ)
    is_speech: Mask


def prepared(parts: Sequence[Audio]) -> Iterator[Seconds]:
    """The parts share one gain. They are read twice, so that a few seconds are held at most."""
    peak = loudest = 1e-9
    for samples in (samples for audio in parts for samples in _filtered(audio)):
        peak = max(peak, float(np.abs(samples).max()))
        loudest = max(loudest, float(_loudest_rms(samples).max()))
    for audio in parts:
        start_s = audio.start_s
        for samples in _filtered(audio):
            is_speech = _loudest_rms(samples) > _SPEECH_SHARE * loudest
            yield Seconds(audio, start_s, samples / np.float32(peak), is_speech)
            start_s += len(samples)


def _filtered(audio: Audio) -> Iterator[Samples]:
    state, waiting = None, np.empty(0, np.float32)
    for block in filter(len, audio.mono(RATE_HZ)):
        if state is None:  # or a microphone's offset would start it with a click
            state = signal.sosfilt_zi(_HIGH_PASS) * block[0]
        passed, state = signal.sosfilt(_HIGH_PASS, block, zi=state)
        waiting = np.concatenate([waiting, passed], dtype=np.float32)
        whole, waiting = np.split(waiting, [len(waiting) // RATE_HZ * RATE_HZ])
        if len(whole):
            yield whole.reshape(-1, RATE_HZ)
    if len(waiting):
        yield np.pad(waiting, (0, RATE_HZ - len(waiting)))[np.newaxis]


def _loudest_rms(seconds: Samples) -> Samples:
    powers = np.square(seconds).reshape(len(seconds), _FRAMES_PER_S, -1).mean(axis=2)
    return np.asarray(np.sqrt(powers.max(axis=1)), np.float32)
