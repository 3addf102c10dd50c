import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from study.consent import new_consent
from study.errors import StresslabError
from study.formats import open_recording
from study.formats.source import Override
from study.progress import CancelledError
from study.session.corrections import RatingFix, log_correction
from workflows.importing.codes import code_in
from workflows.importing.intake import Intake
from workflows.importing.preview import preview
from workflows.redact import redact
from workflows.training.options import Options
from workflows.training.train import train

ECG = "time_s,ecg\n" + "".join(f"{n / 100},{n % 7}\n" for n in range(20_000))


def imported(study, *paths, overrides=None, **options):
    return Intake(study, **options).take(preview(study.folder, paths, overrides).candidates)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def everything_in(study):
    return sorted(path.name for path in study.folder.rglob("*"))


def test_every_vendor_file_is_stored_as_its_reader_gives_it(study, shared):
    found = preview(study.folder, [shared / "data" / "vendor-files"])
    done = Intake(study).take(found.candidates)
    assert (found.left_out, done.problems, len(done.sessions)) == ([], [], 12)
    for candidate, path in zip(found.candidates, done.sessions, strict=True):
        source = candidate.open()
        blocks = list(source.blocks())
        with open_recording(path) as session:
            assert (
                session.started_at == source.started_at
                or abs((session.started_at - source.started_at).total_seconds()) < 0.001
            )
            for name in {block.name for block in blocks}:
                stored, own = session.read(name), [b for b in blocks if b.name == name]
                values = np.concatenate([b.samples for b in own], dtype=float) * stored.stream.scale
                assert np.array_equal(stored.values, values)
                times_s = np.concatenate([block.times_s for block in own])
                np.testing.assert_allclose(stored.times_s, times_s, rtol=0, atol=1e-3)


def test_labels_give_the_person_the_steps_and_the_ratings(study, shared):
    folder = shared / "data" / "wrist-self-reports"
    (path,) = imported(study, folder / "S01.zip").sessions
    rows = [
        r
        for r in csv.DictReader((folder / "labels.csv").read_text().splitlines())
        if r["subject"] == "S01"
    ]
    with open_recording(path) as session:
        steps = session.steps()
    assert path.name == "S01_visit-1.session"
    assert [(s.title, s.start_s, s.end_s, s.stress, s.label) for s in steps] == [
        (
            r["phase"],
            float(r["start_s"]),
            float(r["end_s"]),
            10 * float(r["self_report"]),
            float(r["stress"]),
        )
        for r in rows
    ]
    assert [step.baseline for step in steps] == ["silent"] + [None] * (len(rows) - 1)


def test_imports_train_as_their_labels_file_does_less_those_who_refuse(study, shared, tmp_path):
    lines = (shared / "data/ecg-subtraction/labels.csv").read_text().splitlines()[:15]
    folder = written(tmp_path / "in" / "labels.csv", "\n".join(lines)).parent
    for line in lines[1::2]:
        shutil.copy(shared / "data/ecg-subtraction" / line.split(",")[1], folder)
    assert len(imported(study, folder).sessions) == 7
    direct = train(Options(source=folder, quick=True, jobs=1)).parts["body"].examples
    study.save_participant(study.participant("e00").changing([], ["training"]))
    training = train(Options(source=study.folder, quick=True, jobs=1))
    examples, others = training.parts["body"].examples, direct[direct.people != "e00"]
    assert "Left out (no consent to training): e00." in training.notes
    assert examples.labels.tolist() == others.labels.tolist()
    np.testing.assert_allclose(examples.table(relative=True), others.table(relative=True), 1e-3)


def test_labels_as_a_spreadsheet_saves_them(study, tmp_path):
    written(tmp_path / "in" / "A.csv", ECG)
    rows = (
        "My labels\n\nSubject;File;Phase;Start (s);End (s);Stress\n"
        "P 7;a.CSV;Rest;0;60,5;10\nP 7;a.CSV;Rest;61;99;85\n"
    )
    (tmp_path / "in" / "Labels.csv").write_text(rows, "utf-16")
    (path,) = imported(study, tmp_path / "in").sessions
    with open_recording(path) as session:
        steps = [(s.name, s.end_s, s.stress, s.label) for s in session.steps()]
    assert (path.parent.name, steps) == (
        "sub-P_7",
        [("rest", 60.5, 10, None), ("rest-2", 99, 85, None)],
    )


def test_importing_twice_makes_no_duplicate_unless_it_is_to_replace_the_first(study, tmp_path):
    file = written(tmp_path / "P01.csv", ECG)
    (path,) = imported(study, file).sessions
    log_correction(path, RatingFix(step="rest", attempt=1, scale="stress", value=1))
    assert imported(study, shutil.copy(file, tmp_path / "P02.csv")).lines == [
        "P02.csv is here already, as P01_visit-1."
    ]
    imported(study, file, overrides={"ecg": Override(unit="µV")}, again=True)
    assert study.sessions() == [path]
    with open_recording(path) as session:
        assert (session.streams()["ecg"].unit, len(session.corrections)) == ("µV", 1)
        assert session.started_at is None


