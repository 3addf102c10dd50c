"""Beat-to-beat intervals: which are normal, and the rates that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy import ndimage

from study.signals import Floats, Mask

_SHORTEST_MS, LONGEST_MS = 270.0, 2000.0  # 222 and 30 beats a minute


@dataclass(frozen=True)
class Intervals:
    """Normal intervals only: none spans a gap, and none touches a premature or a missed beat."""

    lengths_ms: Floats
    changes_ms: Floats  # each interval less the one before it; NaN where that one is not normal
    ends_s: Floats  # counted from any origin

    @classmethod
    def joined(cls, parts: Sequence[Intervals] = ()) -> Intervals:
        return cls(
            np.concatenate([[], *(part.lengths_ms for part in parts)]),
            np.concatenate([[], *(part.changes_ms for part in parts)]),
            np.concatenate([[], *(part.ends_s for part in parts)]),
        )

    @classmethod
    def among(cls, lengths_ms: Floats, normal: Mask) -> Intervals:
        changes_ms = np.diff(np.where(normal, lengths_ms, np.nan), prepend=np.nan)
        return cls(lengths_ms[normal], changes_ms[normal], lengths_ms.cumsum()[normal] / 1000)

    def __len__(self) -> int:
        return len(self.lengths_ms)

    def heart_rate_bpm(self) -> float:
        return 60_000 / float(self.lengths_ms.mean())

    def rmssd_ms(self) -> float:
        changes_ms = self.changes_ms[~np.isnan(self.changes_ms)]
        return float(np.sqrt(np.mean(changes_ms**2))) if len(changes_ms) else 0.0

    def covered_s(self) -> float:
        return float(self.lengths_ms.sum()) / 1000


def normal_intervals(lengths_ms: Floats, measured: Mask) -> Intervals:
    """Keep the intervals that fit their neighbours. `measured` is False where one spans a fault.

    The tolerance follows the person's own variability, so a steady heart shows a slightly early
    beat and deep breathing is not mistaken for one.
    """
    normal = measured & (lengths_ms > _SHORTEST_MS) & (lengths_ms < LONGEST_MS)
    plausible = lengths_ms[normal]
    if len(plausible) > 2:
        local = ndimage.median_filter(plausible, 7, mode="mirror")
        usual_change = median(np.abs(np.diff(plausible)).tolist())
        tolerance = np.clip(5 * usual_change, 0.08 * local, 0.25 * local)
        early = plausible < local - tolerance
        odd = early | (plausible > local + tolerance)
        odd[1:] |= early[:-1]  # the pause after a premature beat, however slight
        normal[normal] = ~odd
    return Intervals.among(lengths_ms, normal)
