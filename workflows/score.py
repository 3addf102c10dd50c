"""Scoring a recording after the fact."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from processing.baselines import SHORTEST_BASELINE_S, WINDOW_S
from processing.body_scoring import score_times
from processing.heart_model import HeartModel
from processing.learning.model import Estimator
from processing.model_set import ModelSet, lacking_channels, load_models
from processing.reasons import Reason
from processing.scoring import Scorer
from processing.voice_scoring import VoiceScorer
from study.errors import StresslabError
from study.events import Event
from study.folder import Study, is_study
from study.progress import Progress, unwatched
from study.recording import Recording
from study.scores import Score
from study.session.corrected import CorrectedSession
from study.session.reader import Session
from study.signals import MIC_LEVEL, Span
from workflows.parallel import in_pieces


def score_recording(
    recording: Recording,
    baseline: Span | None = None,
    model_file: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
    jobs: int | None = 1,
) -> Iterator[Score]:
    end_s, models, channels = (
        recording.end_s(),
        model_for(recording, model_file),
        recording.streams(),
    )
    if model_file and is_study(home := model_file.absolute().parent.parent):
        from workflows.models import retirement  # seldom needed, and slow to import

        if why := retirement(Study(home), model_file):
            raise StresslabError(why)
    if baseline and baseline[1] > end_s + 1:
        raise StresslabError(
            f"The baseline runs past the end of {recording.path} at {end_s:.0f} s; move it earlier."
        )
    for part in (body := models.body_for(channels), models.voice):
        card = part.card if isinstance(part, Estimator) else None
        if card and (card.simulated or not card.beats_constant):
            tell(f"About this model: {card.summary()}")
    if is_sound_alone(recording):
        if not baseline and models.voice.relative and end_s <= WINDOW_S:
            tell(f"All of {recording.path} is in its baseline, the first minute; give --baseline.")
        yield from _utterance_scores(recording.as_live(), models, baseline)
        return
    lacking = lacking_channels(body, channels)
    if lacking and (model_file or not isinstance(recording, Session)):
        what = (
            "ECG, beat intervals, pulse or skin conductance"
            if isinstance(body, HeartModel)
            else " and no ".join(lacking)
        )
        raise StresslabError(
            f"{recording.path} has no {what} (it has {', '.join(channels)}), which the model"
            " reads; give another recording or model."
        )
    if baseline and baseline[1] - baseline[0] < SHORTEST_BASELINE_S:
        raise StresslabError(f"The baseline is too short; give at least {SHORTEST_BASELINE_S:g} s.")
    scores, voice_advice = timed_scores(recording, models, baseline, jobs)
    yield from scores or [Score(round(end_s, 3), reason=Reason.WARMING_UP)]
    reasons = {score.reason for score in scores}
    if Reason.POOR_BASELINE in reasons and "" not in reasons:
        tell(
            f"The baseline of {recording.path} has too little clean, still signal, as when a sensor"
            " was not yet on; name a later rest with --baseline."
        )
    tell(voice_advice)


def timed_scores(
    recording: Recording,
    models: ModelSet,
    baseline: Span | None,
    jobs: int | None,
    progress: Progress = unwatched,
) -> tuple[list[Score], str]:
    """One every 5 s, and any advice about the voice. Only a session is quick to open again."""
    times_s = score_times(0, recording.end_s())
    if not (times_s and isinstance(recording, CorrectedSession)):
        return _scores_at(recording, models, baseline, times_s)
    work = partial(_reopened_scores_at, recording.path, models, baseline)
    pieces = in_pieces(work, times_s, jobs, progress)
    advice = next((advice for _, advice in reversed(pieces) if advice), "")
    return [score for scores, _ in pieces for score in scores], advice


def is_sound_alone(recording: Recording) -> bool:
    return set(recording.streams()) - {MIC_LEVEL} == {"audio"} and not recording.guided


def model_for(recording: Recording, model_file: Path | None = None) -> ModelSet:
    """A session is scored by the models that it ran with, so its scores outlast an update."""
    kept = recording.kept_model() if isinstance(recording, Session) and not model_file else None
    return ModelSet.model_validate_json(kept) if kept else load_models(model_file)


def model_event(models: ModelSet) -> Event:
    """As one string, so that those who only list a session's events need not parse its arrays."""
    details = {
        "summary": models.summary(wrist_alone=False),
        "wrist_summary": models.summary(wrist_alone=True),
        "shipped": isinstance(models.body, HeartModel),
    }
    return Event(0, "model", details | {"json": models.model_dump_json()})


def _reopened_scores_at(
    path: Path, models: ModelSet, baseline: Span | None, times_s: Sequence[float]
) -> tuple[list[Score], str]:
    with CorrectedSession(path) as session:
        return _scores_at(session, models, baseline, times_s)


def _scores_at(
    recording: Recording, models: ModelSet, baseline: Span | None, times_s: Sequence[float]
) -> tuple[list[Score], str]:
    scorer = Scorer(recording.as_live(), models, baseline)
    return list(map(scorer.score_at, times_s)), scorer.voice_advice


def _utterance_scores(recording: Recording, models: ModelSet, baseline: Span | None) -> list[Score]:
    scorer, end_s = VoiceScorer(recording, baseline, models.voice.embedding), recording.end_s()
    spoken = scorer.spoken(0, end_s + 2)  # a silence past the end closes the last one
    scores = [scorer.score(utterance, models.voice) for utterance in spoken]
    inside = [
        replace(score, time_s=min(score.time_s, math.floor(1000 * end_s) / 1000))
        for score in scores
    ]
    return inside or [Score(round(end_s, 3), reason=Reason.NO_SPEECH)]
