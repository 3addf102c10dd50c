"""What the scorer concludes: stress scores, and the rates and verdicts shown beside the traces."""

from dataclasses import dataclass, field
from typing import Literal

SCORE_INTERVAL_S = 5.0
MODALITIES = "body", "voice", "wrist"  # the last repeats the body's score if the wrist gave it


@dataclass(frozen=True)
class Score:
    """Stress, 0-100, for the window that ends at `time_s`; or no score and a `reason`."""

    time_s: float
    stress: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str = ""
    modalities: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """A plain judgement of one signal: a word or two, and what to do about it."""

    level: Literal["good", "waiting", "poor"]
    summary: str
    advice: str = ""


NO_DATA = Verdict("poor", "No data", "Nothing is arriving. Check the device and its range.")


@dataclass(frozen=True)
class Vitals:
    time_s: float
    heart_rate_bpm: float | None = None
    breaths_per_min: float | None = None
    baseline_bpm: float | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by stream name
