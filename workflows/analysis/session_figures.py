"""Working out one session's figures."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from study.events import EXCLUDED
from study.progress import Progress, part_of
from study.scores import SCORE_INTERVAL_S
from study.session.corrected import CorrectedSession
from study.signals import is_wrist_alone, summary_channels
from workflows.analysis import cache, series
from workflows.analysis.device_rate import goes_by_device
from workflows.analysis.records import SessionFigures, StepFigures
from workflows.analysis.step_figures import step_figures
from workflows.score import model_for


def session_figures(
    path: Path, model_file: Path | None, progress: Progress, jobs: int | None = 1
) -> SessionFigures:
    state = cache.state_of(path)
    with CorrectedSession(path) as session:
        models = model_for(session, model_file)
        own_key, key = cache.key_of(model_for(session)), cache.key_of(models)
        if figures := cache.cached(path, key):
            return figures
        scores = session.scores() if key == own_key else []
        scores = scores or series.fresh_scores(
            session, models, model_file, jobs, part_of(progress, 0, 0.65)
        )
        saved = {_moment(time_s): (time_s, bpm) for time_s, bpm in session.heart_rates()}
        rates = list(saved.values()) or series.fresh_heart_rates(
            session, jobs, part_of(progress, 0.65, 0.95)
        )
        figures = SessionFigures(
            steps=(steps := step_figures(session, scores)),
            scores=scores,
            heart_rates=series.device_rates(session)
            if goes_by_device(session.streams())
            else rates,
            model=models.summary(wrist_alone=is_wrist_alone(session.streams())),
            quality=_quality(session, rates),
            coverage=_coverage(session, steps),
        )
        if session.finished:
            cache.keep(path, state, own_key, key, figures)
        return figures


def _moment(time_s: float) -> float:
    return SCORE_INTERVAL_S * math.ceil(time_s / SCORE_INTERVAL_S)


def _quality(session: CorrectedSession, heart_rates: list[tuple[float, float]]) -> float | None:
    if not (moments := set(series.heart_moments(session))):
        return None
    rated = {_moment(time_s) for time_s, _ in heart_rates}
    return round(len(moments & rated) / len(moments), 3)


def _coverage(session: CorrectedSession, steps: list[StepFigures]) -> dict[str, float]:
    """In the field, a signal is expected all the time from when the first came."""
    if (session.header.team or not steps) and (end_s := session.end_s()):
        left_out = summary_channels(streams := session.streams())
        left_out += ["audio"] * (not session.has_open_microphone())
        names = [name for name, stream in streams.items() if stream.channel not in left_out]
        start_s = min(session.extent(n)[0] for n in names) if names and session.header.team else 0
        span_s = end_s - start_s
        return {n: round(session.covered_s(n, start_s, end_s) / span_s, 3) for n in names if span_s}
    shares, lengths_s = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for step, figures in zip(session.steps(), steps, strict=True):
        if not (step.out_of_range or step.outcome == EXCLUDED):
            for name, share in figures.coverage.items():
                shares[name].append(share)
                lengths_s[name].append(figures.length_s)
    return {n: round(fmean(shares[n], lengths_s[n]), 3) for n in shares if any(lengths_s[n])}
