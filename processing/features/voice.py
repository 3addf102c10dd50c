"""eGeMAPS (Eyben et al. 2016) and ComParE 2016, by openSMILE.

Its licence allows non-commercial research only.
"""

import os
import sys
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from processing.features.embeddings import Weights, embedded, embedding_names
from processing.reasons import VoiceUnavailableError
from processing.speech import RATE_HZ
from study.errors import StresslabError
from study.signals import Floats, Samples

DESCRIPTOR_STEP_S = 0.01
EGEMAPS, COMPARE = "eGeMAPSv02", "ComParE_2016"
_LEVEL = "equivalentSoundLevel_dBp"
_STEADIEST_VOICE = 0.005  # a beep passes for speech at first, but its pitch never wavers this much
_USUAL_RMS = 0.05
_MOST_EMBEDDED_S = 8
_ONE_AT_A_TIME = threading.Lock()  # a team's scorers are threads, and openSMILE has global state


def _as_c_opens_it(path: str, _encoding: str) -> bytes:
    return path.encode("mbcs") if sys.platform == "win32" else os.fsencode(path)


@cache
def _extractor(level: str, family: str) -> Any:
    try:
        import opensmile

        # Its wrapper hands on the paths of its own settings as bytes(path, "ascii"), and so fails
        # under an accented folder: https://github.com/audeering/opensmile-python/issues/79
        opensmile.core.lib.bytes = _as_c_opens_it
        smile = opensmile.Smile(opensmile.FeatureSet[family], opensmile.FeatureLevel[level])
    except (ImportError, OSError, UnicodeError) as error:
        return VoiceUnavailableError(
            f"Voice cannot be analysed, since openSMILE does not load ({error}); install Stresslab"
            f" again{', in a folder with plain letters' * isinstance(error, UnicodeError)}."
        )
    return smile


def _smile(level: str, family: str = EGEMAPS) -> Any:
    with _ONE_AT_A_TIME:
        smile = _extractor(level, family)
    if isinstance(smile, StresslabError):
        raise smile
    return smile


def functional_names(family: str = EGEMAPS) -> list[str]:
    return list(_smile("Functionals", family).feature_names)


def utterance_names(weights: Weights | None) -> list[str]:
    """What a model of the voice may read: a network's embedding, or else eGeMAPS."""
    return embedding_names(weights.network) if weights else functional_names()


def places_of(names: Sequence[str], weights: Weights | None) -> list[int]:
    known = {name: place for place, name in enumerate(utterance_names(weights))}
    if unknown := set(names) - set(known):
        raise StresslabError(
            f"The model reads {min(unknown)}, which is no measure of the voice; choose another."
        )
    return [known[name] for name in names]


def descriptor_names() -> list[str]:
    return list(_smile("LowLevelDescriptors").feature_names)


def functionals(samples: Samples, family: str = EGEMAPS) -> Floats:
    """The 88, or ComParE's 6,373, of sound at RATE_HZ. All are NaN for under 60 ms of it."""
    return _analysed("Functionals", samples, family).ravel()


def descriptors(samples: Samples) -> Floats:
    """The 25 low-level ones, a row every 10 ms."""
    return _analysed("LowLevelDescriptors", samples)


def levelled_functionals(samples: Samples) -> Floats:
    """For models. openSMILE finds no pitch in quiet speech, so each utterance is brought to the
    same level first, and only the feature that is the level keeps it."""
    gain = _USUAL_RMS / max(float(samples.std()), 1e-9)
    values = functionals(samples * np.float32(gain))
    values[functional_names().index(_LEVEL)] -= 20 * np.log10(gain)
    return values


def levelled_embedding(samples: Samples, weights: Weights) -> Floats:
    """The mean over seconds spread evenly across an utterance. A short one is repeated."""
    whole = np.resize(samples * _USUAL_RMS / samples.std(), max(len(samples), RATE_HZ))
    count = min(round(len(whole) / RATE_HZ), _MOST_EMBEDDED_S)
    starts = np.linspace(0, len(whole) - RATE_HZ, count, dtype=int)
    seconds = whole[starts[:, np.newaxis] + np.arange(RATE_HZ)]
    return np.asarray(embedded(weights, seconds).mean(axis=0), np.float64)


def voiced_s(values: Floats, length_s: float) -> float:
    """How much of a sound with these functionals is a voice."""
    named = dict(zip(functional_names(), np.nan_to_num(values).tolist(), strict=True))
    if named["F0semitoneFrom27.5Hz_sma3nz_stddevNorm"] < _STEADIEST_VOICE:
        return 0.0
    return float(length_s * named["VoicedSegmentsPerSec"] * named["MeanVoicedSegmentLengthSec"])


def _analysed(level: str, samples: Samples, family: str = EGEMAPS) -> Floats:
    smile = _smile(level, family)
    # The warning is that a sound is too short, which NaN says.
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        # openSMILE turns samples into 16-bit integers, where exactly 1 would wrap round to -1.
        return np.array(smile(samples.clip(-1, 32767 / 32768), RATE_HZ)[0].T, np.float64)
