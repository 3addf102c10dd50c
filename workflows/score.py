"""Scoring a recording after the fact."""

from collections.abc import Iterator
from pathlib import Path

from processing.heart import HEART_CHANNELS
from processing.heart_model import HeartModel, load_model
from processing.reasons import Reason
from processing.scoring import SHORTEST_BASELINE_S, Scorer, score_times
from study.errors import StresslabError
from study.recording import Recording
from study.scores import Score
from study.session.reader import Session
from study.signals import Span

MODALITIES = ("heart",)


def score_recording(
    recording: Recording, baseline: Span | None = None, model_file: Path | None = None
) -> Iterator[Score]:
    end_s = recording.end_s()
    if not isinstance(recording, Session) and not set(HEART_CHANNELS) & set(recording.streams()):
        raise StresslabError(
            f"{recording.path} has no ECG or beat intervals (it has"
            f" {', '.join(recording.streams())}); give a recording that has one."
        )
    if baseline and baseline[1] - baseline[0] < SHORTEST_BASELINE_S:
        raise StresslabError(f"The baseline is too short; give at least {SHORTEST_BASELINE_S:g} s.")
    if baseline and baseline[1] > end_s + 1:
        raise StresslabError(
            f"The baseline runs past the end of {recording.path} at {end_s:.0f} s; move it earlier."
        )
    scorer = Scorer(recording.as_live(), model_for(recording, model_file), baseline)
    if times_s := score_times(0, end_s):
        return map(scorer.score_at, times_s)
    return iter([Score(round(end_s, 3), reason=Reason.WARMING_UP)])


def model_for(recording: Recording, model_file: Path | None = None) -> HeartModel:
    """A session is scored by the model that it ran with, so its scores outlast an update."""
    if model_file:
        return load_model(model_file)
    events = recording.events() if isinstance(recording, Session) else []
    kept = next((event.details for event in events if event.kind == "model"), None)
    return HeartModel.model_validate(kept) if kept else load_model()
