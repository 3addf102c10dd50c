"""Scoring a recording. Live, replayed and offline scores all come from `Scorer.score_at`."""

from processing.baselines import rests_before
from processing.body_scoring import BodyScorer, check_features
from processing.fusing import FORGOTTEN_S, fused, recent_voice
from processing.model_set import ModelSet
from processing.reasons import EXPLANATIONS, Reason, VoiceUnavailableError
from processing.voice_scoring import VoiceScorer
from study.recording import Recording
from study.scores import Score
from study.signals import Span


class Scorer:
    """A score depends only on what the recording holds before its time; the rest is a cache."""

    def __init__(
        self, recording: Recording, models: ModelSet, baseline: Span | None = None
    ) -> None:
        for part in filter(None, (models.body, models.wrist)):
            check_features(part)
        self._recording, self._models, self._stated = recording, models, baseline
        self.body = BodyScorer(recording, baseline)
        self.voice = VoiceScorer(recording, baseline, models.voice.embedding)
        self.voice_advice = ""  # why speech gets no score, where someone could put that right

    def score_at(self, time_s: float) -> Score:
        body = self.body.score_at(time_s, self._models.body_for(self._recording.streams_by(time_s)))
        return fused(body, recent_voice(self._utterances(time_s), time_s), self._models.fusion)

    def _utterances(self, time_s: float) -> list[Score]:
        model, recording = self._models.voice, self._recording
        if model.relative and not rests_before(recording, time_s, "speaking", self._stated):
            tasks = (
                s for s in recording.steps() if s.spoken and not s.baseline and s.start_s < time_s
            )
            missed = "audio" in recording.streams() and any(tasks)
            self.voice_advice = "The voice is not scored without a speaking baseline." * missed
            return []
        try:
            scores = [
                self.voice.score(s, model) for s in self.voice.spoken(time_s - FORGOTTEN_S, time_s)
            ]
        except VoiceUnavailableError as error:
            self.voice_advice = str(error)
            return []
        if scores:
            poor = scores[-1].reason == Reason.POOR_VOICE_BASELINE
            self.voice_advice = EXPLANATIONS[Reason.POOR_VOICE_BASELINE] * poor
        return scores
