import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.errors import StresslabError
from study.formats import group_recordings, open_source
from study.formats.bids_layout import MISSING, escaped, unescaped
from study.session.corrected import CorrectedSession
from study.session.schema import Header
from study.session.whole import write_session
from study.signals import Signal, Stream
from study.text import FORMULA_STARTS
from tests.sessions import STARTED_AT
from tests.workflows.export.planted import HOSTILE, TYPED, validated
from workflows.deviations import deviations
from workflows.export.samples import on_rows

ALL = "bids", "voice", "notes", "dates"
ECG = "sub-P01x2/ses-01/beh/sub-P01x2_ses-01_task-myprotocol_recording-ecg_physio"
# Only the lab can fill these in.
THEIRS = {"Authors", "License", "HEDVersion", "SourceDatasets", "Instructions", "CogAtlasID"}
THEIRS |= {"CogPOID", "InstitutionName", "InstitutionAddress", "InstitutionalDepartmentName"}
THEIRS |= {"TOO_FEW_AUTHORS", "StimulusPresentation"}  # the last, for a recording made elsewhere


def sources_in(folder):
    groups, left_over = group_recordings([folder])
    assert not left_over
    return {source.participant: source for source in map(open_source, groups)}


def test_the_validator_finds_nothing_that_is_ours_to_fix(exported):
    report, issues = validated(exported(*ALL))
    assert [i for i in issues if i["severity"] == "error"] == []
    assert [i for i in issues if i.get("subCode", i["code"]) not in THEIRS] == []
    assert len(report["summary"]["subjects"]) == 5


def test_export_then_import_gives_back_samples_steps_and_ratings(planted, exported, tmp_path):
    sources = sources_in(exported(*ALL))
    assert set(sources) == {"P01", "P-01", "P_01", "S1", "rehearsal1"}
    for code, source in sources.items():
        path = next(
            p for p in planted.sessions() if p.name.startswith(f"{code}_v".replace("l1", "l"))
        )
        header, copy = Header(code, **source.details["header"]), tmp_path / f"{code}.session"
        blocks, log = source.blocks(), source.events
        write_session(copy, header, STARTED_AT, source.streams, blocks, lambda _, log=log: log)
        with CorrectedSession(path) as before, CorrectedSession(copy) as after:
            assert after.steps() == before.steps()
            assert (after.fingerprint, after.origins()) == (before.fingerprint, before.origins())
            assert (header.rehearsal, source.started_at) == (
                before.header.rehearsal,
                before.started_at,
            )
            assert header.visit_notes == before.header.visit_notes
            for old, new in zip(before.streams(), source.streams, strict=True):
                was, now = before.read(old), after.read(new)
                assert np.array_equal(now.values, was.values)
                assert np.abs(now.times_s - was.times_s).max() < 2e-6
                assert (now.stream.rate_hz, now.stream.unit) == (
                    was.stream.rate_hz,
                    was.stream.unit,
                )
            if code == "rehearsal1":
                sums = [[e for e in s.events() if "answer" in e.kind] for s in (before, after)]
                assert sums[0] == sums[1] != []
            if code == "P-01":
                assert [d.reason for d in deviations(after)] == ["Paused"]
    events = sources["P-01"].events
    assert [e.details["text"] for e in events if e.kind == "note"] == [HOSTILE + TYPED[0]]
    assert [e.details["word"] for e in events if e.kind == "stroop_trial"] == ["kept", "kept"]
    assert sources["P_01"].details["participant"] == {"age": 89, "sex": "other", "group": HOSTILE}


