"""Networks are trained with PyTorch, and score here without it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from processing.body_scoring import BodyScorer
from processing.features.embeddings import installed
from processing.learning import ensembles
from processing.learning.examples import Example, Examples
from processing.learning.model import Estimator
from processing.model_set import load_models
from study.errors import StresslabError
from study.formats import open_recording
from tests.deep import run_with_torch, with_torch
from tests.voices import clips_of
from tests.wrists import wrist
from workflows.features import SETS
from workflows.training.options import Options
from workflows.training.train import train
from workflows.weights import install_weights


@pytest.mark.timeout(600)
def test_onnx_scores_as_pytorch_predicts(shared, tmp_path):
    folder = shared / "data/wrist-stroop-interview"
    people = "S12", "S13", "S14", "S15"
    rows = [
        (person, folder / f"{person}.zip", *phase)
        for person in people
        for phase in (("rest", 120, 420, 0), ("interview", 1440, 1680, 1))
    ]
    columns = ["subject", "file", "phase", "start_s", "end_s", "stress"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "labels.csv")
    said = run_with_torch(Path(__file__).with_name("with_torch.py"), tmp_path / "labels.csv")
    endings = "_ResNet50", "layer3.22.bn1.bias does not fit", "not numbers", "no whole file"
    assert all(words in line for words, line in zip(endings, said.splitlines(), strict=True))
    by_torch = np.load(tmp_path / "torch.npz")
    scorer = BodyScorer(wrist(shared), (120, 180))
    # Live, a minute's past includes the time between the two phases, which training never saw.
    for learner, same in (("attention-sampling", slice(None)), ("over-time", slice(-3, None))):
        model = Estimator.model_validate_json(text := (tmp_path / f"{learner}.json").read_text())
        scores = [scorer.score_at(end_s, model).stress for end_s in by_torch["ends_s"][same]]
        assert scores == pytest.approx(100 * by_torch[learner][same], abs=0.051)
    assert len({tuple(by_torch[name]) for name in by_torch}) == 6
    assert np.ptp(by_torch["attention-sampling"]) > 0.01
    networks = [m.predictor.onnx for m in model.members if m.predictor.kind == "network"]
    assert len(networks) == 2
    assert not any(b"site-packages" in onnx or b"attention.py" in onnx for onnx in networks)
    assert "torch" not in sys.modules
    with pytest.raises(ValidationError, match="its network is damaged"):
        Estimator.model_validate_json(text.replace('"onnx":"', '"onnx":"AAAA'))
    assert "Where each signal looks in the other" in (tmp_path / "report.html").read_text("utf-8")


def test_a_stack_finds_the_member_that_knows_and_the_past_that_helps():
    random = np.random.default_rng(0)
    labels = np.repeat(random.integers(0, 2, 40), 20).astype(float)
    rows = [
        Example(
            str(i // 80), "", str(i // 20), label, np.zeros(0), np.zeros(0), str(i // 80), 60 * i
        )
        for i, label in enumerate(labels)
    ]
    examples = Examples.of([], rows)
    predictions = np.c_[random.random(800), labels + random.normal(0, 0.6, 800)]
    assert ensembles.best_member(np.c_[1 - labels, labels], examples) == 1
    slopes = ensembles.stack(predictions, examples, ensembles.LAGS_S).line.slopes
    assert slopes[::2].max() < 0.08 < slopes[1::2].min()
    (before,) = ensembles.earlier(predictions, examples, [60])
    assert np.isnan(before[::80]).all()  # no recording's past is another's
    assert (before[1] == predictions[0]).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"learner": "stresnet"}, "needs PyTorch"),
        ({"learner": "voting", "baseline": False}, "against its baseline"),
        ({"voice_features": "vggish"}, "VGGish’s weights are not installed"),
    ],
)
def test_the_base_install_says_what_is_lacking(tmp_path, options, cause):
    with pytest.raises(StresslabError, match=cause):
        Options(source=tmp_path, **options).checked()


def test_a_folder_with_no_weights_is_named(tmp_path):
    for source, cause in ((None, "no weights on the hub"), (tmp_path, "no file of weights")):
        with pytest.raises(StresslabError, match=cause):
            install_weights("vggish", source, print)


@pytest.mark.thorough
def test_resnet_from_the_hub_embeds_speech_to_export_and_to_learn_from(shared, tmp_path, stresslab):
    assert stresslab("weights", "resnet50", env=with_torch()).returncode == 0
    clips = clips_of(shared).query("label in ('anger', 'boredom') and duration_s < 2.4")
    clips = clips.groupby(["speaker", "label"]).head(1)
    files = [shared / "data/voice-arousal" / name for name in clips.file]
    with open_recording(files[0]) as recording:
        first, *_ = SETS["wemac-resnet50"].rows(recording)
    assert (first.end_s, first.values.shape) == (1, (2048,))

    table = {"subject": clips.speaker, "file": files, "stress": clips.label == "anger"}
    pd.DataFrame(table).to_csv(path := tmp_path / "labels.csv", index=False)
    model = train(Options(source=path, voice_features="resnet50", quick=True, jobs=1)).model()
    assert model.voice.card.balanced_accuracy > 0.8
    (path := tmp_path / "a.model").write_text(model.model_dump_json())
    assert load_models(path).voice.embedding == installed("resnet50")
    assert stresslab("score", files[0], "--model", path).stdout.splitlines()[1].split(",")[2]
    installed("resnet50").file.write_bytes(b"cut short")
    assert (
        "is damaged; install" in stresslab("features", files[0], "--set", "wemac-resnet50").stderr
    )
    installed("resnet50").file.unlink()
    assert "not installed here" in stresslab("score", files[0], "--model", path).stderr
