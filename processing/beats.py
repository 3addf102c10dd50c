"""Finding heartbeats in an ECG of any usual rate, unit or polarity.

The method follows Pan and Tompkins (1985): band-pass, energy envelope, adaptive threshold, T-wave
rejection and search-back. It departs from theirs so that it works on a whole stretch at once: the
threshold follows a running quantile, not a recursion, and candidates are also weighed by how much
they look like the stretch's typical beat.

The standard library's median is used for short lists, where NumPy's takes several times as long.
"""

from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from processing.filters import ZeroPhase
from study.signals import Floats, Indices, Signal

RATE_HZ = 250  # every ECG is brought to this rate, so there is one set of filters
LOWEST_RATE_HZ = 50


def _samples(seconds: float) -> int:
    return round(seconds * RATE_HZ)


_MAINS = np.vstack([signal.tf2sos(*signal.iirnotch(hz, 4, fs=RATE_HZ)) for hz in (50, 60)])


class Bands:
    """The filter that keeps a beat's shape, and the one that keeps its QRS complex."""

    def __init__(self, shape_hz: tuple[int, int], qrs_hz: tuple[int, int]) -> None:
        shape, qrs = (
            signal.butter(2, hz, "band", fs=RATE_HZ, output="sos") for hz in (shape_hz, qrs_hz)
        )
        self.shape, self.qrs = ZeroPhase(np.vstack([shape, _MAINS])), ZeroPhase(qrs)


_USUAL_BANDS = Bands((3, 35), (5, 26))
# Electrode motion lies mostly below a beat's frequencies, and muscle noise above them.
_OTHER_BANDS = Bands((8, 35), (12, 32)), Bands((3, 20), (4, 16))
_CLEAR_CONTRAST = 8

_REFRACTORY = _samples(0.22)
_T_WAVE_WITHIN = _samples(0.38)
_AROUND_PEAK = np.arange(-_samples(0.06), _samples(0.06) + 1)
_AROUND_BEAT = np.arange(-_samples(0.1), _samples(0.1) + 1)
_LEVEL_BLOCK = _samples(2)  # holds a beat at any rate above 30 a minute


@dataclass(frozen=True)
class Candidates:
    """What would be beats if the stretch is an ECG, and the evidence on whether it is."""

    times_s: Floats
    contrast: Floats  # each one's QRS energy over the energy around it
    likeness: Floats  # each one's correlation with the typical beat
    polarity: int


def clearest_candidates(ecg: Signal, polarity: int) -> Candidates:
    """In a noisy stretch, from whichever band its beats stand out of most."""

    def contrast(beats: Candidates) -> float:
        return float(np.median(beats.contrast)) if len(beats.contrast) else 0.0

    if contrast(usual := find_candidates(ecg, polarity)) > _CLEAR_CONTRAST:
        return usual
    return max(usual, *(find_candidates(ecg, polarity, b) for b in _OTHER_BANDS), key=contrast)


def find_candidates(ecg: Signal, polarity: int = 0, bands: Bands = _USUAL_BANDS) -> Candidates:
    """`polarity`, from the stretch before, settles which peak to take when R and S are alike."""
    nothing = Candidates(np.empty(0), np.empty(0), np.empty(0), polarity)
    if len(ecg) < 2 or ecg.times_s[-1] - ecg.times_s[0] < 2 or np.ptp(ecg.values) == 0:
        return nothing
    start_s, even = _evenly(ecg)
    shape = bands.shape(even, mirrored=RATE_HZ)
    qrs = bands.qrs(shape, mirrored=_samples(0.1))
    envelope = np.sqrt(np.abs(ndimage.uniform_filter1d(qrs * qrs, _samples(0.09), mode="constant")))

    peaks = signal.find_peaks(envelope, distance=_REFRACTORY)[0]
    peaks = peaks[~_are_t_waves(shape, peaks)]
    heights = envelope[peaks] / _qrs_level(envelope, peaks)
    strong = heights > 0.6
    if strong.sum() < 2:
        return nothing

    polarity = _polarity(_rows(shape, peaks[strong], _AROUND_PEAK), polarity)
    shape *= polarity
    tops = peaks + _AROUND_PEAK[_rows(shape, peaks, _AROUND_PEAK).argmax(axis=1)]
    likeness = _likeness(_rows(shape, tops, _AROUND_BEAT), strong)
    # At either end, only a beat that is plainly whole counts.
    at_edge = np.minimum(tops, len(even) - tops) < _samples(0.1)
    chosen = _choose(peaks, np.where(at_edge & (likeness < 0.9), 0, heights), likeness)

    times_s = start_s + _refined(shape, tops[chosen]) / RATE_HZ
    return Candidates(times_s, _contrast(envelope, peaks[chosen]), likeness[chosen], polarity)


def _evenly(ecg: Signal) -> tuple[float, Floats]:
    """The ECG at RATE_HZ, with straight lines over its gaps, and the time of its first sample."""
    values = (ecg.values - ecg.values[0]) / np.ptp(ecg.values)
    if (excess := round((ecg.stream.rate_hz or 0) / RATE_HZ)) > 1:
        values = ndimage.uniform_filter1d(values, excess | 1)  # odd, so that nothing shifts
    start_s, end_s = float(ecg.times_s[0]), float(ecg.times_s[-1])
    grid_s = start_s + np.arange(_samples(end_s - start_s) + 1) / RATE_HZ
    return start_s, np.interp(grid_s, ecg.times_s, values)


