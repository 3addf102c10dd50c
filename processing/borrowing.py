"""Taking a person's baseline from an earlier session."""

import math
from dataclasses import astuple

import numpy as np

from processing.body_scoring import BodyScorer
from processing.features import voice
from processing.features.body import GROUP_OF
from processing.features.embeddings import Weights
from processing.reasons import VoiceUnavailableError
from processing.voice_scoring import VoiceScorer
from study.field import BorrowedBaseline
from study.recording import Recording
from study.signals import Floats


def borrow_baseline(earlier: Recording, weights: Weights | None) -> BorrowedBaseline:
    """With every feature, so that any model can be used on the session later."""
    body, end_s, names = BodyScorer(earlier), earlier.end_s() + 2, list(GROUP_OF)
    intervals = body.baseline_at(end_s)
    fields = astuple(intervals) if intervals else ()
    try:
        spoken = VoiceScorer(earlier, None, weights).baseline_at(end_s, end_s)
    except VoiceUnavailableError:
        spoken = None
    return BorrowedBaseline(
        earlier.path.name,
        [[None if math.isnan(value) else value for value in part.tolist()] for part in fields],
        _known(names, body.resting_features(end_s + 60, names)),
        {} if spoken is None else _known(voice.utterance_names(weights), spoken),
    )


def _known(names: list[str], values: Floats) -> dict[str, float]:
    return {name: float(v) for name, v in zip(names, values, strict=True) if np.isfinite(v)}
