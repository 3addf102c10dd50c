import json
import shutil
from dataclasses import replace

import numpy as np
import platformdirs
import pytest
import soundfile

from study.annotation.entries import Entry
from study.annotation.pack import Pack, find_pack
from study.annotation.project import Project
from study.annotation.records import new_id
from study.backup import back_up, backup_of, restore, set_backup_folder
from study.errors import StresslabError
from study.events import Event
from study.folder import Study
from study.formats import open_recording
from study.handouts import note_handout
from study.progress import CancelledError
from study.session.corrections import ExcludedStretch, log_correction
from tests.sessions import consenting, saved_session, step_events
from tests.signals import signal_of
from workflows.annotation.assigning import add_annotator, assign
from workflows.annotation.exporting import export
from workflows.annotation.importing import import_files
from workflows.annotation.packs import make_pack, receive_ratings, worklist_in
from workflows.annotation.placing import Hints
from workflows.annotation.worklist import worklist_of
from workflows.eligibility import eligible_sessions
from workflows.enrolment import Enrolment, enrolment
from workflows.erase import erase, plan_erasure
from workflows.models import retirement
from workflows.redact import redact

CODE, NOTE, SAMPLE, SCORE = "Qx7zebra", "said-by-the-zebra", 0.123456789, 61.87654321
MARKERS = [
    CODE.encode(),
    CODE.lower().encode(),
    NOTE.encode(),
    np.float64(SAMPLE).tobytes(),
    np.array(SCORE, ">f8").tobytes(),
]
MODEL = json.dumps({"body": {"card": {"people": [CODE, "P02"]}, "rows": NOTE}})
PASSPHRASE = "a long passphrase"


def voice(seed):
    signal = signal_of("audio", np.random.default_rng(seed).uniform(-0.5, 0.5, 48_000), 8000)
    return replace(signal, stream=replace(signal.stream, unit="full scale"))


def holding_markers(*folders):
    files = (f for folder in folders for f in folder.rglob("*"))
    return sorted(
        f.name
        for f in files
        if CODE in f.name or (f.is_file() and any(m in f.read_bytes() for m in MARKERS))
    )


@pytest.fixture
def used(study, tmp_path, cheap_keys):
    """A study in which the person has been recorded, rated, trained on, packed and backed up."""
    story = step_events("stroop", 0, 6, 50, microphone=True, kind="stroop")
    note, resp = Event(1, "note", {"text": NOTE}), signal_of("resp", np.full(50, SAMPLE), 25)
    own = saved_session(study, CODE, voice(1), resp, events=[*story, note], seed=1)
    log_correction(own, ExcludedStretch(start_s=0, end_s=1, stream="resp", reason=NOTE))
    kept_model = Event(0, "model", {"summary": "", "json": MODEL})
    saved_session(study, "P02", voice(2), events=[*story, kept_model], seed=2)
    study.models_folder.mkdir()
    (study.models_folder / "ours.model").write_text(MODEL)
    (study.models_folder / "ours.html").write_text(f"<tr><td>{CODE}</td>")
    study.settings.live_model = "ours.model"
    project = Project(study.folder)
    assert not import_files(project, study.sessions(), Hints(whole=True)).problems
    add_annotator(project, "A1")
    assign(project)
    make_pack(project, project.annotators()[0], tmp_path / "a.pack", PASSPHRASE)
    pack = Pack(find_pack(tmp_path / "a.pack"), PASSPHRASE)
    worklist = worklist_in(pack)
    for job in worklist.jobs:
        score = SCORE if project.turn_of(job).speaker == CODE else 10
        worklist.log.add([Entry(new_id(), job, 1, "score", score)])
    pack.write_ratings(tmp_path / "a.ratings", worklist.log.everything())
    receive_ratings(project, tmp_path / "a.ratings")
    export(project, study.folder / "inside", "csv")
    export(project, tmp_path / "outside", "csv")
    note_handout(study.folder, "Report", tmp_path / f"{CODE}_visit-1.html", [CODE])
    for name in ("old drive", "drive"):
        set_backup_folder(study, tmp_path / name)
        assert not back_up(study).problems
    return project


def test_no_byte_of_them_is_left_and_everyone_else_is_whole(used, study, tmp_path):
    places = (
        study.folder,
        tmp_path / "drive",
        tmp_path / "old drive",
        platformdirs.user_data_path("stresslab"),
    )
    assert all(map(holding_markers, places))
    (their_track,) = (track for track in used.tracks() if track.participant == CODE)
    to_recall = " ".join(plan_erasure(study, CODE.upper()).still_to_recall())
    assert all(words in to_recall for words in ("outside", "Pack for A1", f"{CODE}_visit-1.html"))

    receipt = json.loads(erase(study, CODE.upper()).read_text())

    assert holding_markers(*places) == []
    assert not list(tmp_path.rglob(f"{their_track.id}*"))
    assert (receipt["removed"]["session"], receipt["removed"]["backup session"]) == (1, 2)
    assert enrolment(study) == Enrolment(enrolled=2, excluded=0, withdrawn=1)
    assert Study(study.folder).settings.live_model is None
    assert [entry.score for entry in used.log.everything()] == [10]
    with open_recording(study.sessions()[0]) as other:
        assert np.array_equal(other.read("audio").values, voice(2).values)
    report = back_up(study)
    assert (report.problems, len(report.intact)) == ([], 1)


