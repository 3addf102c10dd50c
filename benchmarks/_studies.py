"""A study and loose files of a given size. They time the work, and show nothing else."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from protocol.definition import parse_protocol
from study.annotation.project import Project
from study.folder import Setup, Study
from study.formats import open_recording
from tests import rehearsed
from tests.annotating import rate_like_people, staff, take_in
from tests.sessions import consenting
from workflows.annotation.cutting import new_turn
from workflows.conduct import Sitting, find_protocol
from workflows.rehearse import rehearse

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_REHEARSED = 5  # the other sessions are copies of these


@dataclass(frozen=True)
class Size:
    sessions: int
    whole_protocol: bool
    ecg_minutes: int
    speech_minutes: int
    turns: int


# The paper's study has five people, for about 70 minutes each.
SIZES = {"small": Size(5, False, 5, 4, 50), "large": Size(50, True, 720, 120, 5000)}


def make_inputs(folder, size):
    """Into `study`, `ecg.csv`, `speech.flac` and `more.flac`, which is not in the study yet."""
    study = Study.open_or_create(folder / "study")
    study.settings.setup = Setup(
        protocol="short", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    _add_sessions(study, size)
    _add_turns(study, dialogues(folder / "speech.flac", size.speech_minutes), size.turns)
    dialogues(folder / "more.flac", size.speech_minutes + 1)
    with open_recording(DATA / "ecg-subtraction" / "e00.edf") as recording:
        ecg = np.resize(recording.read("ecg").values[::2], size.ecg_minutes * 60 * 250)
    table = pd.DataFrame({"time_s": np.arange(len(ecg)) / 250, "ecg (mV)": ecg})
    table.to_csv(folder / "ecg.csv", index=False, float_format="%.3f")


def dialogues(path, minutes):
    """The real ones, over and over."""
    files = sorted(DATA.glob("dialogues/*.flac"))
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        for index in range(2 * minutes):
            file.write(soundfile.read(files[index % len(files)])[0][:480_000])
    return path


def _add_sessions(study, size):
    brief = parse_protocol(rehearsed.TOML, "brief")
    protocol, paths = find_protocol(study, "stress") if size.whole_protocol else brief, []
    for number in range(size.sessions):
        person = consenting(f"P{number:02}")
        if number < _REHEARSED:
            sitting = Sitting(person, protocol, ["simulated"], seed=number, real_time=False)
            paths.append(rehearse(study, sitting, 10_000, lambda _: None))
        else:
            study.save_participant(person)
            study.next_visit(person.code)[1].hardlink_to(paths[number % _REHEARSED])


def _add_turns(study, sound, count):
    """Of 4 s, and overlapping if they must. Each is rated three times, and awaits a fourth."""
    take_in(project := Project(study.folder), sound)
    (track,) = project.tracks()
    starts_s = np.linspace(0, track.length_s - 4, count).tolist()
    project.save(retired_turns=project.turns(), turns=[new_turn(track, s, s + 4) for s in starts_s])
    staff(project, *(f"Rater {number}" for number in range(10)))
    rate_like_people(project)
    project.change_plan(ratings_per_turn=4)
    for person in project.annotators():
        project.save(annotators=[replace(person, active=False)])
    staff(project, "Newcomer")