@pytest.mark.parametrize(
    ("more", "labels", "cause"),
    [
        ("200.0,oops\n", "P01,a.csv,rest,0,60", "oops"),
        ("", "P01,a.csv,rest,0,900", "ends at 200 s"),
        ("", "../../up,a.csv,rest,0,60", "participant code"),
        ("", "P01,a.csv,rest,0,60\nP02,a.csv,sums,60,90", "one person’s"),
    ],
)
def test_a_failed_import_names_the_cause_and_leaves_nothing(study, tmp_path, more, labels, cause):
    written(tmp_path / "in" / "a.csv", ECG + more)
    written(tmp_path / "in" / "labels.csv", f"subject,file,phase,start_s,end_s\n{labels}")
    (problem,) = imported(study, tmp_path / "in").problems
    assert cause in problem
    assert everything_in(study) == ["study.json"]


def test_a_stopped_import_leaves_nothing(study, tmp_path):
    def stop_midway(share):
        if share > 0:
            raise CancelledError

    found = preview(study.folder, [written(tmp_path / "a.csv", ECG)])
    with pytest.raises(CancelledError):
        Intake(study).take(found.candidates, stop_midway)
    assert everything_in(study) == ["study.json"]


def test_a_name_never_enters_the_study_and_a_refused_voice_is_not_taken(study, tmp_path, shared):
    consent = new_consent("2", ["physiology"])
    written(tmp_path / "in" / "labels.csv", "ID,file\nFirstname Lastname,Firstname Lastname.csv")
    ecg = written(tmp_path / "in" / "Firstname Lastname.csv", ECG)
    voice = tmp_path / "voice.flac"  # codes are given in the order of the paths
    voice.write_bytes((shared / "data" / "dialogues" / "dev00.flac").read_bytes())
    done = imported(study, ecg, voice, consent=consent)
    assert study.codes() == ["I01"]
    assert "has not agreed to voice" in done.problems[0]
    assert not any(b"Lastname" in f.read_bytes() for f in study.folder.rglob("*.*"))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("data/P01_rest.csv", "P01"),
        ("data/sub-07_task-x.edf", "07"),
        ("data/Lastname_01.csv", ""),
        ("group1/firstname.csv", ""),
        ("data/100.hea", "100"),
        ("P03/ecg1.csv", "P03"),
        ("P03/visit_2.csv", "P03"),
        ("data/2026-03-14.csv", ""),
        ("data/1_rest.csv", ""),
        ("data/March_2026.csv", ""),
    ],
)
def test_a_code_is_taken_only_from_what_looks_like_one(path, code):
    assert code_in([Path(path)]) == code


def test_a_folder_with_no_recording_says_so(study, tmp_path):
    written(tmp_path / "in" / "LICENSE.txt", "Anyone may use this.")
    with pytest.raises(StresslabError, match=r"no recording in in\..*LICENSE"):
        preview(study.folder, [tmp_path / "in"])


def test_importing_again_keeps_the_person_their_consent_and_what_was_redacted(study, tmp_path):
    soundfile.write(sound := tmp_path / "talk.wav", np.full(40_000, 0.1), 8000)
    (path,) = imported(study, sound, consent=new_consent("1", ["voice"])).sessions
    redact(path, (2, 4))
    assert imported(study, sound, again=True).sessions == [path]
    (candidate,) = preview(study.folder, [sound]).candidates
    candidate.code, candidate.code_is_chosen = "P09", True
    (moved,) = Intake(study, again=True).take([candidate]).sessions
    assert (study.codes(), study.participant("P09").permissions) == (["P09"], {"voice"})
    with open_recording(moved) as session:
        assert len(session.read("audio", 2.001, 4)) == 0


@pytest.mark.parametrize(
    "labels",
    [
        "participant_id,file,phase,Start time,End time,rating\nP7,a.csv,sums,65,95,80",
        "ID,file,phase,onset,duration,self_report\nP7,a.csv,sums,1:05,0:30,8",
    ],
)
def test_other_usual_headings_of_labels_are_understood(study, tmp_path, labels):
    written(tmp_path / "in" / "labels.csv", labels)
    (path,) = imported(study, written(tmp_path / "in" / "a.csv", ECG)).sessions
    with open_recording(path) as session:
        (step,) = session.steps()
    assert (path.parent.name, step.start_s, step.end_s, step.stress) == ("sub-P7", 65, 95, 80)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("file,phase,a,b\na.csv,rest,0,9\na.csv,sums,9,20", "no times"),
        ("file,start,end,self_report\na.csv,0,9,1\na.csv,9,20,2", "give its range"),
        ("file,phase\n", "no rows"),
    ],
)
def test_labels_that_could_be_misread_are_refused(study, tmp_path, labels, cause):
    written(tmp_path / "in" / "labels.csv", labels)
    with pytest.raises(StresslabError, match=cause):
        imported(study, written(tmp_path / "in" / "a.csv", ECG))


def test_a_second_clock_is_not_kept_as_a_signal(study, tmp_path):
    table = "time_s,ecg,unix_time\n" + "".join(f"{n / 100},1,{1.7e12 + n}\n" for n in range(99))
    with open_recording(imported(study, written(tmp_path / "a.csv", table)).sessions[0]) as session:
        assert list(session.streams()) == ["ecg"]
