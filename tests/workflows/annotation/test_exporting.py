"""What is written is read back by other people's libraries, and by Stresslab."""

import crowsetta
import numpy as np
import pandas as pd
import pympi
import pytest
from discover_utils.data.handler.file_handler import FileHandler
from praatio import textgrid
from pyannote.database.util import load_rttm

from study.annotation.project import Project
from study.errors import StresslabError
from tests.annotating import project_with_clips, rate_all, rate_like_people, staff, take_in
from workflows.annotation.editing import TurnEditor
from workflows.annotation.exporting import export
from workflows.annotation.results import results_of

SPEAKER = 'Zoë "A" & <b>'
SPANS = [(1, 3, SPEAKER), (2, 4.2, "B"), (5, 7, SPEAKER), (6, 8, SPEAKER), (9, 10, "B")]


@pytest.fixture
def project(study):
    project = project_with_clips(study, [12])
    editor = TurnEditor(project, project.tracks()[0])
    editor.drop_or_keep(editor.turns[0])
    for start_s, end_s, speaker in SPANS:
        editor.name_speaker(editor.add(start_s, end_s, 0), speaker, False)
    staff(project, "Ana", "Ben", "Çem")
    rate_like_people(project)
    return project


@pytest.fixture
def out(project, tmp_path):
    def exported(kind):
        export(project, tmp_path / kind, kind)
        return tmp_path / kind

    return exported


def test_textgrid(out):
    grid = textgrid.openTextgrid(str(out("textgrid") / "clip_01.TextGrid"), False, "error")
    found = [
        (*e[:2], tier.name.removesuffix(" (overlap 1)"))
        for tier in grid.tiers
        for e in tier.entries
    ]
    assert (sorted(found), grid.maxTimestamp) == (SPANS, 12)
    assert grid.tiers[0].entries[0].label.startswith("stress ")


@pytest.mark.filterwarnings("ignore:Parsing unknown version")
def test_elan(out):
    document = pympi.Eaf(out("elan") / "clip_01.eaf")
    found = [
        (start_ms / 1000, end_ms / 1000, document.get_parameters_for_tier(name)["PARTICIPANT"])
        for name in document.get_tier_names()
        for start_ms, end_ms, _ in document.get_annotation_data_for_tier(name)
    ]
    assert sorted(found) == SPANS


def test_audacity(out):
    labels = crowsetta.formats.seq.AudSeq.from_file(out("audacity") / "clip_01.txt")
    assert list(zip(labels.start_times, labels.end_times, labels.labels, strict=True)) == SPANS


def test_rttm(out):
    tracks = load_rttm(out("rttm") / "clip_01.rttm")["clip_01"].itertracks(yield_label=True)
    found = [(span.start, round(span.end, 3), speaker) for span, _, speaker in tracks]
    assert found == [(start, end, speaker.replace(" ", "_")) for start, end, speaker in SPANS]


@pytest.mark.parametrize("kind", ["nova", "nova-binary"])
def test_nova(out, project, kind):
    folder, second = out(kind) / "clip_01", results_of(project).turns[1]
    trace = FileHandler().load(folder / "stress.B.Çem.annotation")
    scheme, scores = trace.annotation_scheme, trace.data["score"]
    assert (scheme.sample_rate, scheme.min_val, scheme.max_val, len(scores)) == (25, 0, 100, 300)
    assert scores[50:105] == pytest.approx(second.rated.traces[2, :55])
    assert np.isnan(scores[105:225]).all()
    merged = FileHandler().load(folder / "stress.B.corrected_mean.annotation").data["score"]
    assert merged[50:105] == pytest.approx(second.merged.corrected)
    turns = FileHandler().load(folder / "turns.annotation")
    names = turns.annotation_scheme.classes
    assert [(a / 1000, b / 1000, names[str(i)]["name"]) for a, b, i, _ in turns.data] == SPANS


def test_nova_csv(out, project):
    table = pd.read_csv(out("nova-csv") / "clip_01/stress.B.Ana.csv", sep=";", header=None)
    assert table[0].to_numpy() == pytest.approx(np.arange(300) * 0.04)
    assert table[1][50:105].to_numpy() == pytest.approx(
        results_of(project).turns[1].rated.traces[0, :55]
    )


@pytest.mark.parametrize("kind", ["csv", "nova", "nova-binary", "nova-csv"])
def test_ratings_come_back_into_another_study(out, project, tmp_path, kind):
    folder, other = out(kind), Project(tmp_path / "other")
    take_in(other, tmp_path / "clips")
    take_in(other, *[folder / "turns.csv", folder / "frames.csv"] if kind == "csv" else [folder])
    ours, theirs = results_of(project).turns, results_of(other).turns
    assert [(*t.turn[2:4], t.turn.speaker) for t in theirs] == SPANS
    for index in (0, 1, 4):  # the other two overlap, which one track cannot hold
        assert theirs[index].rated.raters == ["Ana", "Ben", "Çem"]
        assert theirs[index].merged.plain == pytest.approx(ours[index].merged.plain, abs=1e-4)


def test_three_rows_make_an_exact_round_trip(study, tmp_path):
    """https://github.com/hcmlab/nova/issues/150"""
    (folder := tmp_path / "call").mkdir()
    (folder / "fear.annotation~").write_bytes(rows := b"0.1;1\r\nNaN;0\r\n0.123456;1\r\n")
    (folder / "fear.annotation").write_text(
        '<annotation><info ftype="ASCII" size="3"/><meta annotator="Ana"/>'
        '<scheme name="fear" type="CONTINUOUS" sr="25" min="0" max="1"/></annotation>'
    )
    take_in(project := Project(study.folder), folder)
    export(project, tmp_path / "out", "nova")
    assert (tmp_path / "out/call/fear.speech.Ana.annotation~").read_bytes() == rows


def test_names_stay_text_and_stay_in_the_folder(study, tmp_path):
    project = project_with_clips(study, [1], "=1+1", "../../up")
    editor = TurnEditor(project, project.tracks()[0])
    editor.name_speaker(editor.turns[0], "@SUM(A1)", False)
    for name in ("=1+1", "../../up"):
        rate_all(project, name, lambda _: ([40], 40))
    for kind in ("csv", "nova-csv"):
        export(project, tmp_path / "deep/out" / kind, kind)
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    for path in (tmp_path / "deep").rglob("*.csv"):
        cells = path.read_text().replace(";", ",").replace("\n", ",").split(",")
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    take_in(other := Project(tmp_path / "other"), tmp_path / "deep/out/csv/frames.csv")
    assert {annotator.name for annotator in other.annotators()} == {"=1+1", "../../up"}


def test_an_export_overwrites_nothing(out):
    out("csv")
    with pytest.raises(StresslabError, match="not empty"):
        out("csv")


def test_a_score_does_not_go_stale_on_a_trip_through_praat(out, project):
    before = [turn.id for turn in project.turns()]
    take_in(project, out("textgrid"))
    assert [(turn.id, turn.text) for turn in project.turns()] == [(token, "") for token in before]
