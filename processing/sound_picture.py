"""The waveform and spectrogram of a whole recording, made once."""

from collections.abc import Iterable, Iterator

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from processing.speech import RATE_HZ, Windows
from study.annotation.track_files import COLUMN_S, Picture
from study.signals import Samples

_HOP = round(COLUMN_S * RATE_HZ)
_TAPER = np.hanning(2 * _HOP).astype(np.float32)
# Every bin up to 1.5 kHz, where the voice's harmonics show, and ever fewer up to 8 kHz.
_BAND_STARTS = np.r_[1:48, np.geomspace(48, _HOP, 33)[:-1].round()].astype(int)
_FLOOR = 1e-5


class Painter:
    def __init__(self) -> None:
        self._windows = Windows(_HOP, _HOP)
        self._peaks: list[Samples] = []
        self._spectra: list[NDArray[np.uint8]] = []

    def painting(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        """Passes on the blocks, which are at RATE_HZ."""
        for block in blocks:
            windows = self._windows.of(block)
            self._peaks.append(np.abs(windows[..., _HOP:]).max(axis=2))
            bands = np.maximum.reduceat(np.abs(scipy.fft.rfft(windows * _TAPER)), _BAND_STARTS, 2)
            self._spectra.append((20 * np.log10(1 + bands / _FLOOR)).clip(0, 255).astype(np.uint8))
            yield block

    def picture(self) -> Picture:
        return Picture(np.concatenate(self._peaks), np.concatenate(self._spectra))
