"""Statistics of a series of intervals, between heartbeats or between breaths.

Each function gives what it can and leaves out the rest. The definitions are NeuroKit2's, except
that a change is taken only between intervals that really follow each other.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import make_interp_spline

from processing.intervals import Intervals
from study.signals import Floats

Features = dict[str, float]

_SPECTRUM_RATE_HZ = 20
_BOX_SIZES = np.arange(4, 12)


def spread(intervals: Intervals) -> Features:
    lengths_ms, changes_ms = intervals.lengths_ms, _known(intervals.changes_ms)
    if len(lengths_ms) < 2:
        return {}
    least, p20, p25, median, p75, p80, most = percentiles(lengths_ms, 0, 20, 25, 50, 75, 80, 100)
    mean = lengths_ms.mean()
    sd = lengths_ms.std(ddof=1)
    mad = 1.4826 * percentiles(np.abs(lengths_ms - median), 50)[0]
    found = {"mean_ms": mean, "sd_ms": sd, "cv": sd / mean, "median_ms": median, "mad_ms": mad}
    found |= {"mcv": mad / median, "iqr_ms": p75 - p25, "p20_ms": p20, "p80_ms": p80}
    found |= {"min_ms": least, "max_ms": most}
    if len(changes_ms) > 1:
        rmssd = intervals.rmssd_ms()
        found |= {"rmssd_ms": rmssd, "sdsd_ms": changes_ms.std(ddof=1), "cvsd": rmssd / mean}
        for limit_ms in (20, 50):
            found[f"pnn{limit_ms}"] = (
                100 * np.sum(np.abs(changes_ms) > limit_ms) / (len(changes_ms) + 1)
            )
    return found


def triangular_index(intervals: Intervals) -> Features:
    bins = intervals.lengths_ms // (1000 / 128)
    return {"triangular_index": len(intervals) / np.bincount(bins.astype(int)).max()}


def band_powers(intervals: Intervals, bands_hz: dict[str, tuple[float, float]]) -> Features:
    """In ms², by Welch's method, with segments of half the stretch."""
    if len(intervals) < 8:
        return {}
    ends_s = intervals.ends_s
    grid_s = np.arange(ends_s[0], ends_s[-1], 1 / _SPECTRUM_RATE_HZ)
    even = make_interp_spline(ends_s, intervals.lengths_ms, 2)(grid_s)
    # A spline swings wildly across a gap, where a straight line adds no power.
    after = ends_s.searchsorted(grid_s).clip(1)
    in_gap = np.isnan(intervals.changes_ms[after])
    even[in_gap] = np.interp(grid_s[in_gap], ends_s, intervals.lengths_ms)
    half = len(even) // 4 * 2  # even, so that a third segment fits
    hz, density = _welch(even, half)
    bands: Features = {}
    for name, (low_hz, high_hz) in bands_hz.items():
        # Nothing slower than two cycles in a segment is measured.
        inside = (hz >= max(low_hz, 4 * _SPECTRUM_RATE_HZ / len(even)) - 1e-9) & (hz < high_hz)
        power = np.trapezoid(density[inside], hz[inside]) if inside.sum() > 1 else np.nan
        bands[name] = np.float64(power)  # which, unlike Python's float, divides by zero
    total, lf, hf = np.nansum(list(bands.values())), bands["lf"], bands["hf"]
    found = {f"{name}_ms2": power for name, power in (bands | {"total": total}).items()}
    return found | {
        "lf_hf": lf / hf,
        "lf_share": lf / total,
        "hf_share": hf / total,
        "ln_hf": np.log(hf),
    }


