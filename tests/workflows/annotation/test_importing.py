from datetime import datetime

import numpy as np
import pytest
import soundfile

from study.annotation.project import Project
from study.events import Event
from study.progress import CancelledError
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from study.signals import Chunk, Stream
from tests.annotating import annotator, noise_clips, project_with_clips, rate_all, staff, take_in
from workflows.annotation.assigning import assign, remove_annotator
from workflows.annotation.cutting import find_turns
from workflows.annotation.editing import TurnEditor
from workflows.annotation.importing import import_files, participants_sessions
from workflows.annotation.loose_files import results_from
from workflows.annotation.placing import Hints
from workflows.annotation.results import results_of


def rating_file(path, value=40):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{frame / 25};{value};1\n" for frame in range(25)))
    return path


def problems(project, *paths, **hints):
    return " ".join(import_files(project, paths, Hints(**hints)).problems)


def raters(project):
    return {t.track.name: list(t.ratings) for t in results_of(project).turns if t.ratings}


def test_inconsistent_file_names_find_their_clip_and_their_rater(study, tmp_path):
    project = project_with_clips(study, [1] * 10)
    for name in ("Clip1 Ana", "ben-CLIP_001", "Cem/clip_01", "clip 10/Ana", "ana.clip10"):
        rating_file(tmp_path / f"ratings/{name}.csv")
    take_in(project, tmp_path / "ratings")
    assert {k: sorted(map(str.lower, v)) for k, v in raters(project).items()} == {
        "clip_01": ["ana", "ben", "cem"],
        "clip_10": ["ana"],
    }


@pytest.mark.parametrize("name", ["clip_11_Ana", "clip_1_2", "clip1 clip2"])
def test_a_file_is_never_guessed_onto_a_clip(study, tmp_path, name):
    project, path = project_with_clips(study, [1, 1]), rating_file(tmp_path / f"{name}.csv")
    assert name in problems(project, path)
    assert not raters(project)


def test_a_range_is_never_guessed(study, tmp_path):
    project, path = project_with_clips(study, [1]), rating_file(tmp_path / "clip1_Ana.csv", 0.25)
    assert "give the range" in problems(project, path)
    assert "0 to 1 became 0 to 100" in take_in(project, path, ends=(0, 1))[0]
    assert results_of(project).turns[0].merged.score == 25


def test_importing_twice_changes_nothing(study, shared):
    project = Project(study.folder)
    paths = [shared / f"data/{name}" for name in ("dialogues/dev00.flac", "dialogues/dev00.rttm")]
    paths.append(shared / "data/annotation-files/carma")

    def state():
        take_in(project, *paths)
        entries = [entry.id for entry in project.log.everything()]
        return project.tracks(), project.turns(), project.jobs(), project.annotators(), entries

    assert state() == state()
    assert len(project.turns(project.tracks()[0].id)) == 9


def test_imported_turns_replace_only_what_nobody_has_touched(study, shared):
    take_in(project := Project(study.folder), shared / "data/dialogues/dev00.flac")
    editor = TurnEditor(project, project.tracks()[0])
    kept = editor.name_speaker(editor.turns[0], "Ana", False)
    take_in(project, shared / "data/dialogues/dev00.rttm")
    assert len(project.turns()) == 10
    assert kept in project.turns()


def test_an_import_never_replaces_a_rating_made_here(study, tmp_path):
    project = project_with_clips(study, [1], "Ana")
    rate_all(project, "Ana", lambda _: ([70], 70))
    take_in(project, rating_file(tmp_path / "clip1_ana.csv"))
    assert set(results_of(project).turns[0].merged.plain) == {70}


def test_tiers_that_say_the_same_need_a_choice(study, shared):
    project, path = Project(study.folder), shared / "data/annotation-files/textgrid/mary.TextGrid"
    assert "(phone and word) cover the same speech" in problems(project, path)
    take_in(project, path, only="WORD")
    assert [turn.text for turn in project.turns()] == ["mary", "rolled", "the", "barrel"]


def test_sound_that_comes_after_its_turns_joins_them(study, shared):
    project = Project(study.folder)
    for suffix in ("rttm", "flac"):
        take_in(project, shared / f"data/dialogues/dev01.{suffix}")
    assert [(track.name, track.channels) for track in project.tracks()] == [("dev01", 1)]
    assert len(project.turns()) == 8


def test_a_bad_file_stops_no_other_and_leaves_nothing(study, shared, tmp_path):
    clips = noise_clips(tmp_path / "clips", [1])
    (clips / "text.wav").write_text("not sound")
    (clips / "cut.flac").write_bytes((shared / "data/dialogues/dev00.flac").read_bytes()[:90_000])
    (clips / "._clip_01.wav").write_text("what macOS leaves on a memory stick")
    report = import_files(project := Project(study.folder), [clips], Hints())
    assert [("text.wav" in p, "cut.flac" in p) for p in report.problems] == [
        (True, False),
        (False, True),
    ]
    assert [track.name for track in project.tracks()] == ["clip_01"]
    assert len(list((study.folder / "annotation/audio").iterdir())) == 3


