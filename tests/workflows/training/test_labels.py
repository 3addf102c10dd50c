import numpy as np
import pandas as pd
import pytest

from processing.body_scoring import BodyScorer
from processing.learning.methods import Method
from study.annotation.project import Project
from study.errors import StresslabError
from tests.annotating import rate_all, staff, take_in
from tests.signals import breathing_heart, intervals_of, recording_of
from tests.voices import clips_of
from workflows import pages
from workflows.annotation.editing import TurnEditor
from workflows.training import report
from workflows.training.labels_file import read_labels
from workflows.training.options import Options
from workflows.training.train import train

CLEAN = (
    "subject,file,phase,start_s,end_s,stress\nP1,a.edf,rest,0,90.5,0\nP1,a.edf,maths,90.5,200,1\n"
)


def labels_for(shared, tmp_path, people):
    table = pd.read_csv((folder := shared / "data/ecg-subtraction") / "labels.csv").head(2 * people)
    table["file"] = [folder / name for name in table.file]
    return table, tmp_path / "labels.csv"


@pytest.mark.parametrize(
    "text",
    [
        "Pilot, day 1\n\nFile;PARTICIPANT;Phase;Start (ms);End (ms);Stress\n\n"
        "a.edf;p1 ;Rest;0;90500;no\na.edf;P1;maths;90500;200000;YES\n;;;;;\n",
        CLEAN.replace(",", ";").replace("90.5", "90,5"),
        CLEAN.replace(",1\n", ",100\n"),
    ],
)
def test_labels_however_they_were_saved(tmp_path, text):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "other.csv").write_text(text, "utf-16")
    assert read_labels(tmp_path / "other.csv")[0] == read_labels(tmp_path / "clean.csv")[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("subject", "who", "no subject column"),
        ("end_s", "until", "no end_s column"),
        (",200,", ",20,", "line 3, the phase does not have a start before"),
        (",1\n", ",-3\n", "line 3, stress is not from 0 to 1"),
        (",1\n", ",4\n", "could run to 5, 7 or 10"),
        (",1\n", ",lots\n", 'line 3, "lots" in stress is not a number'),
    ],
)
def test_bad_labels_name_their_cause(tmp_path, old, new, cause):
    (path := tmp_path / "labels.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(StresslabError, match=cause):
        read_labels(path)


def test_too_few_people_or_equal_labels_are_explained(shared, tmp_path):
    table, path = labels_for(shared, tmp_path, 6)
    for changed, cause in (
        (table.head(4), "from 2 people"),
        (table.assign(stress=1), "is the same"),
    ):
        changed.to_csv(path)
        with pytest.raises(StresslabError, match=cause):
            train(Options(source=path, jobs=1))


@pytest.mark.thorough
def test_with_shuffled_labels_no_method_beats_the_constant(shared, monkeypatch):
    """Long steps of overlapping windows are where a leak would show most."""
    monkeypatch.setattr("workflows.training.comparison.fold_count", lambda _: 3)
    monkeypatch.setattr("workflows.training.comparison._PAPER_FOLDS", 3)
    monkeypatch.setattr("processing.learning.learners._TREES", 20)
    training = train(Options(source=shared / "data/driving", shuffle=0, jobs=1))
    comparison = training.parts["body"]
    assert len(comparison.verdicts) > 90
    assert not [method for method, verdict in comparison.verdicts.items() if verdict.beats_constant]
    assert "does NOT beat" in pages.as_text(report.blocks(training))
    # The paper's split, which does leak, finds something in the same nonsense.
    assert comparison.paper_split[
        Method("forest", ("heart", "breathing", "eda"), relative=True)
    ].beats_constant


def test_a_name_in_the_labels_stays_text_in_the_report(shared, tmp_path):
    table, path = labels_for(shared, tmp_path, 7)
    table.replace({"subject": {"e00": "<script>"}}).to_csv(path)
    page = pages.as_html("", report.blocks(train(Options(source=path, quick=True, jobs=1))))
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_voice_model_learns_from_merged_annotations(study, shared):
    clips = (
        clips_of(shared)
        .query("label in ('anger', 'boredom')")
        .groupby(["speaker", "label"])
        .head(2)
    )
    take_in(
        project := Project(study.folder),
        *(shared / "data/voice-arousal" / f for f in clips.file),
        whole=True,
    )
    angry = {}
    for track, clip in zip(project.tracks(), clips.itertuples(), strict=True):
        editor = TurnEditor(project, track)
        speaker = (
            f"Actor {clip.speaker}".swapcase() if clip.label == "anger" else f"Actor {clip.speaker}"
        )
        angry[editor.name_speaker(editor.turns[0], speaker, False).id] = clip.label == "anger"
    staff(project, "Ana")
    rate_all(project, "Ana", lambda turn: ([50], 80 if angry[turn.id] else 15))
    model = train(Options(source=study.folder, voice_learner="gaussian-process", jobs=1)).model()
    card = model.voice.card
    assert (model.body, model.voice.relative, len(card.people)) == (None, False, 10)
    assert card.beats_constant
    assert "annotators" in card.learned_from


def test_the_baseline_is_a_rest_wherever_it_lies(shared, tmp_path):
    """Last in its recording, or in a file of its own."""
    lines = {"joined": [], "apart": []}
    for person in range(5):
        rest, task = breathing_heart(150, 60 + person), breathing_heart(130, 80 + 2 * person)
        for name, lengths_ms in (("both", np.r_[task, rest]), ("task", task), ("rest", rest)):
            np.savetxt(tmp_path / f"{name}{person}.csv", lengths_ms, header="rr_ms", comments="")
        lines["joined"] += [
            f"{person},both{person}.csv,a,0,128,1",
            f"{person},both{person}.csv,b,132,278,0",
        ]
        lines["apart"] += [
            f"{person},task{person}.csv,a,0,128,1",
            f"{person},rest{person}.csv,b,0,148,0",
        ]
    for rows in lines.values():
        (path := tmp_path / "labels.csv").write_text("\n".join([CLEAN.split()[0], *rows]))
        examples = train(Options(source=path, quick=True, jobs=1)).parts["body"].examples
        rises_bpm = examples.table(relative=True)[:, 0]
        assert rises_bpm[examples.labels == 1].min() > 19
        assert np.abs(rises_bpm[examples.labels == 0]).max() < 1


def test_a_code_for_a_missing_label_is_named(shared, tmp_path):
    table, path = labels_for(shared, tmp_path, 10)
    table.loc[5, "stress"] = 99
    table.to_csv(path)
    with pytest.raises(StresslabError, match="line 7, stress is not from 0 to 1"):
        read_labels(path)


def test_a_trained_model_gives_a_stuck_strap_no_score(shared, tmp_path):
    table, path = labels_for(shared, tmp_path, 8)
    table.to_csv(path)
    model = train(Options(source=path, quick=True, jobs=1)).model().body
    scorer = BodyScorer(recording_of(intervals_of([*breathing_heart(130, 65), *[600] * 200])))
    assert scorer.score_at(125, model).stress < 50
    assert scorer.score_at(240, model).reason == "flat signal, no beats"
