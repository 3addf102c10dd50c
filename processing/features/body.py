"""The fixed list of body features, in groups that are computed only if something reads them.

A new family is a function and a line in a table. docs/features.md says what each feature is.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter, methodcaller

import numpy as np

from processing.breathing import Breaths, find_breaths
from processing.contact import is_off_the_skin
from processing.features import variability, wrist
from processing.features.motion import AXES, STATISTICS, motion_features
from processing.features.variability import Features
from processing.heart import MOST_LOST_SHARE, HeartWindow, measure_heart
from processing.intervals import Intervals
from processing.movement import is_on_a_limb
from processing.pulse import Pulse
from processing.reasons import Reason
from processing.skin import Conductance, conductance_of, is_skin_warm
from processing.units import in_celsius
from study.recording import Recording
from study.signals import Floats, Mask, Signal, Stream, heart_channels

STEP_S = 30.0  # between windows, which so overlap by half

_HEART_BANDS_HZ = {"vlf": (0.0033, 0.04), "lf": (0.04, 0.15), "hf": (0.15, 0.4), "vhf": (0.4, 0.5)}
_BREATH_BANDS_HZ = {"lf": (0.04, 0.15), "hf": (0.15, 0.4)}
_PLAUSIBLE_BPM = 30, 220
_BEATS = "ecg", "rr"


class Window:
    """One stretch of a recording. Beats and breaths are found once, when first needed."""

    def __init__(self, recording: Recording, start_s: float, end_s: float) -> None:
        self._recording, self._start_s, self.end_s = recording, start_s, end_s
        self._needed_s = (1 - MOST_LOST_SHARE) * (end_s - start_s)

    @cached_property
    def heart(self) -> HeartWindow:
        return measure_heart(self._recording, self._start_s, self.end_s)

    @cached_property
    def breaths(self) -> Breaths | None:
        resp = self.signal("resp")
        return find_breaths(resp) if resp else None

    @cached_property
    def is_off_the_skin(self) -> bool:
        return is_off_the_skin(self._recording, self._start_s, self.end_s)

    @cached_property
    def pulse(self) -> Pulse | None:
        bvp = self._worn("bvp")
        return Pulse(bvp, self._recording.beat_fixes()) if bvp else None

    @cached_property
    def conductance(self) -> Conductance | None:
        return conductance_of(eda, self._needed_s) if (eda := self._worn("eda")) else None

    @cached_property
    def temperature(self) -> Signal | None:
        return in_celsius(temp) if (temp := self._worn("temp")) and is_skin_warm(temp) else None

    def signal(self, channel: str) -> Signal | None:
        """None if too much of it is missing."""
        if channel not in self._recording.streams():
            return None
        signal = self._recording.read(channel, self._start_s, self.end_s)
        if signal.stream.rate_hz is None:
            return signal if len(signal) > 1 and np.ptp(signal.times_s) >= self._needed_s else None
        return signal if len(signal) * signal.stream.period_s >= self._needed_s else None

    def values(self, names: Sequence[str]) -> Floats:
        """NaN where a feature is undefined."""
        found: Features = {}
        with np.errstate(all="ignore"):
            for group in dict.fromkeys(GROUP_OF[name] for name in names):
                found |= {f"{group.prefix}_{k}": v for k, v in group.compute(self).items()}
        values = np.array([found.get(name, np.nan) for name in names])
        return np.where(np.isfinite(values), values, np.nan)

    def _worn(self, channel: str) -> Signal | None:
        return signal if (signal := self.signal(channel)) and not self.is_off_the_skin else None


@dataclass(frozen=True)
class Group:
    modality: str
    prefix: str
    channels: tuple[str, ...]  # any one of them will do
    compute: Callable[[Window], Features]
    features: str  # with spaces between; a * marks one that 60 s cannot support

    def names(self, *, supported_only: bool = False) -> list[str]:
        chosen = (f for f in self.features.split() if not (supported_only and f.endswith("*")))
        return [f"{self.prefix}_{feature.rstrip('*')}" for feature in chosen]


def _heart_rate(window: Window) -> Features:
    """From the beats or, with none at all, from the rate that a device gives."""
    if not window.heart.problem:
        rates_bpm = 60_000 / window.heart.intervals.lengths_ms
        mean_bpm = window.heart.intervals.heart_rate_bpm()
    elif window.heart.problem == Reason.NO_HEART_SIGNAL and (given := window.signal("hr")):
        rates_bpm = given.values[np.digitize(given.values, _PLAUSIBLE_BPM) == 1]
        if len(rates_bpm) < (1 - MOST_LOST_SHARE) * len(given):
            return {}
        mean_bpm = float(rates_bpm.mean())
    else:
        return {}
    low, high = variability.percentiles(rates_bpm, 5, 95)
    return {"mean_bpm": mean_bpm, "sd_bpm": rates_bpm.std(ddof=1), "p5_bpm": low, "p95_bpm": high}


def _of_beats(*parts: Callable[[Intervals], Features]) -> Callable[[Window], Features]:
    return lambda window: {} if window.heart.problem else _joined(parts, window.heart.intervals)


def _of_breaths(*parts: Callable[[Intervals], Features]) -> Callable[[Window], Features]:
    return lambda window: _joined(parts, window.breaths.intervals) if window.breaths else {}


def _joined(parts: Iterable[Callable[[Intervals], Features]], intervals: Intervals) -> Features:
    return {name: value for part in parts for name, value in part(intervals).items()}


def _breathing(window: Window) -> Features:
    if not (breaths := window.breaths):
        return {}
    depths = breaths.depths
    inhaling_s = breaths.inhaling_s.mean()
    exhaling_s = breaths.exhaling_s.mean()
    found = {
        "rate_per_min": breaths.per_min,
        "depth_mean": depths.mean(),
        "depth_sd": depths.std(ddof=1),
    }
    found |= {
        "depth_cv": depths.std(ddof=1) / depths.mean(),
        "depth_per_min": depths.mean() * breaths.per_min,
    }
    return found | {
        "in_s": inhaling_s,
        "out_s": exhaling_s,
        "in_out_ratio": inhaling_s / exhaling_s,
    }


def _of[Part](
    part: Callable[[Window], Part | None], features: Callable[[Part], Features]
) -> Callable[[Window], Features]:
    return lambda window: features(found) if (found := part(window)) else {}


_SPREAD = """mean_ms sd_ms cv median_ms mad_ms mcv iqr_ms p20_ms p80_ms min_ms max_ms rmssd_ms
sdsd_ms cvsd"""
_POINCARE = "sd1_ms sd2_ms sd1_sd2"
_hrv = partial(Group, "heart", "hrv", _BEATS)
_rrv = partial(Group, "breathing", "rrv", ("resp",))
_VEST = (
    Group("heart", "hr", (*_BEATS, "hr"), _heart_rate, "mean_bpm sd_bpm p5_bpm p95_bpm"),
    _hrv(
        _of_beats(variability.spread, variability.triangular_index),
        f"{_SPREAD} pnn20 pnn50 triangular_index*",
    ),
    _hrv(
        _of_beats(partial(variability.band_powers, bands_hz=_HEART_BANDS_HZ)),
        "vlf_ms2* lf_ms2* hf_ms2 vhf_ms2 total_ms2* lf_hf* lf_share* hf_share* ln_hf",
    ),
    _hrv(
        _of_beats(variability.poincare, variability.fragmentation),
        f"{_POINCARE} ellipse_ms2 csi cvi modified_csi guzik_index porta_index pip ials pss",
    ),
    _hrv(
        _of_beats(variability.entropies, variability.fractality),
        "approximate_entropy* sample_entropy* dfa_alpha1* katz_dimension*",
    ),
    Group(
        "breathing",
        "resp",
        ("resp",),
        _breathing,
        "rate_per_min depth_mean depth_sd depth_cv depth_per_min in_s out_s in_out_ratio",
    ),
    _rrv(_of_breaths(variability.spread, variability.poincare), f"{_SPREAD} {_POINCARE}"),
    _rrv(
        _of_breaths(
            partial(variability.band_powers, bands_hz=_BREATH_BANDS_HZ), variability.entropies
        ),
        "lf_ms2* hf_ms2* lf_hf* approximate_entropy* sample_entropy*",
    ),
    *(
        Group(
            "motion",
            "angle" if channel == "quat" else channel,
            (channel,),
            _of(methodcaller("signal", channel), motion_features),
            " ".join(f"{axis}_{statistic}" for axis in axes for statistic in STATISTICS),
        )
        for channel, axes in AXES.items()
    ),
)
_WRIST = (
    Group(
        "pulse",
        "pulse",
        ("bvp",),
        _of(attrgetter("pulse"), wrist.pulse_features),
        "rate_bpm clarity clean_share sd_ms rmssd_ms height_ln rise_s",
    ),
    Group(
        "eda",
        "eda",
        ("eda",),
        _of(attrgetter("conductance"), wrist.conductance_features),
        "tonic_us tonic_ln slope_us_per_min sd_ln phasic_ln climb_ln responses_per_min responses_ln"
        " amplitude_us rise_s",
    ),
    Group(
        "temperature",
        "temp",
        ("temp",),
        _of(attrgetter("temperature"), wrist.temperature_features),
        "mean_c sd_c slope_c_per_min",
    ),
    Group(
        "motion",
        "activity",
        ("acc",),
        _of(methodcaller("signal", "acc"), wrist.activity_features),
        "mean_ln p20_ln median_ln rhythm",
    ),
)
GROUP_OF = {name: group for group in _VEST + _WRIST for name in group.names()}
VEST_NAMES, WRIST_NAMES = ([n for g in groups for n in g.names()] for groups in (_VEST, _WRIST))
SUPPORTED = [name for group in _VEST + _WRIST for name in group.names(supported_only=True)]
_AROUSAL = "heart", "pulse", "eda"


def names_for(streams: Mapping[str, Stream]) -> list[str]:
    """Those that a window supports, and that these streams give.

    A wristband's own rates repeat its pulse, and which way a hand points says nothing of stress.
    """
    channels = streams.keys() - ({"rr", "hr"} if heart_channels(streams) == ["bvp"] else set())
    unwanted = "acc" if "acc" in streams and is_on_a_limb(streams) else "activity"
    groups = ((name, GROUP_OF[name]) for name in SUPPORTED)
    return [name for name, g in groups if channels & set(g.channels) and g.prefix != unwanted]


def modalities_of(names: Iterable[str]) -> set[str]:
    return {GROUP_OF[name].modality for name in names}


def of_the_heart(names: Sequence[str]) -> Mask:
    return np.array([GROUP_OF[name].modality == "heart" for name in names])


def suffices(names: Sequence[str], values: Floats) -> Mask:
    """For each row, whether a model that reads these features can say anything.

    It can do without the others for a while, but needs the heart, the pulse or the skin's
    conductance if it reads any of them.
    """
    needed = np.array([GROUP_OF[name].modality in _AROUSAL for name in names])
    needed = needed if needed.any() else ~needed
    return np.asarray(np.isfinite(values[..., needed]).any(axis=-1), np.bool_)


def channels_for(names: Iterable[str]) -> list[tuple[str, ...]]:
    """Each entry is met by any one of its channels."""
    needs = list(dict.fromkeys(GROUP_OF[name].channels for name in names))
    return [need for need in needs if not any(set(other) < set(need) for other in needs)]