def test_stopping_leaves_no_half_copied_sound(study, tmp_path):
    def stop_half_way(share):
        if share > 0.2:
            raise CancelledError

    with pytest.raises(CancelledError):
        import_files(
            Project(study.folder), [noise_clips(tmp_path / "c", [60])], Hints(), stop_half_way
        )
    assert not list((study.folder / "annotation/audio").iterdir())


@pytest.fixture
def session(study, shared):
    """Real speech from 100 s on, in three steps of 10 s, with 12 to 13 s lost."""
    samples, _ = soundfile.read(shared / "data/dialogues/dev00.flac", dtype="int16")
    path, stream = study.next_visit("P01")[1], Stream("audio", "mic", "full scale", 16_000, 2**-15)
    path.parent.mkdir()
    create_session(path, Header("P01", protocol_name="stress"), datetime.now().astimezone())
    chunks = [
        ("audio", Chunk(stream, samples[16_000 * s :][:16_000], 100 + s, 101 + s - 1 / 16_000, 0))
        for s in range(30)
        if s != 12
    ]
    steps = {
        "reading": {"kind": "timed", "baseline": "speaking"},
        "subtraction": {"kind": "subtraction"},
        "stressful_story": {"kind": "timed"},
    }
    events = []
    for index, (name, fields) in enumerate(steps.items()):
        events.append(
            Event(100 + 10 * index, "step_start", {"name": name, "microphone": True, **fields})
        )
        events.append(Event(110 + 10 * index, "step_end", {"outcome": "completed"}))
    writer = SessionWriter(path)
    writer.append(chunks, [*events, Event(131, "recording_end")])
    writer.close()
    return path, samples / 2**15


def test_a_session_gives_a_recording_for_each_spoken_step(study, session):
    path, samples = session
    take_in(project := Project(study.folder), *participants_sessions(study))
    second = project.tracks()[1]
    assert (second.name, second.participant, second.session_start_s) == (
        "P01_visit-1_subtraction",
        "P01",
        110,
    )
    samples[12 * 16_000 : 13 * 16_000] = 0
    copy = project.files_of(second.id).clip(0, 0, 10).samples
    assert np.abs(copy - samples[160_000:320_000]).max() < 1e-4
    assert {turn.speaker for turn in project.turns()} == {"P01"}
    assert 101 < find_turns(path)[0].start_s < 103
    assert "already here" in take_in(project, path)[0]


def test_the_personal_story_reaches_nobody_until_it_is_reviewed(study, session):
    take_in(project := Project(study.folder), session[0])
    editor = TurnEditor(project, project.tracks()[2])

    def assigned():
        assign(project)
        return [turn for turn in editor.turns if turn.id in {job.turn for job in project.jobs()}]

    staff(project, "Ana")
    assert project.jobs()
    assert not assigned()
    first = editor.release_or_hold(editor.move(editor.turns[0], 2, 4))
    assert assigned() == [first]
    # Neither a longer turn nor a new one has been heard by the reviewer.
    editor.move(first, 2, 5)
    editor.add(6, 8, 0)
    assert not assigned()


def nova_file(path, role, rater, value, rows=750):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f'<annotation><info ftype="ASCII" size="{rows}"/><meta role="{role}" annotator="{rater}"/>'
        '<scheme name="stress" type="CONTINUOUS" sr="25" min="0" max="100"/></annotation>'
    )
    path.with_name(f"{path.name}~").write_text(f"{value};1\n" * rows)
    return path


def scores(project):
    return {
        (t.track.name, t.turn.speaker): t.merged.score
        for t in results_of(project).turns
        if t.merged
    }


@pytest.fixture
def call(shared, tmp_path):
    """The agent speaks from 1 to 30 s, and the caller, far more quietly, from 21 to 22 s."""
    agent, caller = (
        soundfile.read(shared / f"data/dialogues/{n}.flac")[0] for n in ("trn03", "trn02")
    )
    soundfile.write(
        path := tmp_path / "call.wav",
        np.c_[agent, caller * (np.abs(np.arange(len(caller)) / 16_000 - 21) < 0.6)],
        16_000,
    )
    path.with_suffix(".txt").write_text("1\t30\tagent\n20.6\t21.5\tcaller\n")
    return path


