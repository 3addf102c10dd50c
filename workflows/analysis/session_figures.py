"""Working out one session's figures."""

import math
from contextlib import suppress
from pathlib import Path

from processing.body_scoring import score_times
from processing.heart import HEART_CHANNELS, measure_heart
from processing.model_set import ModelSet, lacking_channels
from study.errors import StresslabError
from study.scores import SCORE_INTERVAL_S, Score
from study.session.corrected import CorrectedSession
from workflows.analysis import cache
from workflows.analysis.records import SessionFigures
from workflows.analysis.step_figures import step_figures
from workflows.progress import Progress, part_of
from workflows.score import model_for, score_recording

_HEART_RATE_OVER_S = 10.0  # as on the console


def session_figures(path: Path, model_file: Path | None, progress: Progress) -> SessionFigures:
    state = cache.state_of(path)
    with CorrectedSession(path) as session:
        models = model_for(session, model_file)
        own_key, key = cache.key_of(model_for(session)), cache.key_of(models)
        if figures := cache.cached(path, key):
            return figures
        scores = session.scores() if key == own_key else []
        scores = scores or _scores(
            session, models, None if key == own_key else model_file, part_of(progress, 0, 0.75)
        )
        heart_rates = _heart_rates(session, part_of(progress, 0.75, 0.95))
        figures = SessionFigures(
            steps=step_figures(session, scores),
            scores=scores,
            heart_rates=heart_rates,
            model=models.summary(),
            quality=_quality(session, heart_rates),
        )
        if session.finished:
            cache.keep(path, state, own_key, key, figures)
        return figures


def _scores(
    session: CorrectedSession, models: ModelSet, model_file: Path | None, progress: Progress
) -> list[Score]:
    if lacking_channels(models.body, session.streams()) and "audio" not in session.streams():
        return []
    scores, end_s = [], max(session.end_s(), 1)
    try:
        for score in score_recording(session, model_file=model_file):
            progress(score.time_s / end_s)
            scores.append(score)
    except StresslabError:
        return []
    return scores


def _heart_rates(session: CorrectedSession, progress: Progress) -> list[tuple[float, float]]:
    if saved := session.heart_rates():
        return list({math.ceil(t / SCORE_INTERVAL_S): (t, bpm) for t, bpm in saved}.values())
    rates = []
    with suppress(StresslabError):  # an ECG with too few samples a second
        for time_s in _moments(session):
            progress(time_s / session.end_s())
            window = measure_heart(session, time_s - _HEART_RATE_OVER_S, time_s)
            if not window.problem:
                rates.append((time_s, round(window.intervals.heart_rate_bpm(), 1)))
    return rates


def _quality(session: CorrectedSession, heart_rates: list[tuple[float, float]]) -> float | None:
    if not (moments := set(_moments(session))):
        return None
    rated = {SCORE_INTERVAL_S * math.ceil(time_s / SCORE_INTERVAL_S) for time_s, _ in heart_rates}
    return round(len(moments & rated) / len(moments), 3)


def _moments(session: CorrectedSession) -> list[float]:
    """Those that could have a heart rate."""
    has_heart = set(HEART_CHANNELS) & set(session.streams())
    return score_times(_HEART_RATE_OVER_S - 1, session.end_s()) if has_heart else []
