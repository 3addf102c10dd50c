import sys

import numpy as np
import pytest
import soundfile

from processing.features import voice
from processing.fusing import Estimate, RecentVoice, fused, recent_voice
from processing.model_set import load_models
from processing.scoring import Scorer
from study.events import Step
from study.formats import open_recording
from study.scores import Score
from tests.signals import breathing_heart, intervals_of, recording_of, signal_of
from tests.voices import CHANGES, RATE_HZ, balanced, credits, joined, utterance_scores


@pytest.fixture(scope="module")
def speech(shared):
    return joined(shared, "11", most=14)


@pytest.fixture
def no_opensmile(monkeypatch):
    """https://github.com/audeering/opensmile-python/issues/79"""

    class Unloadable:
        def find_spec(self, name, *_):
            if name == "opensmile":
                raise OSError("wrong ELF class")

    monkeypatch.delitem(sys.modules, "opensmile", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Unloadable(), *sys.meta_path])
    voice._extractor.cache_clear()
    yield
    voice._extractor.cache_clear()


def session_of(speech, *steps):
    """A heart at rest, and this speech from 60 s on."""
    audio = signal_of("audio", np.r_[np.zeros(60 * RATE_HZ), speech[0]], RATE_HZ)
    recording = recording_of(audio, intervals_of(breathing_heart(200, 65)))
    rests = [
        Step("rest", 0, 60, baseline="silent"),
        Step("reading", 60, 60 + speech[1], baseline="speaking", microphone=True),
    ]
    for step in rests:
        step.outcome = "completed"
    recording.guided, recording.steps = True, lambda: [*rests, *steps]
    return recording


@pytest.mark.parametrize("change", ["As recorded", "30 dB quieter", "A room that rings for 0.6 s"])
def test_aroused_speech_scores_over_50_and_calm_under(speech, change):
    samples, baseline_s, spans = speech
    scores = utterance_scores(CHANGES[change](samples, 0), baseline_s, load_models().voice)
    assert {s.reason for s in scores if s.time_s < baseline_s} == {"no baseline yet"}
    assert balanced(credits(spans, [s.time_s for s in scores], [s.stress for s in scores])) >= 0.85


def test_an_utterance_is_scored_the_same_with_nothing_after_it(speech):
    samples, baseline_s, _ = speech
    whole = utterance_scores(samples[: 25 * RATE_HZ], baseline_s, model := load_models().voice)
    cut = utterance_scores(samples[: round(whole[-2].time_s * RATE_HZ)], baseline_s, model)
    assert cut[-1].stress == whole[-2].stress > 0


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(48_000),
        np.random.default_rng(0).normal(0, 0.1, 48_000),
        0.3 * np.sin(np.arange(48_000) / 12),
        0.3
        * np.sin(np.arange(800) / 12),  # https://github.com/audeering/opensmile-python/issues/30
    ],
)
def test_silence_noise_and_tones_get_no_score(speech, sound):
    samples, baseline_s, _ = speech
    recording = np.r_[samples[: round(baseline_s * RATE_HZ)], np.zeros(RATE_HZ), sound]
    assert all(
        s.stress is None for s in utterance_scores(recording, baseline_s, load_models().voice)
    )


def test_single_words_are_too_little_until_they_add_up(speech):
    samples, baseline_s, spans = speech
    word = samples[round((spans[0][0] + 0.3) * RATE_HZ) :][: RATE_HZ // 3]
    words = np.tile(np.r_[np.zeros(RATE_HZ), word], 4)
    scores = utterance_scores(
        np.r_[samples[: round(baseline_s * RATE_HZ)], words], baseline_s, load_models().voice
    )
    reasons = [score.reason for score in scores if score.time_s > baseline_s]
    assert reasons[0] == "too little speech"
    assert "" in reasons


def test_only_the_participants_steps_are_scored(speech):
    for score_voice in (True, False):
        recording = session_of(
            speech, Step("task", 60 + speech[1], microphone=True, score_voice=score_voice)
        )
        assert ("voice" in Scorer(recording, load_models()).score_at(100).modalities) == score_voice


def test_a_score_does_not_depend_on_what_was_asked_before(speech):
    recording = session_of(speech, Step("task", 60 + speech[1], 97.3, microphone=True))
    following = Scorer(recording, load_models())
    scores = [following.score_at(time_s) for time_s in range(60, 175, 5)]
    assert scores[6] == Scorer(recording, load_models()).score_at(90) == following.score_at(90)
    assert [s.time_s for s in scores if "voice" in s.modalities][-1] in (150, 155)  # it has faded


def test_without_opensmile_the_body_is_still_scored_and_the_voice_explained(speech, no_opensmile):
    scorer = Scorer(
        session_of(speech, Step("task", 60 + speech[1], microphone=True)), load_models()
    )
    assert list(scorer.score_at(100).modalities) == ["body"]
    assert "openSMILE does not load (wrong ELF class)" in scorer.voice_advice


def test_the_surer_part_weighs_more_and_either_serves_alone():
    body, moving = Score(100, 30, 20, 40, modalities={"body": 30}), Score(100, reason="moving")
    sure, unsure = Estimate(80, 65, 95), Estimate(80, 30, 100)
    together = [fused(body, RecentVoice(*v), None) for v in ((sure, 1), (unsure, 1), (sure, 0.1))]
    assert 55 > together[0].stress > together[1].stress > together[2].stress > 30
    assert together[0].high - together[0].low > 50  # they disagree
    assert fused(body, None, None) == body
    alone, stale = (fused(moving, recent_voice([Score(t, *sure)], 100), None) for t in (98, 50))
    assert (alone.stress, alone.low, alone.reason, stale.stress) == (80, 65, "", 80)
    assert stale.low < 50
    assert fused(moving, recent_voice([Score(39, *sure)], 100), None) == moving


def test_speech_with_no_pauses_is_cut_where_the_baseline_ends(speech):
    samples, baseline_s, spans = speech
    pause = np.convolve(samples != 0, np.ones(800), "same") == 0
    start_s, end_s, _ = next(span for span in spans if span[2] == "anger")
    calm = samples[: round(baseline_s * RATE_HZ)][~pause[: round(baseline_s * RATE_HZ)]]
    angry = samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]
    scores = utterance_scores(np.r_[calm, angry], len(calm) / RATE_HZ, load_models().voice)
    assert scores[-1].stress > 80


def test_an_mp3_is_read_without_a_click_at_each_second(speech, tmp_path):
    soundfile.write(path := tmp_path / "a.mp3", speech[0][:80_000], RATE_HZ)
    with open_recording(path) as recording:
        seconds = [recording.read("audio", second, second + 1).values for second in range(5)]
    assert np.concatenate(seconds) == pytest.approx(soundfile.read(path)[0], abs=1e-3)
