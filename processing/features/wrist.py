"""Features of the pulse, skin conductance, temperature and how much a limb moves.

One that ends in `_ln` is a logarithm, so that its change from baseline is a ratio. A small floor is
added first, which keeps a sensor's noise from looking like a large ratio.
"""

import numpy as np

from processing.features.variability import Features, percentiles
from processing.movement import rhythm, shaking_g
from processing.pulse import Pulse
from processing.skin import RATE_HZ, Conductance, smoothed
from study.signals import Floats, Signal

_FEWEST_BEATS = 10


def pulse_features(pulse: Pulse) -> Features:
    if pulse.rate_bpm is None:
        return {}
    intervals, beats = pulse.intervals, pulse.beats
    found = {"rate_bpm": pulse.rate_bpm, "clarity": pulse.clarity}
    found["clean_share"] = intervals.covered_s() / np.ptp(pulse.times_s)
    if len(intervals) >= _FEWEST_BEATS:
        found |= {"sd_ms": intervals.lengths_ms.std(ddof=1), "rmssd_ms": intervals.rmssd_ms()}
        found["height_ln"] = np.log(np.median(beats.heights[beats.clean]))
        found["rise_s"] = beats.rises_s[beats.clean].mean()
    return found


def conductance_features(skin: Conductance) -> Features:
    responses, minutes = skin.responses, np.ptp(skin.times_s) / 60
    tonic_us = skin.tonic.mean()
    # A knock is over in a moment, so it hardly moves a percentile.
    (climb_us_per_s,) = percentiles(np.diff(skin.level) * RATE_HZ, 80)
    found = {
        "tonic_us": tonic_us,
        "tonic_ln": np.log(max(tonic_us, 0) + 0.05),
        "slope_us_per_min": _per_minute(skin.times_s, skin.tonic),
        "sd_ln": np.log(skin.level.std() + 0.005),
        "phasic_ln": np.log(np.abs(skin.phasic).mean() + 0.003),
        "climb_ln": np.log(max(climb_us_per_s, 0) + 0.002),
        "responses_per_min": len(responses.peaks_s) / minutes,
        "responses_ln": np.log(responses.amplitudes_us.sum() / minutes + 0.05),
    }
    if len(responses.peaks_s):
        found |= {"amplitude_us": responses.amplitudes_us.mean()}
        found |= {"rise_s": responses.rises_s.mean()}
    return found


def temperature_features(temp_c: Signal) -> Features:
    times_s, values = smoothed(temp_c)
    slope = _per_minute(times_s, values)
    return {"mean_c": values.mean(), "sd_c": values.std(), "slope_c_per_min": slope}


def activity_features(acc: Signal) -> Features:
    """None depends on which way the sensor points."""
    if not len(seconds_g := shaking_g(acc)):
        return {}
    sizes_g = [seconds_g.mean(), *percentiles(seconds_g, 20, 50)]
    found = dict(
        zip(("mean_ln", "p20_ln", "median_ln"), np.log(np.add(sizes_g, 0.005)), strict=True)
    )
    return found | {"rhythm": rhythm(acc)}


def _per_minute(times_s: Floats, values: Floats) -> float:
    centred_s = times_s - times_s.mean()
    return float(60 * centred_s @ values / (centred_s @ centred_s))