def test_a_reader_that_knows_only_bids_stays_within_half_a_sample(planted, exported):
    base = exported("bids") / ECG
    sidecar = json.loads(base.with_suffix(".json").read_text())
    rows = pd.read_csv(f"{base}.tsv.gz", sep="\t", names=sidecar["Columns"]).dropna()
    with CorrectedSession(planted.folder / "sub-P-01/P-01_visit-1.session") as session:
        ecg = session.read("ecg")
    assert sidecar["SamplingFrequency"] == pytest.approx(250.075)
    assert np.array_equal(rows["cardiac"], ecg.values.round(3))
    grid_s = sidecar["StartTime"] + rows.index / sidecar["SamplingFrequency"]
    assert np.abs(grid_s - ecg.times_s).max() < 0.002
    steady = next(exported("bids").glob("sub-rehearsal1/*/*/*ecg_physio.json"))
    assert json.loads(steady.read_text())["Columns"] == ["cardiac"]
    assert base.with_suffix(".tsv.gz").read_bytes()[3:8] == bytes(5)  # no name, and no time


def test_simulated_sessions_are_named_as_such(exported):
    assert "SIMULATED, and not a person's data: sub-rehearsal1/ses-01." in (
        exported("bids") / "README"
    ).read_text("utf-8")
    people = pd.read_csv(exported("bids") / "participants.tsv", sep="\t")
    assert people["participant"][people["simulated"] == 1].tolist() == ["rehearsal1"]


@pytest.mark.parametrize(
    ("ending", "old", "new", "cause"),
    [
        ("_events.json", b'"sub-P01x2_ses', b'"../../../../sub-P01x2_ses', "is missing from"),
        ("_events.json", b'_version": 1', b'_version": 2', "newer Stresslab"),
        ("_events.tsv", b"\texercise\t", b"\tjog\t", "condition"),
        ("ecg_physio.json", b'"Resolution": 0.001', b'"Resolution": 1e-30', "resolution"),
        ("ecg_physio.json", b'"SampleCount": ', b'"SampleCount": 1', "should have"),
        ("ecg_physio.tsv.gz", b"\t", b"\tx", "not a readable BIDS"),
        ("ecg_physio.tsv.gz", b"\t0\n", b"\t-9999\n", "times go back"),
    ],
)
def test_a_changed_data_set_is_refused_with_its_cause(exported, tmp_path, ending, old, new, cause):
    folder = shutil.copytree(exported("bids") / "sub-P01x2", tmp_path / "set" / "sub-P01x2")
    file = next(folder.rglob(f"*{ending}"))
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
        changed = opened.read().replace(old, new)
    file.write_bytes(gzip.compress(changed) if file.suffix == ".gz" else changed)
    with pytest.raises(StresslabError, match=cause):
        list(open_source([folder]).blocks())


def test_a_link_out_of_the_data_set_is_not_followed(exported, tmp_path):
    folder = shutil.copytree(exported("bids"), tmp_path / "set")
    link = folder / f"{ECG}.tsv.gz"
    link.symlink_to(link.rename(tmp_path / "outside.tsv.gz"))
    with pytest.raises(StresslabError, match="is missing from"):
        sources_in(folder)


@given(st.text("=+-@'\"\\\t\r\ntn/a") | st.just(MISSING))
def test_any_text_is_one_harmless_cell_and_comes_back(text):
    cell = escaped(text)
    assert unescaped(cell) == text
    assert not (cell == MISSING or cell.startswith(FORMULA_STARTS) or set(cell) & set("\t\r\n"))


@given(st.lists(st.sampled_from([0.3, 0.99, 1.0, 1.4, 1.6, 7.5]), max_size=40), st.integers(1, 9))
def test_each_sample_has_its_own_row_and_only_a_gap_leaves_one_empty(steps_s, size):
    stream, times_s = Stream("eda", "test", "", 1.0), np.cumsum([0, *steps_s], dtype=float)
    parts = np.split(times_s, range(size, len(times_s), size))
    placed = on_rows((Signal(stream, part, part) for part in parts), 0, 1.0, on_grid=False)
    rows = np.concatenate([rows for rows, _ in placed])
    assert rows[0] == 0
    assert np.diff(rows).clip(max=2).tolist() == [1 + (step_s > 1.5) for step_s in steps_s]
