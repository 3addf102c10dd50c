"""A session's scores and heart rates, every 5 s. A long one is worked out in pieces."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from processing.body_scoring import score_times
from processing.heart import measure_heart
from processing.model_set import ModelSet, lacking_channels
from processing.networks import CORES
from processing.scoring import Scorer
from study.errors import StresslabError
from study.progress import Progress
from study.scores import Score
from study.session.corrected import CorrectedSession
from study.signals import heart_channels
from workflows.analysis.device_rate import DeviceRate
from workflows.parallel import in_parallel
from workflows.score import is_sound_alone, score_recording

Rates = list[tuple[float, float]]
Row = TypeVar("Row")

_HEART_RATE_OVER_S = 10.0  # as on the console
_MOST_IN_A_PIECE, _WORTH_A_PROCESS = 720, 180  # moments: an hour, and a quarter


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
        work = partial(_scores_at, session.path, models)
        return _in_pieces(work, score_times(0, session.end_s()), jobs, progress)
    return []


def fresh_heart_rates(session: CorrectedSession, jobs: int | None, progress: Progress) -> Rates:
    with suppress(StresslabError):  # an ECG with too few samples a second
        return _in_pieces(partial(_rates_at, session.path), heart_moments(session), jobs, progress)
    return []


def device_rates(session: CorrectedSession) -> Rates:
    device = DeviceRate(session)
    rates = ((t, device.bpm(t - _HEART_RATE_OVER_S, t)) for t in score_times(0, session.end_s()))
    return [(time_s, bpm) for time_s, bpm in rates if bpm is not None]


def heart_moments(session: CorrectedSession) -> list[float]:
    """Those that could have a heart rate from beats."""
    has_heart = heart_channels(session.streams())
    return score_times(_HEART_RATE_OVER_S - 1, session.end_s()) if has_heart else []


def _in_pieces(
    work: Callable[[Sequence[float]], list[Row]],
    times_s: Sequence[float],
    jobs: int | None,
    progress: Progress,
) -> list[Row]:
    count = math.ceil(len(times_s) / _MOST_IN_A_PIECE)
    if jobs is None:  # as many as keep every core busy to the end
        count = min(math.ceil(count / CORES) * CORES, math.ceil(len(times_s) / _WORTH_A_PROCESS))
    pieces = np.array_split(times_s, max(1, count))
    tasks = [partial(work, piece.tolist()) for piece in pieces]
    return [row for piece in in_parallel(tasks, jobs, progress) for row in piece]


def _scores_at(path: Path, models: ModelSet, times_s: Sequence[float]) -> list[Score]:
    with CorrectedSession(path) as session:
        return list(map(Scorer(session.as_live(), models).score_at, times_s))


def _rates_at(path: Path, times_s: Sequence[float]) -> Rates:
    with CorrectedSession(path) as session:
        windows = ((t, measure_heart(session, t - _HEART_RATE_OVER_S, t)) for t in times_s)
        return [(t, round(w.intervals.heart_rate_bpm(), 1)) for t, w in windows if not w.problem]
