"""Telling exercise from sitting, by an accelerometer on the trunk."""

import numpy as np

from study.signals import Floats, Signal

_PER_G = {"g": 1.0, "mg": 1000.0, "m/s^2": 9.81, "m/s2": 9.81, "m/s²": 9.81}
# Walking shakes the chest by 0.15 g or more; talking and shifting in a chair by about 0.02 g.
_ACTIVE_G = 0.07


def is_active(acc: Signal) -> bool:
    """Whether most seconds of this short stretch are shaken. One change of posture is not."""
    per_second = max(2, round(acc.stream.rate_hz or 0))
    seconds = len(acc) // per_second
    if not seconds:
        return False
    values = in_g(acc)[: seconds * per_second].reshape(seconds, per_second, -1)
    return bool(np.median(np.sqrt(values.var(axis=1).sum(axis=1))) > _ACTIVE_G)


def in_g(acc: Signal) -> Floats:
    """With no unit given, gravity itself is the measure."""
    gravity = float(np.linalg.norm(acc.values.mean(axis=0)))
    return acc.values / _PER_G.get(acc.stream.unit.lower(), max(gravity, 1.0))
