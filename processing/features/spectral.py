"""WEMAC's 38 spectral features of each second, with the values that librosa 0.11 gives.

The paper fixes only the 20 ms frames. Of librosa's usual 128 mel bands some would be empty in
those, so there are 40; and pitch has 40 ms, since 20 cannot hold two periods of a man's voice.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from processing.speech import RATE_HZ
from study.signals import Floats, Samples

FRAME, HOP, PITCH_FRAME = RATE_HZ // 50, RATE_HZ // 100, RATE_HZ // 25
MEL_BANDS, CEPSTRA = 40, 13
PITCH_HZ = 60, 500
_MEASURES = [f"mfcc{number}" for number in range(CEPSTRA)]
_MEASURES += ["rms", "zero_crossing_rate", "centroid", "rolloff", "flatness", "pitch"]
NAMES = [f"{measure}_{statistic}" for measure in _MEASURES for statistic in ("mean", "sd")]

_FLOOR, _RANGE_DB, _ROLLOFF_SHARE, _YIN_THRESHOLD = 1e-10, 80, 0.85, 0.1
_TINY = np.finfo(np.float32).tiny
_BINS_HZ = fft.rfftfreq(FRAME, 1 / RATE_HZ).astype(np.float32)
_TAPER = signal.get_window("hann", FRAME).astype(np.float32)


@cache
def mel_filters(bands: int, frame: int) -> Samples:
    """Slaney's: triangles of equal area, evenly spaced up to 1 kHz (15 mel) and by ratio above."""
    ratio = 6.4 ** (1 / 27)
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2000) / np.log(ratio), bands + 2)
    corners_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * ratio ** (mels - 15))
    triangles = [
        np.interp(fft.rfftfreq(frame, 1 / RATE_HZ), own_hz, (0, 2 / np.ptp(own_hz), 0))
        for own_hz in sliding_window_view(corners_hz, 3)
    ]
    return np.array(triangles, np.float32).T


def spectral_features(seconds: Samples) -> Floats:
    """A row of NAMES for each row of RATE_HZ samples."""
    frames = _frames(seconds, FRAME)
    sizes = np.abs(fft.rfft(frames * _TAPER))
    powers, below = np.square(sizes), sizes.cumsum(axis=-1)
    bands_db = 10 * np.log10(np.maximum(powers @ mel_filters(MEL_BANDS, FRAME), _FLOOR))
    bands_db = np.maximum(bands_db, bands_db.max(axis=(1, 2), keepdims=True) - _RANGE_DB)
    powers = np.maximum(powers, _FLOOR)
    crossings = np.diff(np.pad(seconds < -_FLOOR, ((0, 0), (FRAME // 2,) * 2), "edge"))
    measures = np.dstack(
        [
            fft.dct(bands_db, norm="ortho")[..., :CEPSTRA],
            np.sqrt(np.vecdot(frames, frames) / FRAME),
            sliding_window_view(crossings, FRAME - 1, axis=1)[:, ::HOP].sum(axis=-1) / FRAME,
            sizes @ _BINS_HZ / (below[..., -1] + _TINY),
            _BINS_HZ[(below >= _ROLLOFF_SHARE * below[..., -1:]).argmax(axis=-1)],
            np.exp(np.log(powers).mean(axis=-1)) / powers.mean(axis=-1),
            _pitch_hz(_frames(seconds, PITCH_FRAME)),
        ]
    )
    return np.dstack([measures.mean(axis=1), measures.std(axis=1)]).reshape(len(seconds), -1)


def _frames(seconds: Samples, length: int) -> Samples:
    """Centred on each hop, with silence beyond the second's ends."""
    padded = np.pad(seconds, ((0, 0), (length // 2,) * 2))
    return sliding_window_view(padded, length, axis=1)[:, ::HOP]


def _pitch_hz(frames: Samples) -> Floats:
    """YIN (de Cheveigné and Kawahara 2002). Every frame gets a pitch, voiced or not."""
    shortest, longest = RATE_HZ // PITCH_HZ[1], -(-RATE_HZ // PITCH_HZ[0])
    size = fft.next_fast_len(PITCH_FRAME + longest, real=True)
    spectra = fft.rfft(frames, size)
    products = fft.irfft(spectra * spectra.conj(), size)
    leading = np.square(frames[..., :longest]).cumsum(axis=-1)
    leading[..., 0] = 0  # as in librosa
    differences = 2 * (products[..., :1] - products[..., 1 : longest + 1]) - leading
    usual = differences.cumsum(axis=-1) / np.arange(1, longest + 1, dtype=np.float32)
    curve = (differences / (usual + _TINY))[..., shortest - 1 :]

    # The first trough under the threshold is the first such place from which it falls no further.
    troughs = curve < _YIN_THRESHOLD
    troughs[..., :-1] &= curve[..., :-1] <= curve[..., 1:]
    places = np.where(troughs.any(axis=-1), troughs.argmax(axis=-1), curve.argmin(axis=-1))
    inner = places.clip(1, longest - shortest - 1)
    before, at, after = np.take_along_axis(curve, inner[..., None] + (-1, 0, 1), -1).T
    slope, bend = ((after - before) / 2).T, (after + before - 2 * at).T
    refinable = (inner == places) & (np.abs(slope) < np.abs(bend))
    shifts = np.divide(slope, bend, out=np.zeros_like(slope), where=refinable)
    return np.asarray(RATE_HZ / (shortest + places - shifts), np.float64)
