"""Scoring a recording. Live, replayed and offline scores all come from `Scorer.score_at`."""

import threading
from dataclasses import replace

from processing.baselines import rests_before
from processing.body_scoring import BodyScorer, check_features
from processing.fusing import FORGOTTEN_S, fused, recent_voice
from processing.model_set import ModelSet
from processing.reasons import EXPLANATIONS, Reason, VoiceUnavailableError
from processing.voice_scoring import VoiceScorer
from study.recording import Recording
from study.scores import Score
from study.signals import Span

# A team's scorers are threads. Thousands of short NumPy calls cost far more when threads hand the
# interpreter back and forth, so they take turns. A voice is analysed out of turn.
TURN = threading.Lock()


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
        voice = recent_voice(self._utterances(time_s), time_s)
        with TURN:
            return fused(self._body_at(time_s), voice, self._models.fusion)

    def _body_at(self, time_s: float) -> Score:
        """The wrist serves where there is no chest sensor, and while that gives no score."""
        streams, wrist = self._recording.streams_by(time_s), self._models.wrist
        score = self.body.score_at(time_s, model := self._models.body_for(streams))
        is_wanted = model is not wrist and score.stress is None and streams.keys() & {"bvp", "eda"}
        if wrist and is_wanted and not (other := self.body.score_at(time_s, wrist)).reason:
            score, model = other, wrist
        if model is wrist and score.stress is not None:
            return replace(score, modalities=score.modalities | {"wrist": score.stress})
        return score

    def _utterances(self, time_s: float) -> list[Score]:
        model, recording = self._models.voice, self._recording
        rests = rests_before(recording, time_s, "speaking", self._stated)
        borrowed = recording.borrowed_baseline()
        if model.relative and not (rests or (borrowed and borrowed.voice)):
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
