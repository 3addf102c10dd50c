import io
import json

import krippendorff
import numpy as np
import pandas as pd
import pytest

from tests.known_truth import RATERS, concordance_with_truth, task_table
from tests.speech_truth import share_right


def table(done):
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def test_turns_names_a_bad_file_and_prints_the_others(stresslab, shared, tmp_path):
    dialogue = shared / "data/dialogues/dev01.flac"
    (tmp_path / "notes.wav").write_text("no sound")
    done = stresslab("turns", tmp_path / "notes.wav", dialogue)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "notes.wav is not sound" in done.stderr
    turns = pd.read_csv(io.StringIO(done.stdout))
    assert list(turns) == ["recording", "start_s", "end_s"]
    assert set(turns.recording) == {str(dialogue)}
    assert share_right(turns[["start_s", "end_s"]].to_numpy(), dialogue) > 0.9


def test_raw_logs_of_real_raters_merge_to_the_truth(stresslab, shared):
    figures = []
    for task in "AB":
        merged = table(
            stresslab("ratings", "merge", *(shared / f"data/raters/raw_task{task}").iterdir())
        )
        figures.append(concordance_with_truth(merged.corrected_mean, task_table(shared, task)))
    assert np.mean(figures) >= 0.82


def test_agreement_of_a_wide_table(stresslab, shared):
    done = stresslab(
        "ratings", "agreement", shared / "data/raters/taskB_10hz.csv", "--only", "ANN*", "--json"
    )
    found, frames = json.loads(done.stdout), task_table(shared, "B")[RATERS].to_numpy().T
    assert list(found["raters"]) == RATERS
    theirs = krippendorff.alpha(frames, level_of_measurement="interval")
    assert found["frames"]["alpha"] == pytest.approx(theirs, abs=0.001)


def test_import_merge_and_export(stresslab, shared, tmp_path):
    carma, study = sorted((shared / "data/annotation-files/carma").glob("2F*.xlsx")), tmp_path / "s"
    assert "now uses its scale" in stresslab("ratings", "import", study, *carma).stderr
    expected = np.mean([pd.read_excel(path).Rating for path in carma])
    turns = table(stresslab("ratings", "merge", study, "--turns"))
    assert (turns.raters[0], turns.plain_mean[0]) == (4, pytest.approx(expected))
    assert "Krippendorff" in stresslab("ratings", "agreement", study).stdout
    assert (
        stresslab("ratings", "export", study, tmp_path / "out", "--format", "NOVA").returncode == 0
    )
    shown = table(
        stresslab("ratings", "show", tmp_path / "out/2F10_08/rating.speech.plain_mean.annotation")
    )
    assert shown.value.mean() == pytest.approx(expected)
