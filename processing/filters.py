"""Filtering a stretch without shifting it in time."""

import numpy as np
from scipy import signal

from study.signals import Floats


class ZeroPhase:
    """`sosfiltfilt` with mirrored ends. It keeps the start-up state that SciPy would solve for
    again on each call, which takes as long as filtering a minute of ECG."""

    def __init__(self, sections: Floats) -> None:
        self._sections = sections
        self._settled = signal.sosfilt_zi(sections)

    def __call__(self, values: Floats, mirrored: int) -> Floats:
        passed = np.concatenate([values[mirrored:0:-1], values, values[-2 : -mirrored - 2 : -1]])
        for _ in range(2):
            passed = signal.sosfilt(self._sections, passed, zi=self._settled * passed[0])[0][::-1]
        return passed[mirrored:-mirrored]