def poincare(intervals: Intervals) -> Features:
    paired = ~np.isnan(intervals.changes_ms)
    if paired.sum() < 3:
        return {}
    changes_ms = intervals.changes_ms[paired]
    sums_ms = 2 * intervals.lengths_ms[paired] - changes_ms
    sd1, sd2 = (series.std(ddof=1) / np.sqrt(2) for series in (changes_ms, sums_ms))
    found = {"sd1_ms": sd1, "sd2_ms": sd2, "sd1_sd2": sd1 / sd2, "ellipse_ms2": np.pi * sd1 * sd2}
    return found | {
        "csi": sd2 / sd1,
        "cvi": np.log10(16 * sd1 * sd2),
        "modified_csi": 4 * sd2**2 / sd1,
        "guzik_index": 100 * changes_ms[changes_ms > 0].sum() / np.abs(changes_ms).sum(),
        "porta_index": 100 * np.sum(changes_ms < 0) / np.sum(changes_ms != 0),
    }


def fragmentation(intervals: Intervals) -> Features:
    """Costa et al. (2017): how often the heart turns from speeding up to slowing down."""
    signs = np.sign(_known(intervals.changes_ms))
    turns = np.flatnonzero(np.diff(signs)) + 1
    if len(signs) < 4:
        return {}
    runs = np.diff(np.r_[0, turns, len(signs)])[signs[np.r_[0, turns]] != 0]
    return {
        "pip": len(turns) / (len(signs) + 1),
        "ials": np.divide(len(runs), runs.sum()),
        "pss": np.divide(runs[runs < 3].sum(), runs.sum()),
    }


def entropies(intervals: Intervals) -> Features:
    """With templates of two intervals, and a tolerance of a fifth of their standard deviation."""
    lengths_ms = intervals.lengths_ms
    if len(lengths_ms) < 8:
        return {}
    close = np.abs(lengths_ms - lengths_ms[:, np.newaxis]) <= 0.2 * lengths_ms.std(ddof=1)
    twos = close[:-1, :-1] & close[1:, 1:]
    threes = twos[:-1, :-1] & close[2:, 2:]
    approximate = np.log(twos.mean(axis=1)).mean() - np.log(threes.mean(axis=1)).mean()
    matches = np.divide(threes.sum() - len(threes), twos[:-1, :-1].sum() - len(threes))
    return {"approximate_entropy": abs(approximate), "sample_entropy": -np.log(matches)}


def fractality(intervals: Intervals) -> Features:
    lengths_ms = intervals.lengths_ms
    if len(lengths_ms) < 2 * _BOX_SIZES[-1]:
        return {}
    walk, fluctuations = np.cumsum(lengths_ms - lengths_ms.mean()), []
    for size in _BOX_SIZES.tolist():
        boxes = sliding_window_view(walk[:-1], size)[:: size // 2]
        steps = np.arange(size) - (size - 1) / 2
        fluctuations.append(
            np.mean(boxes.var(axis=1) - (boxes @ steps) ** 2 / (size * steps @ steps))
        )
    sizes = np.log(_BOX_SIZES) - np.log(_BOX_SIZES).mean()
    moves_ms, reach_ms = np.abs(np.diff(lengths_ms)), np.abs(lengths_ms - lengths_ms[0]).max()
    return {
        "dfa_alpha1": sizes @ np.log(fluctuations) / (2 * sizes @ sizes),
        "katz_dimension": np.log(len(moves_ms)) / np.log(reach_ms / moves_ms.mean()),
    }


def percentiles(values: Floats, *points: float) -> Floats:
    """NumPy's, along the last axis, at a fraction of its cost for each call."""
    ordered, places = np.sort(values).T, np.array(points) / 100 * (values.shape[-1] - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return np.asarray(below + ((above - below).T * (places % 1)).T, np.float64)


def _welch(even: Floats, size: int) -> tuple[Floats, Floats]:
    """SciPy's, which takes longer to set up than all the other features of a series together."""
    segments, taper = sliding_window_view(even, size)[:: size // 2], np.hanning(size + 1)[:-1]
    spectra = np.fft.rfft((segments - segments.mean(axis=1, keepdims=True)) * taper, 2 * size)
    density = 2 * np.mean(np.abs(spectra) ** 2, axis=0) / (_SPECTRUM_RATE_HZ * taper @ taper)
    return np.linspace(0, _SPECTRUM_RATE_HZ / 2, size + 1), density


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
