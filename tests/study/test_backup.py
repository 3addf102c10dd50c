import shutil
import subprocess

import pytest

from study.annotation.project import Project
from study.backup import back_up, backup_of, restore, set_backup_folder
from study.errors import StresslabError
from study.folder import Study
from study.remote import is_remote
from tests.annotating import project_with_clips, rate_all
from tests.workflows.conducting import conducting
from workflows.annotation.cutting import picture_of
from workflows.annotation.results import results_of


def record(study):
    with conducting(study, 'kind="timed", seconds=9') as (_, recording):
        recording.clock.time_s = 2
    return recording


@pytest.fixture
def backed_up(study, tmp_path):
    set_backup_folder(study, tmp_path / "drive")
    session = record(study).path
    return session, backup_of(study) / session.relative_to(study.folder)


def damage(path):
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)


def test_a_finished_session_is_copied_by_itself_and_a_lost_study_comes_back(
    study, backed_up, stresslab
):
    session, copy = backed_up
    original, backup = session.read_bytes(), backup_of(study)
    subprocess.run(
        ["sha256sum", "--check", "--quiet", f"{copy}.sha256"], cwd=copy.parent, check=True
    )
    shutil.rmtree(study.folder)
    assert stresslab("restore", backup, study.folder).stdout.strip() == str(session)
    assert session.read_bytes() == original
    assert Study(study.folder).codes() == ["P01"]


def test_a_damaged_session_never_replaces_its_backup_and_is_mended_from_it(study, backed_up):
    session, copy = backed_up
    damage(session)
    assert "no longer matches" in back_up(study).problems[0]
    restore(backup_of(study), study.folder)
    assert session.read_bytes() == copy.read_bytes()
    assert len(list(session.parent.glob("*.replaced-*"))) == 1


def test_a_damaged_backup_is_never_restored_and_is_made_again(study, backed_up, tmp_path):
    session, copy = backed_up
    damage(copy)
    assert "fails its checksum" in restore(backup_of(study), tmp_path / "new").problems[0]
    assert Study(tmp_path / "new").sessions() == []
    assert back_up(study).copied == [session]


def test_an_unplugged_backup_drive_is_named_and_caught_up_with_later(study, tmp_path, stresslab):
    set_backup_folder(study, tmp_path / "drive")
    (tmp_path / "drive").rmdir()
    recording = record(study)
    assert "connect its drive" in recording.ended.problem and recording.path.exists()
    (tmp_path / "drive").mkdir()
    assert stresslab("backup", study.folder).stdout.strip() == str(recording.path)


def test_a_backup_cannot_go_inside_its_study_or_be_restored_over_another(
    study, backed_up, tmp_path
):
    with pytest.raises(StresslabError, match="inside the study"):
        set_backup_folder(study, study.folder / "sub-P01")
    with pytest.raises(StresslabError, match="different study"):
        restore(backup_of(study), Study.open_or_create(tmp_path / "other").folder)


@pytest.mark.parametrize(
    ("folder", "remote"),
    [
        ("Dropbox (Lab)/a", True),
        ("Library/Mobile Documents/a", True),
        ("Boxing/a", False),
        ("shared/a", True),
    ],
)
def test_synced_folders_are_known_by_name_or_marker(tmp_path, folder, remote):
    (tmp_path / "shared" / ".stfolder").mkdir(parents=True)
    assert is_remote(tmp_path / folder) == remote


def test_a_lost_session_is_noticed_and_its_successor_gets_a_copy_of_its_own(study, backed_up):
    session, copy = backed_up
    original = session.read_bytes()
    session.unlink()
    assert "not in the study" in back_up(study).problems[0]
    assert record(study).ended.problem is None
    assert copy.read_bytes() == original and len(Study(backup_of(study)).sessions()) == 2


@pytest.mark.parametrize("name", ["study.json", "sub-P01/participant.json"])
def test_a_damaged_document_is_not_backed_up_and_is_mended(study, backed_up, name):
    original = (study.folder / name).read_bytes()
    (study.folder / name).write_text("")
    assert "is damaged" in back_up(study).problems[0]
    restore(backup_of(study), study.folder)
    assert (study.folder / name).read_bytes() == original


def test_an_open_app_does_not_undo_a_setting_made_elsewhere(study, tmp_path):
    set_backup_folder(Study(study.folder), tmp_path / "drive")
    study.settings.setup.operator = "AB"
    study.save_settings()
    settings = Study(study.folder).settings
    assert (settings.backup_folder, settings.setup.operator) == (tmp_path / "drive", "AB")


def test_annotations_are_backed_up_and_come_back(study, tmp_path):
    set_backup_folder(study, tmp_path / "drive")
    project = project_with_clips(study, [1, 2], "Ana", "Ben")
    rate_all(project, "Ana", lambda _: ([30], 30))
    assert not back_up(study).problems
    shutil.rmtree(study.folder / "annotation")
    Project(study.folder)  # as opening the Annotation screen would
    assert "the study lacks" in back_up(study).problems[0]
    restore(backup_of(study), study.folder)
    assert [turn.merged.score for turn in results_of(project).turns] == [30, 30]
    track = project.tracks()[1]
    assert len(picture_of(project, track).peaks) == 125

    rate_all(project, "Ben", lambda _: ([50], 50))
    restore(backup_of(study), study.folder)
    assert all(job.done for job in project.jobs())
