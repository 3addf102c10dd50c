"""Joining the body's score and the voice's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from processing.heart_model import Z_FOR_80_PERCENT
from processing.learning.model import Estimator
from study.scores import Score

FRESH_S, FORGOTTEN_S = 10.0, 60.0
_HALF_LIFE_S = 15.0
# Near 0 and 100 an interval is narrow only because the scale ends, so no part is trusted beyond
# this. The voice's is wider: what it learned from is further from a session than the heart's.
_LEAST_BODY_SD, _LEAST_VOICE_SD = 8.0, 12.0


class Estimate(NamedTuple):
    stress: float
    low: float
    high: float

    def variance(self, least_sd: float) -> float:
        return max(least_sd, (self.high - self.low) / (2 * Z_FOR_80_PERCENT)) ** 2


class RecentVoice(NamedTuple):
    estimate: Estimate
    freshness: float  # from 1 down to 0, by the age of the latest utterance


def recent_voice(utterances: Sequence[Score], time_s: float) -> RecentVoice | None:
    """The last minute's utterances, the later weighing more."""
    rows = [
        (time_s - s.time_s, s.stress, s.low, s.high) for s in utterances if s.stress is not None
    ]
    table = np.array([row for row in rows if 0 <= row[0] < FORGOTTEN_S], float).reshape(-1, 4)
    if not len(table):
        return None
    ages_s = table[:, 0]
    mean = np.average(table[:, 1:], axis=0, weights=0.5 ** (ages_s / _HALF_LIFE_S))
    freshness = float(np.interp(ages_s.min(), (FRESH_S, FORGOTTEN_S), (1, 0)))
    return RecentVoice(Estimate(*mean.round(1).tolist()), freshness)


def fused(body: Score, voice: RecentVoice | None, fusion: Estimator | None) -> Score:
    """Either alone will do. With neither, the body says why."""
    if voice is None:
        return body
    spoken, freshness = voice
    modalities = body.modalities | {"voice": spoken.stress}
    if body.stress is None or body.low is None or body.high is None:
        widened = spoken.stress + np.subtract(spoken, spoken.stress) / math.sqrt(freshness)
        return _score(body.time_s, widened, modalities)
    felt = Estimate(body.stress, body.low, body.high)
    if fusion is None:
        return _score(body.time_s, by_uncertainty(felt, voice), modalities)
    learned = fusion.score(np.array([felt.stress, spoken.stress]) / 100)
    mixed = np.average([learned, felt], axis=0, weights=(freshness, 1 - freshness))
    return _score(body.time_s, mixed, modalities)


def by_uncertainty(body: Estimate, voice: RecentVoice) -> Estimate:
    """Each weighs by the inverse of its variance. Where they disagree, the interval is wider."""
    parts = np.array([body, voice.estimate])
    weights = (
        1 / body.variance(_LEAST_BODY_SD),
        voice.freshness / voice.estimate.variance(_LEAST_VOICE_SD),
    )
    stress, low, high = np.average(parts, axis=0, weights=weights).tolist()
    apart = Z_FOR_80_PERCENT * math.sqrt(np.average((parts[:, 0] - stress) ** 2, weights=weights))
    return Estimate(
        stress, stress - math.hypot(stress - low, apart), stress + math.hypot(high - stress, apart)
    )


def _score(time_s: float, estimate: ArrayLike, modalities: dict[str, float]) -> Score:
    stress, low, high = np.clip(estimate, 0, 100).round(1).tolist()
    return Score(time_s, stress, low, high, modalities=modalities)
