import os
import shutil
from contextlib import contextmanager

import pytest

from study.errors import StresslabError
from study.folder import Study, check_disk
from study.participant import Participant


@contextmanager
def without_privileges():
    """Root may write anywhere, so root becomes nobody for a moment."""
    is_root = os.geteuid() == 0
    os.seteuid(65534 if is_root else os.geteuid())
    try:
        yield
    finally:
        os.seteuid(0 if is_root else os.geteuid())


@pytest.mark.parametrize("blank", ["", "  "])
def test_a_blank_folder_is_refused(blank):
    """https://github.com/labstreaminglayer/App-LabRecorder/pull/140"""
    with pytest.raises(StresslabError, match="blank"):
        Study.open_or_create(blank)


def test_a_read_only_folder_is_refused_with_the_reason(study):
    study.folder.chmod(0o555)
    with without_privileges(), pytest.raises(StresslabError, match="Permission denied"):
        check_disk(study.folder)


def test_a_nearly_full_disk_is_refused(study, monkeypatch):
    usage = shutil.disk_usage(study.folder)._replace(free=50_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(StresslabError, match="only 50 MB free"):
        check_disk(study.folder)


@pytest.mark.parametrize("code", ["", "../up", "a/b", "Jo Smith", "=1+1", "-rf", "P01\n", "x" * 33])
def test_a_code_cannot_leave_its_folder_or_be_a_formula(study, code):
    with pytest.raises(StresslabError, match="participant code"):
        study.save_participant(Participant(code=code))


def test_a_reused_code_is_found_in_any_case_and_gets_the_next_visit(study):
    study.save_participant(Participant(code="P01", age=31))
    study.next_visit("P01")[1].touch()
    assert study.participant("p01").age == 31
    assert study.next_visit("P01") == (2, study.folder / "sub-P01" / "P01_visit-2.session")


def test_only_a_participant_with_no_data_can_be_forgotten(study):
    for code in ("P01", "P02"):
        study.save_participant(Participant(code=code))
    study.next_visit("P01")[1].touch()
    for code in ("P01", "P02"):
        study.forget_participant(code)
    assert study.codes() == ["P01"]


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"format_version": 2}', "newer"), ("{", "restore a copy"), ('{"setup": 3}', "setup")],
)
def test_settings_that_cannot_be_read_are_named_and_left_alone(study, text, words):
    (study.folder / "study.json").write_text(text)
    with pytest.raises(StresslabError, match=words):
        Study.open_or_create(study.folder)
    assert (study.folder / "study.json").read_text() == text
