"""A minute of the wrist's signals as a network reads them, each at its own rate.

Levels are less the person's resting ones. A rate cannot be subtracted from a wave, so the resting
pulse rate and the resting climb of the conductance come as channels that do not vary.
"""

import numpy as np
from scipy import ndimage

from processing.features.body import Window
from processing.features.wave_layout import COLUMNS, WAVES, WIDTH
from processing.filters import on_grid
from processing.movement import in_g
from processing.pulse import levelled
from processing.skin import smoothed
from study.signals import Floats, Samples

RESTING = "pulse_rate_bpm", "eda_tonic_ln", "eda_climb_ln", "temp_mean_c"


def waves_of(window: Window, resting: Floats) -> Samples:
    """`resting` has the features in RESTING."""
    rate_bpm, tonic_ln, climb_ln, warmth_c = resting
    found: dict[str, tuple[Floats, list[Floats | float]]] = {}
    if (pulse := window.pulse) and pulse.rate_bpm:
        found["pulse"] = (
            pulse.times_s,
            [levelled(pulse.wave) * pulse.measured, (rate_bpm - 75) / 15],
        )
    if skin := window.conductance:
        climbs = np.arcsinh(np.gradient(skin.level, skin.times_s) / 0.01) / 2
        changes = np.log(skin.level.clip(0) + 0.05) - tonic_ln
        found["eda"] = skin.times_s, [changes, climbs, (climb_ln + 5) / 1.5]
    if window.temperature:
        times_s, values = smoothed(window.temperature)
        found["temperature"] = times_s, [(values - warmth_c) / 2, 10 * (values - values.mean())]
    if acc := window.signal("acc"):
        slow_g = on_grid(acc.times_s - 1 / WAVES["motion"].rate_hz, acc.times_s, in_g(acc))
        moves_g = np.linalg.norm((in_g(acc) - slow_g).reshape(len(acc), -1), axis=1)
        over = max(1, round((acc.stream.rate_hz or 1) / WAVES["motion"].rate_hz))
        moves_g = ndimage.uniform_filter1d(moves_g, over)
        found["motion"] = acc.times_s, [np.arcsinh(moves_g / 0.03)]
    row = np.zeros(WIDTH, np.float32)
    for name, (times_s, channels) in found.items():
        grid_s = window.end_s - np.arange(WAVES[name].length, 0, -1) / WAVES[name].rate_hz
        even = [np.interp(grid_s, times_s, np.broadcast_to(c, times_s.shape), 0) for c in channels]
        row[COLUMNS[name]] = np.nan_to_num(even).clip(-5, 5).ravel()
    return row