def test_nothing_that_comes_back_later_restores_them(used, study, tmp_path):
    shelved = shutil.copytree(backup_of(study), tmp_path / "shelf")
    sound = shutil.copy(study.sessions()[1], tmp_path / "theirs.session")
    erase(study, CODE)
    receive_ratings(used, tmp_path / "a.ratings")

    (rttm := tmp_path / "talk.rttm").write_text(f"SPEAKER talk 1 0 1 <NA> <NA> {CODE} <NA> <NA>")
    problems = import_files(used, [sound, rttm], Hints()).problems
    assert [("was erased" in problem) for problem in problems] == [True, True]
    assert restore(shelved, study.folder).problems == []
    with pytest.raises(StresslabError, match="never used again"):
        study.save_participant(consenting(CODE))
    assert holding_markers(study.folder) == []


def test_with_the_backup_s_drive_away_nothing_is_erased(used, study, tmp_path):
    (tmp_path / "drive").rename(tmp_path / "away")
    with pytest.raises(StresslabError, match="connect its drive"):
        erase(study, CODE)
    assert CODE in study.codes()


def test_a_recording_that_they_share_keeps_the_other_s_turns_and_consent(study, tmp_path):
    for code in (CODE, "P02", f"A_{CODE}"):
        study.save_participant(consenting(code, ["voice"] + ["sharing"] * (code != "P02")))
    line = f"SPEAKER {CODE}_P02 1 {{}} 2 <NA> <NA> {{}} <NA> <NA>\n"
    (tmp_path / "in").mkdir()
    (tmp_path / "in/turns.rttm").write_text(line.format(0.4, CODE) + line.format(3, "P02"))
    for seed, name in enumerate([f"{CODE}_P02", f"A_{CODE}"]):
        soundfile.write(tmp_path / f"in/{name}.wav", voice(seed).values, 8000)
    import_files(project := Project(study.folder), [tmp_path / "in"], Hints())
    assert [turn.speaker for turn in project.consented(project.turns(), "sharing")] == [CODE]
    erase(study, CODE)
    (turn,) = project.turns()
    files = project.files_of(turn.track)
    assert (turn.speaker, files.clip(0, 0, 2.9).samples.any()) == ("P02", False)
    assert files.clip(0, 3.1, 4.9).samples.std() > 0.2
    assert {track.name for track in project.tracks()} == {"…_P02", f"A_{CODE}"}


def test_a_replay_of_their_session_and_a_report_in_a_moved_study_go_too(study, tmp_path):
    resp = signal_of("resp", np.full(50, SAMPLE), 25)
    own = saved_session(study, CODE, resp, permissions=["physiology"])
    saved_session(study, "P02", resp, devices=[f"replay:{own}"])
    (study.folder / "report.html").write_text(CODE)
    note_handout(study.folder, "Report", study.folder / "report.html", [CODE])
    assert eligible_sessions(study, "sharing", rehearsals=False).people == {}
    erase(moved := Study(study.folder.rename(tmp_path / "moved")), CODE)
    assert (holding_markers(moved.folder), moved.codes()) == ([], ["P02"])


def test_a_backup_that_missed_a_redaction_does_not_undo_it(used, study, tmp_path):
    shelved, path = shutil.copytree(backup_of(study), tmp_path / "shelf"), study.sessions()[0]
    redact(path, (2, 3))
    assert restore(shelved, study.folder).problems == []
    with open_recording(path) as session:
        assert len(session.read("audio", 2.001, 3)) == 0


def test_a_redaction_reaches_the_turns_and_the_backups(used, study, tmp_path):
    path, sound = study.sessions()[0], voice(2)
    secret = sound.between(2.5, 2.6).values.tobytes()
    redact(path, (2.24995, 3.50005))
    assert not [f for f in tmp_path.rglob("*.session") if secret in f.read_bytes()]
    with open_recording(path) as session:
        left = sound.values[(sound.times_s < 2.25) | (sound.times_s > 3.5)]
        assert np.array_equal(session.read("audio").values, left)
        assert session.gaps("audio") == [pytest.approx((2.25, 3.5), abs=0.001)]
    for folder in (study.folder, backup_of(study)):
        (turn,) = (turn for turn in Project(folder).turns() if turn.speaker == "P02")
        assert turn.dropped
        assert not Project(folder).files_of(turn.track).clip(0, 2.25, 3.5).samples.any()
    report = back_up(study)
    assert (report.problems, len(report.intact)) == ([], 2)


@pytest.mark.parametrize("at_share", [0, 0.5, 1])
def test_a_redaction_that_is_stopped_changes_nothing(used, study, tmp_path, at_share):
    def stop(share):
        if share >= at_share:
            raise CancelledError

    def everything():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    before = everything()
    with pytest.raises(CancelledError):
        redact(study.sessions()[0], (2, 3), stop)
    assert everything() == before


def test_each_permission_is_withdrawn_alone(used, study, tmp_path):
    def withdraw(permission):
        study.save_participant(consenting(CODE).changing([], [permission]))
        heard = len(worklist_of(used, used.annotators()[0]).jobs)
        shared = len(export(used, tmp_path / permission, "rttm").turns)
        return heard, shared, bool(retirement(study, study.models_folder / "ours.model"))

    assert withdraw("listening") == (1, 2, False)
    assert withdraw("sharing") == (2, 1, False)
    assert withdraw("training") == (2, 2, True)
    assert withdraw("voice") == (1, 1, False)
