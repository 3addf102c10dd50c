"""Which stretches of a recording stand for the person at rest."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from study.events import EXCLUDED, BaselineRole
from study.recording import Recording
from study.signals import Span

WINDOW_S = 60.0
SHORTEST_BASELINE_S = 20.0
RESTING = re.compile("neutral|baseline|rest|sitting", re.IGNORECASE)  # how a rest’s name begins


@dataclass(frozen=True)
class Rest:
    """A baseline, less its pauses."""

    stretches: tuple[Span, ...]

    @property
    def end_s(self) -> float:
        return self.stretches[-1][1]

    def minutes(self) -> list[Span]:
        """In even parts, each as near a minute as can be."""
        return [
            part
            for start_s, end_s in self.stretches
            for part in pairwise(
                np.linspace(
                    start_s, end_s, max(1, round((end_s - start_s) / WINDOW_S)) + 1
                ).tolist()
            )
        ]


def first_part(start_s: float, end_s: float, length_s: float = WINDOW_S) -> Span:
    """Of a rest, leaving a minute to judge; or all of it, if too little would be left."""
    if end_s - start_s < WINDOW_S + 45:
        return start_s, end_s
    return start_s, start_s + min(length_s, max(WINDOW_S, end_s - start_s - WINDOW_S - 30))


def unguided_baseline(recording: Recording) -> Span:
    rest = next((s for s in recording.steps() if s.baseline and s.outcome != EXCLUDED), None)
    rest = rest or next((s for s in recording.steps() if s.label == 0), None)
    return first_part(rest.start_s, rest.end_s or math.inf) if rest else (0.0, WINDOW_S)


def rests_before(
    recording: Recording, time_s: float, role: BaselineRole, stated: Span | None
) -> list[Rest]:
    """Those that have ended, latest first. Without a protocol, it is the first minute of rest."""
    if stated or not recording.guided:
        rests = [Rest((stated or unguided_baseline(recording),))]
    else:
        # One that was ended early serves; one that was broken off to start over does not.
        steps = (s for s in recording.steps() if s.outcome in ("completed", "skipped"))
        wanted = "silent" if recording.has_open_microphone() else role
        rests = [Rest(tuple(s.stretches(math.inf))) for s in steps if s.baseline == wanted]
        rests.sort(key=lambda rest: rest.end_s)  # in the field, one may be logged late
    return [rest for rest in reversed(rests) if rest.end_s <= time_s]