def _rows(values: Floats, centres: Indices, offsets: Indices) -> Floats:
    return values.take(centres[:, None] + offsets, mode="clip")


def _are_t_waves(shape: Floats, peaks: Indices) -> NDArray[np.bool_]:
    """However tall, a T wave comes soon after its beat and is far blunter."""
    sharpness = np.abs(np.diff(_rows(shape, peaks, _AROUND_PEAK[::2]), 2)).max(axis=1)
    blunt = np.zeros(len(peaks), bool)
    blunt[1:] = (np.diff(peaks) < _T_WAVE_WITHIN) & (sharpness[1:] < 0.35 * sharpness[:-1])
    return blunt


def _qrs_level(envelope: Floats, at: Indices) -> Floats:
    starts = np.arange(0, max(1, len(envelope) - _LEVEL_BLOCK // 2), _LEVEL_BLOCK)
    maxima = np.zeros(len(starts))
    np.maximum.at(maxima, np.minimum(at // _LEVEL_BLOCK, len(starts) - 1), envelope[at])
    # Below the median, since tall premature beats can top most blocks.
    level = ndimage.rank_filter(maxima, 2, size=7, mode="mirror")
    # The floor keeps a flat stretch or a gap from lowering the level to its own noise.
    level = np.maximum(level, 0.15 * median(maxima.tolist()) + 1e-9)
    return np.asarray(np.interp(at, starts + _LEVEL_BLOCK / 2, level))


def _polarity(beats: Floats, before: int) -> int:
    up, down = median(beats.max(axis=1).tolist()), -median(beats.min(axis=1).tolist())
    return 1 if up * 1.5**before >= down else -1


def _likeness(beats: Floats, strong: NDArray[np.bool_]) -> Floats:
    beats = beats - beats.mean(axis=1, keepdims=True)
    beats /= np.linalg.norm(beats, axis=1, keepdims=True) + 1e-30
    typical = np.median(beats[strong], axis=0)
    likeness: Floats = beats @ typical / (np.linalg.norm(typical) + 1e-30)
    return likeness


def _choose(peaks: Indices, heights: Floats, likeness: Floats) -> Indices:
    """The clear peaks, less the intruders, plus those that the rhythm calls for."""
    merit = np.minimum(heights, 1.0) * (0.5 + 0.5 * np.maximum(likeness, 0) ** 2)
    chosen: list[int] = []
    for i in np.flatnonzero(merit > 0.27).tolist():
        if chosen and peaks[i] - peaks[chosen[-1]] < _T_WAVE_WITHIN:
            if merit[i] < 0.6 * merit[chosen[-1]]:
                continue
            if merit[chosen[-1]] < 0.6 * merit[i]:
                chosen.pop()
        chosen.append(i)
    if len(chosen) < 4:
        return np.array(chosen, np.intp)
    return _search_back(peaks, merit, _without_intruders(peaks, merit, np.array(chosen)))


def _usual_steps(positions: Indices) -> Floats:
    steps: Floats = ndimage.median_filter(np.diff(positions).astype(float), 11, mode="mirror")
    return steps


def _without_intruders(peaks: Indices, merit: Floats, chosen: Indices) -> Indices:
    """Drop weaker peaks that split what would otherwise be one ordinary interval."""
    clear = chosen[merit[chosen] > 0.8 * np.percentile(merit[chosen], 70)]
    if len(clear) < 3 or len(clear) == len(chosen):
        return chosen
    usual = np.interp(peaks, peaks[clear[1:]], _usual_steps(peaks[clear]))
    kept = chosen.tolist()
    for i in sorted(set(kept[1:-1]) - set(clear.tolist()), key=merit.__getitem__):
        place = kept.index(i)
        before, after = kept[place - 1], kept[place + 1]
        weaker = merit[i] < 0.7 * min(merit[before], merit[after])
        if weaker and peaks[after] - peaks[before] < 1.3 * usual[i]:
            del kept[place]
    return np.array(kept)


def _search_back(peaks: Indices, merit: Floats, chosen: Indices) -> Indices:
    usual = _usual_steps(peaks[chosen])
    pending = [
        (chosen[k], chosen[k + 1], usual[k])
        for k in np.flatnonzero(np.diff(peaks[chosen]) > 1.55 * usual)
    ]
    found = chosen.tolist()
    while pending:
        before, after, step = pending.pop()
        between = np.arange(before + 1, after)
        room = np.minimum(peaks[between] - peaks[before], peaks[after] - peaks[between])
        between = between[(room > 0.5 * step) & (merit[between] > 0.11)]
        if len(between) and peaks[after] - peaks[before] > 1.55 * step:
            best = between[merit[between].argmax()]
            found.append(best)
            pending += [(before, best, step), (best, after, step)]
    return np.array(sorted(found), np.intp)


def _refined(shape: Floats, tops: Indices) -> Floats:
    """Peak positions between samples, from a parabola through each top and its neighbours."""
    left, top, right = _rows(shape, tops, np.arange(-1, 2)).T
    curvature = np.minimum(left - 2 * top + right, -1e-30)
    positions: Floats = tops + np.clip(0.5 * (left - right) / curvature, -0.5, 0.5)
    return positions


def _contrast(envelope: Floats, peaks: Indices) -> Floats:
    around = np.sort(_rows(envelope, peaks, np.arange(-_samples(0.5), _samples(0.5), 5)), axis=1)
    contrast: Floats = envelope[peaks] / (around[:, around.shape[1] // 3] + 1e-30)
    return contrast
