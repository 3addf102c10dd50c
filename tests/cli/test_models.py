import io
import json

import numpy as np
import opensmile
import pandas as pd
import pytest
import soundfile

from processing.features.body import VEST_NAMES
from tests.voices import RATE_HZ, balanced, credits, joined


def table(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def test_train_reports_and_its_model_scores(stresslab, shared, tmp_path):
    folder = shared / "data/ecg-subtraction"
    done = stresslab("train", folder, "--quick", cwd=tmp_path)
    assert "the model beats a constant" in done.stdout
    for words in ("Task mean", "e34"):
        assert words in done.stdout
    model = json.loads((path := tmp_path / "ecg-subtraction.model").read_text())
    assert model["body"]["card"]["balanced_accuracy"] > 0.8
    assert "data:image/png" in path.with_suffix(".html").read_text("utf-8")

    scores = table(stresslab("score", folder / "e00.edf", "--model", path)).set_index("time_s")
    assert scores.stress[240] > 50 > scores.stress[170]
    assert "is there already" in stresslab("train", folder, "--out", path).stderr


def test_features_are_one_fixed_list_in_the_order_given(stresslab, shared):
    paths = [shared / "data/ecg-subtraction/e00.edf", shared / "data/driving/drive05.csv.gz"]
    done = stresslab("features", paths[0], "missing.edf", paths[1], "--jobs", 2)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    found = pd.read_csv(io.StringIO(done.stdout))
    assert list(found) == ["recording", "time_s", *VEST_NAMES]
    ecg, drive = (found[found.recording == str(path)] for path in paths)
    assert ecg.time_s.tolist() == list(range(60, 241, 30))
    assert ecg.hrv_rmssd_ms.notna().all() and ecg.resp_rate_per_min.isna().all()
    assert drive.hrv_rmssd_ms.isna().all() and 60 < drive.hr_mean_bpm.median() < 90


def test_voice_features_are_opensmiles(stresslab, shared):
    path = shared / "data/dialogues/dev01.flac"
    turn, ours = (
        table(stresslab("turns", path)).iloc[0],
        table(stresslab("features", path, "--set", "egemaps")),
    )
    samples = soundfile.read(path, dtype="float32")[0][
        round(turn.start_s * RATE_HZ) : round(turn.end_s * RATE_HZ)
    ]
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
    assert ours.iloc[0, 1:].tolist() == pytest.approx(
        [turn.end_s, *smile.process_signal(samples, RATE_HZ).iloc[0]], rel=1e-3
    )
    frames = table(stresslab("features", path, "--set", "lld"))
    assert (frames.shape[1], np.median(np.diff(frames.time_s))) == (27, pytest.approx(0.01))


def test_audio_alone_gets_a_row_for_each_utterance(stresslab, shared, tmp_path):
    samples, baseline_s, spans = joined(shared, "13", most=12)
    soundfile.write(path := tmp_path / "talk.wav", np.repeat(samples, 3), 3 * RATE_HZ)
    soundfile.write(quiet := tmp_path / "quiet.wav", np.zeros(20 * RATE_HZ), RATE_HZ)
    rows = table(stresslab("score", path, quiet, "--baseline", f"0:{baseline_s}"))
    assert rows.reason.iloc[-1] == "no speech"
    assert 16 <= len(rows := rows[:-1]) <= 19
    assert balanced(credits(spans, rows.time_s, rows.stress)) >= 0.85
    assert rows.body.isna().all() and rows.voice.equals(rows.stress)
