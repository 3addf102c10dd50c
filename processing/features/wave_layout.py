"""Where each signal lies in the row that a network reads. Stored networks depend on this."""

from dataclasses import dataclass
from itertools import accumulate

from processing.baselines import WINDOW_S


@dataclass(frozen=True)
class Wave:
    rate_hz: int
    channels: int
    sign: str  # a feature that is known whenever this wave is

    @property
    def length(self) -> int:
        return round(self.rate_hz * WINDOW_S)


# By modality. They stand in one row, in this order, and a signal that is unusable is all zeros.
WAVES = {
    "pulse": Wave(16, 2, "pulse_rate_bpm"),
    "eda": Wave(4, 3, "eda_tonic_ln"),
    "temperature": Wave(1, 2, "temp_mean_c"),
    "motion": Wave(8, 1, "activity_mean_ln"),
}
_STARTS = [0, *accumulate(wave.length * wave.channels for wave in WAVES.values())]
COLUMNS = {name: slice(*_STARTS[place : place + 2]) for place, name in enumerate(WAVES)}
WIDTH = _STARTS[-1]