@pytest.mark.parametrize("order", [(".wav", ".txt"), (".txt", ".wav")])
def test_a_calls_labels_find_their_speakers_channel(study, call, order):
    project = Project(study.folder)
    for suffix in order:
        take_in(project, call.with_suffix(suffix))
    assert [(t.speaker, t.channel) for t in project.turns()] == [("agent", 0), ("caller", 1)]


def test_a_role_rates_only_its_own_speaker(study, call, tmp_path):
    take_in(project := Project(study.folder), call)
    roles = {"agent": 10, "caller": 90}
    files = [
        nova_file(tmp_path / f"call/stress.{r}.ana.annotation", r, "ana", v)
        for r, v in roles.items()
    ]
    assert problems(project, *files).count("name its speakers") == 2
    take_in(project, call.with_suffix(".txt"), *files)
    assert scores(project) == {("call", "agent"): 10, ("call", "caller"): 90}
    assert [turn.merged.score for turn in results_from(files, "", None).turns] == [10, 90]


def test_files_stay_with_the_sound_in_their_folder(study, tmp_path):
    project = Project(study.folder)
    for length_s, person in enumerate(("P01", "P02"), start=1):
        folder = noise_clips(tmp_path / person, [length_s])
        (folder / "clip_01.wav").rename(folder / "caller.audio.wav")
        nova_file(folder / "stress.caller.ana.annotation", "caller", "ana", 10 * length_s, 25)
        rating_file(folder / "caller_audio_ben.csv", 10 * length_s + 2)
        take_in(project, folder, whole=True)
    assert scores(project) == {("caller.audio", ""): 11, ("P02_caller.audio", ""): 21}
    assert "could be for" in problems(project, rating_file(tmp_path / "caller_audio_cem.csv"))


def test_a_raters_number_is_not_a_recordings(study, tmp_path):
    for clip in noise_clips(tmp_path / "clips", [1, 1]).iterdir():
        clip.rename(clip.with_stem(clip.stem[-2:]))
    take_in(project := Project(study.folder), tmp_path / "clips", whole=True)
    take_in(
        project, rating_file(tmp_path / "01/rater_2.csv"), rating_file(tmp_path / "02/rater_1.csv")
    )
    assert raters(project) == {"01": ["rater 2"], "02": ["rater 1"]}


def test_no_rater_is_overwritten_or_counted_twice(study, tmp_path):
    project = project_with_clips(study, [1])

    def saved(name, first, heading="stress"):
        rows = "".join(f"{frame / 25},{first + frame}\n" for frame in range(25))
        (path := tmp_path / f"clip1_{name}.csv").write_text(f"time_s,{heading}\n{rows}")
        return path

    take_in(project, saved("ana (1)", 10), saved("ana", 10), saved("ben", 30))
    assert raters(project) == {"clip_01": ["ana", "ben"]}
    for first in (70, 10):  # a wrong file, and then the right one again
        take_in(project, saved("ana", first))
        assert results_of(project).turns[0].merged.plain[0] == (first + 30) / 2
    assert "both hold" in problems(project, saved("cem", 40, "level"), saved("dora", 50, "level"))
    remove_annotator(project, annotator(project, "level"))
    assert raters(project) == {"clip_01": ["ana", "ben"]}


def test_another_quality_is_not_taken_for_stress(study, shared):
    project = project_with_clips(study, [1], "Ana")
    found = problems(project, shared / "data/annotation-files/carma/Wildlife.csv")
    assert "rates very negative to very positive, and this study stress" in found


def test_corrected_labels_replace_their_turns_and_held_sound_stays_held(study, tmp_path):
    take_in(project := Project(study.folder), noise_clips(tmp_path / "clips", [20]))
    (labels := tmp_path / "clip_01.txt").write_text("1\t9\tA\n10\t12\tB\n15\t16\tB\n")
    take_in(project, labels)
    editor = TurnEditor(project, project.tracks()[0])
    editor.release_or_hold(editor.turns[0])
    labels.write_text("1.2\t9\tA\n10\t12\tB\n")
    take_in(project, labels)
    assert [(*t[2:4], t.withheld) for t in project.turns()] == [(1.2, 9, True), (10, 12, False)]


def test_a_story_is_held_even_if_its_labels_came_first(study, session, tmp_path):
    (labels := tmp_path / "P01_visit-1_stressful_story.txt").write_text("1\t3\tP01\n")
    for path in (labels, session[0]):
        take_in(project := Project(study.folder), path)
    assert [turn.withheld for turn in project.turns(project.tracks()[0].id)] == [True]


def test_a_microphone_on_one_side_only_is_not_a_call(study, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 16_000)
    soundfile.write(tmp_path / "left.wav", np.c_[noise, 0 * noise], 16_000)
    take_in(project := Project(study.folder), tmp_path / "left.wav", whole=True)
    assert len(project.turns()) == 1
