"""The units and rates in which the wrist's signals can be used."""

import numpy as np

from study.formats.channels import spelled
from study.signals import Signal

LOWEST_PULSE_HZ = 15
# In lower case, as a heading's unit may come: no conductance is in seconds.
_TO_MICROSIEMENS = {"µs": 1.0, "": 1.0, "ns": 1e-3, "ms": 1e3, "s": 1e6}
_MICROMHO = "umho", "µmho", "μmho", "micromho"
_FROM_OHMS = {"ohm": 1e6, "kohm": 1e3, "mohm": 1.0}
_LEAST_US, _MOST_US = 0.001, 200


def in_microsiemens(eda: Signal) -> Signal | None:
    """None if its unit is no conductance or resistance, as raw counts and volts are not."""
    unit = eda.stream.unit.strip()
    word = unit.lower().replace("ω", "ohm").removesuffix("s")
    if (factor := _TO_MICROSIEMENS.get(spelled(unit).lower())) is not None:
        values = factor * eda.values
    elif word in _MICROMHO:
        values = eda.values
    elif word in _FROM_OHMS:
        values = _FROM_OHMS[word] / eda.values.clip(1e-3)
    else:
        return None
    # Off the skin it is zero, which says nothing of its unit.
    usual_us = np.median(values[values != 0]) if values.any() else 1
    is_plausible = usual_us < _MOST_US and (bool(unit) or usual_us > _LEAST_US)
    return Signal(eda.stream, eda.times_s, values) if is_plausible else None


def in_celsius(temp: Signal) -> Signal:
    fahrenheit = temp.stream.unit.lower().endswith(("f", "fahrenheit"))
    return Signal(temp.stream, temp.times_s, (temp.values - 32) / 1.8) if fahrenheit else temp
