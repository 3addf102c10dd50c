"""The effects are planted, so these prove the plumbing and say nothing of accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from processing.learning.examples import Example, Examples
from processing.learning.fitting import Fitter
from processing.learning.judging import balanced_accuracy
from processing.learning.methods import BODY_ALONE, CONSTANT, TASK_MEAN, VOICE_ALONE, Method
from study.answers import answers_of
from study.documents import write_document
from study.errors import StresslabError
from study.folder import Study
from study.session.corrected import CorrectedSession
from tests.answering import EMOTIONS, watching
from tests.sessions import saved_session
from tests.signals import intervals_of
from workflows.models import describe_model, use_model
from workflows.pages import as_text
from workflows.score import score_recording
from workflows.training import report
from workflows.training.options import Options
from workflows.training.target import Target, labels_on_offer, target_named
from workflows.training.train import train

LENGTHS_S = 23, 86, 40, 60, 12


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    study = Study.open_or_create(tmp_path_factory.mktemp("films") / "Films")
    for seed in range(4):
        emotions = [*np.roll(["Fear", "Joy", "Joy", EMOTIONS[2]], seed).tolist(), "Joy"]
        watching(study, f"P{seed}", emotions, LENGTHS_S, seed)
    saved_session(study, "NO", intervals_of([800] * 9), permissions=["physiology"])
    return study


@pytest.fixture(scope="module")
def fear(films):
    return train(Options(source=films.folder, label="Emotion = fear", quick=True, jobs=1))


def test_fear_is_found_in_the_body_the_voice_and_their_fusion_by_trial(fear):
    for part in fear.parts.values():
        verdict = part.verdicts[part.chosen]
        assert verdict.beats_constant
        assert verdict.balanced_accuracy > 0.9
        assert part.verdicts[Method(CONSTANT)].predictions == pytest.approx(0.5)
    fusion = fear.parts["fusion"]
    assert len(fusion.examples) == len(set(fusion.examples.occasions)) == 16
    assert all(fusion.verdicts[Method(m)].beats_constant for m in (BODY_ALONE, VOICE_ALONE))
    text = as_text(report.blocks(fear))
    for words in ("predicts answers to emotion (Fear against the rest), not stress", "16 trials"):
        assert words in text


def test_windows_cover_a_clip_and_never_leave_it(films, fear):
    windows = fear.parts["body"].examples
    own = windows[windows.people == "P0"]
    with CorrectedSession(films.sessions()[1]) as session:
        starts_s = {f"labels{s.name[4:]}": s.start_s for s in session.steps() if "film" in s.name}
    assert own.ends_s - [starts_s[task] for task in own.tasks] == pytest.approx(
        [23, 60, 86, 40, 60]
    )
    rise_bpm, spread_ms = (
        own.table(relative=True)[:, own.names.index(name)] for name in ("hr_mean_bpm", "hrv_sd_ms")
    )
    assert rise_bpm == pytest.approx([14, 0, 0, 0, 0], abs=5)
    assert np.isnan(spread_ms).tolist() == [True, False, False, True, False]


def test_shuffled_labels_find_nothing(fear):
    shuffled = train(fear.options.model_copy(update={"shuffle": 0}))
    assert list(shuffled.parts) == ["body", "voice", "fusion"]
    for part in shuffled.parts.values():
        assert not any(verdict.beats_constant for verdict in part.verdicts.values())


def test_a_model_of_fear_never_passes_for_stress(films, fear):
    write_document(path := films.models_folder / "fear.model", fear.model())
    assert describe_model(path).count("(Fear against the rest), not stress.") == 3
    with pytest.raises(StresslabError, match="fear predicts answers to emotion"):
        use_model(films, path)
    assert films.live_model_file is None
    with CorrectedSession(films.sessions()[1]) as session, pytest.raises(StresslabError) as refusal:
        list(score_recording(session, model_file=path))
    assert "cannot give predicted stress" in str(refusal.value)


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("fear", 'question "fear"; choose from emotion and arousal. Left out .*: NO'),
        ("emotion", "as in emotion=Joy; it has Joy, Fear and Calm"),
        ("emotion=Fear,Rage", "it has Joy"),
        ("why", "is typed text"),
        ("mood=Joy", "is about no step"),
    ],
)
def test_a_label_that_cannot_be_learned_says_what_can(films, label, cause):
    with pytest.raises(StresslabError, match=cause):
        train(Options(source=films.folder, label=label))


def test_labels_run_from_0_to_1(films):
    with CorrectedSession(films.sessions()[1]) as session:
        emotion, arousal, *_ = answers_of(session)
    named = [target_named(label, films.sessions()) for label in labels_on_offer(films)]
    assert [t.label_of(emotion) for t in named] == [0, 1, 0, None]
    assert named[3].label_of(arousal) == 7 / 8
    assert named[3].label_of(replace(arousal, kind="dial", options=(), value=31.5)) == 0.315
    assert target_named("arousal=8, 9", films.sessions()) == Target("arousal", ("8", "9"))
    assert named[1].label_of(replace(emotion, options=("Joy", "Anger"), value="Joy")) is None


@pytest.mark.parametrize("learner", ["linear", "knn", "xgboost", TASK_MEAN])
def test_a_rare_side_is_still_found_at_50(learner):
    def examples(seed):
        labels = (np.arange(600) % 10 == 0).astype(float)
        values = 1.5 * labels + np.random.default_rng(seed).normal(size=600)
        rows = [
            Example(f"P{n // 100}", str(value > 0.75), str(n), label, [value], [0])
            for n, (label, value) in enumerate(zip(labels, values, strict=True))
        ]
        return Examples.of(["hr_mean_bpm"], rows, balanced=True)

    unseen = examples(1)
    assert balanced_accuracy(unseen, Fitter(examples(0)).predict(Method(learner), unseen)) > 0.69
