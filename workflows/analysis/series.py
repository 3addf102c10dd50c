"""A session's scores and heart rates, every 5 s. A long one is worked out in pieces."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from processing.body_scoring import score_times
from processing.heart import measure_heart
from processing.model_set import ModelSet, lacking_channels
from study.errors import StresslabError
from study.progress import Progress
from study.scores import Score
from study.session.corrected import CorrectedSession
from study.signals import heart_channels
from workflows.analysis.device_rate import DeviceRate
from workflows.parallel import in_pieces
from workflows.score import is_sound_alone, score_recording, timed_scores

Rates = list[tuple[float, float]]

_HEART_RATE_OVER_S = 10.0  # as on the console


def fresh_scores(
    session: CorrectedSession,
    models: ModelSet,
    model_file: Path | None,
    jobs: int | None,
    progress: Progress,
) -> list[Score]:
    """Empty if the models have nothing to read."""
    streams = session.streams()
    if lacking_channels(models.body_for(streams), streams) and "audio" not in streams:
        return []
    with suppress(StresslabError):
        if is_sound_alone(session):
            return list(score_recording(session, model_file=model_file))
        return timed_scores(session, models, None, jobs, progress)[0]
    return []


def fresh_heart_rates(session: CorrectedSession, jobs: int | None, progress: Progress) -> Rates:
    with suppress(StresslabError):  # an ECG with too few samples a second
        pieces = in_pieces(partial(_rates_at, session.path), heart_moments(session), jobs, progress)
        return [rate for piece in pieces for rate in piece]
    return []


def device_rates(session: CorrectedSession) -> Rates:
    device = DeviceRate(session)
    rates = ((t, device.bpm(t - _HEART_RATE_OVER_S, t)) for t in score_times(0, session.end_s()))
    return [(time_s, bpm) for time_s, bpm in rates if bpm is not None]


def heart_moments(session: CorrectedSession) -> list[float]:
    """Those that could have a heart rate from beats."""
    has_heart = heart_channels(session.streams())
    return score_times(_HEART_RATE_OVER_S - 1, session.end_s()) if has_heart else []


def _rates_at(path: Path, times_s: Sequence[float]) -> Rates:
    with CorrectedSession(path) as session:
        windows = ((t, measure_heart(session, t - _HEART_RATE_OVER_S, t)) for t in times_s)
        return [(t, round(w.intervals.heart_rate_bpm(), 1)) for t, w in windows if not w.problem]
