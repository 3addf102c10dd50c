import zipfile

import numpy as np
import pytest

from study.annotation.entries import Entry
from study.annotation.pack import Pack, find_pack
from study.annotation.project import Project
from study.annotation.records import IDENTIFIES, Brief, Scale, new_id
from study.errors import StresslabError
from tests.annotating import annotator, entries_for, project_with_clips, staff
from workflows.annotation import assigning
from workflows.annotation.editing import TurnEditor
from workflows.annotation.packs import make_pack, receive_ratings, worklist_in
from workflows.annotation.results import results_of
from workflows.annotation.worklist import clip_of, worklist_of

PASSPHRASE = "café au lait, s'il vous plaît"


@pytest.fixture
def project(study, cheap_keys):
    return project_with_clips(study, [1, 2, 3], "Ana", "Benedikt")


@pytest.fixture
def pack(project, tmp_path):
    make_pack(project, annotator(project, "Ana"), tmp_path / "a.pack", PASSPHRASE)
    return Pack(find_pack(tmp_path / "a.pack"), " cafe\u0301 au lait, s'il vous plaît ")


def test_a_pack_gives_nothing_away(project, pack, tmp_path):
    content = (tmp_path / "a.pack").read_bytes()
    assert not [word for word in (b"fLaC", b"stress", b"clip_0", b"Pilot") if word in content]
    inside = pack.contents.model_dump_json()
    hidden = ["Benedikt", "clip_0", "Pilot", "repeat", *(turn.id for turn in project.turns())]
    assert not [word for word in hidden if word in inside]
    for job in pack.contents.jobs:
        assert np.abs(pack.clip(job).samples - clip_of(project, job).samples).max() < 1e-4
    with pytest.raises(StresslabError, match="does not open"):
        Pack(find_pack(tmp_path / "a.pack"), "café au lait")


def test_files_may_come_back_twice_and_in_any_order(project, pack, tmp_path):
    log, (first, second, _) = worklist_in(pack).log, pack.contents.jobs
    log.add(early := entries_for(first, 3, [10], 10))
    pack.write_ratings(tmp_path / "early.ratings", log.everything())
    changed = (
        Entry(new_id(), first, 3, "undo", text=early[1].id),
        Entry(new_id(), first, 4, "score", 15),
    )
    log.add([*changed, *entries_for(second, 3, [20], 20)])
    pack.write_ratings(tmp_path / "late.ratings", worklist_in(pack).log.everything())

    assert "2 of 3 turns" in receive_ratings(project, tmp_path / "late.ratings")
    stored = project.database.path.read_bytes()
    for name in ("early", "late"):
        assert "nothing new" in receive_ratings(project, tmp_path / f"{name}.ratings")
    assert project.database.path.read_bytes() == stored
    assert sorted(t.merged.score for t in results_of(project).turns if t.merged) == [15, 20]


def test_a_file_holds_only_its_own_annotators_ratings(project, pack, tmp_path):
    theirs = project.jobs(annotator(project, "Benedikt").id)[0]
    pack.write_ratings(path := tmp_path / "a.ratings", entries_for(theirs.id, 3, [10], 10))
    assert "nothing new" in receive_ratings(project, path)
    with pytest.raises(StresslabError, match="another study"):
        receive_ratings(Project(tmp_path / "other"), path)


def test_ratings_still_count_after_their_annotator_was_removed(project, pack, tmp_path):
    assigning.remove_annotator(project, annotator(project, "Ana"))
    assigning.assign(project)
    pack.write_ratings(tmp_path / "a.ratings", entries_for(pack.contents.jobs[0], 3, [10], 10))
    receive_ratings(project, tmp_path / "a.ratings")
    assert [list(t.ratings) for t in results_of(project).turns if t.ratings] == [["Ana"]]


def test_what_is_out_in_a_pack_cannot_change_under_it(project, pack):
    assigning.assign(project)
    assert [job.id for job in project.jobs(pack.contents.annotator_id)] == pack.contents.jobs
    editor = TurnEditor(project, project.tracks()[0])
    with pytest.raises(StresslabError, match="times are fixed"):
        editor.split(editor.turns[0], 0.5)
    with pytest.raises(StresslabError, match="range can no longer change"):
        project.change_plan(brief=Brief(scale=Scale(high=9)))


def test_a_damaged_or_newer_file_is_named(project, pack, tmp_path):
    pack.write_ratings(
        path := tmp_path / "a.ratings", entries_for(pack.contents.jobs[0], 3, [1], 1)
    )
    whole = path.read_bytes()
    for content in (whole[:-40], whole[:200] + bytes(8) + whole[208:], b"", b"hello"):
        path.write_bytes(content)
        with pytest.raises(StresslabError, match="damaged"):
            receive_ratings(project, path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("cover.json", '{"format_version": 2}')
    with pytest.raises(StresslabError, match="newer Stresslab"):
        receive_ratings(project, path)
    assert not project.log.everything()


def test_a_job_that_is_taken_away_and_given_back_is_one_job(project, pack, tmp_path):
    assigning.remove_annotator(project, annotator(project, "Ana"))
    staff(project, "Ana")
    pack.write_ratings(tmp_path / "a.ratings", entries_for(pack.contents.jobs[0], 3, [10], 10))
    assert "1 of 3 turns" in receive_ratings(project, tmp_path / "a.ratings")


def test_a_turn_that_identifies_someone_goes_to_nobody_else(project, pack, tmp_path):
    other = worklist_of(project, annotator(project, "Benedikt"))
    flag = Entry(new_id(), pack.contents.jobs[0], 1, "flag", text=IDENTIFIES)
    pack.write_ratings(tmp_path / "a.ratings", [flag])
    receive_ratings(project, tmp_path / "a.ratings")
    assert sum(map(other.is_wanted, other.jobs)) == 2
    assert make_pack(project, other.annotator, tmp_path / "b.pack", PASSPHRASE) == 2
