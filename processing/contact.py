"""Whether a wristband is being worn."""

import numpy as np

from processing.pulse import Pulse
from processing.skin import COLDEST_SKIN_C, touching
from processing.units import in_celsius, in_microsiemens
from study.recording import Recording
from study.signals import Floats, Mask, Signal

_LONGEST_OFF_S = 8.0
_BEATING_SHARE = 0.25
_BROKEN_UNDER_C = 1.0


def is_off_the_skin(recording: Recording, start_s: float, end_s: float) -> bool:
    """Two of three must fail: conductance, warmth and the pulse. One alone is a faulty sensor.

    A band that has just come off is still warm, and one with no other sensor cannot be told from a
    noisy pulse.
    """
    streams = recording.streams_by(end_s)
    open_s = cold_s = np.empty(0)
    if "eda" in streams and (eda := in_microsiemens(recording.read("eda", start_s, end_s))):
        open_s = _lasting(eda, ~touching(eda))
    if "temp" in streams:
        temp = in_celsius(recording.read("temp", start_s, end_s))
        cold_s = _lasting(temp, (temp.values > _BROKEN_UNDER_C) & (temp.values < COLDEST_SKIN_C))
    is_open, is_cold = bool(len(open_s)), bool(len(cold_s))
    if is_open == is_cold or "bvp" not in streams:
        return is_open
    # Just one has failed, so the pulse during that time decides.
    start_s, end_s = (open_s if is_open else cold_s)[[0, -1]]
    if not (bvp := recording.read("bvp", start_s, end_s)):
        return True
    if is_cold and "eda" in streams:  # a cold hand that sweats needs only a trace of a pulse
        return Pulse(bvp).rate_bpm is None
    return bool(Pulse(bvp).intervals.covered_s() < _BEATING_SHARE * (end_s - start_s))


def _lasting(signal: Signal, failing: Mask) -> Floats:
    """The times of those samples, if they are more than a slip."""
    is_lasting = failing.sum() * signal.stream.period_s >= _LONGEST_OFF_S
    return signal.times_s[failing] if is_lasting else np.empty(0)
