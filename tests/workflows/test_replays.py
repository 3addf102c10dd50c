import numpy as np

from study.annotation.project import Project
from tests.sessions import saved_session
from tests.signals import signal_of
from workflows.annotation.importing import import_files
from workflows.annotation.placing import Hints
from workflows.eligibility import eligible_sessions


def test_a_replay_under_another_code_is_neither_trained_on_nor_annotated(study):
    voice = signal_of("audio", np.random.default_rng(0).uniform(-0.2, 0.2, 16_000), 8000)
    source = saved_session(study, "P01", voice)
    replay = saved_session(study, "P02", voice, devices=[f"replay:{source}"])
    assert list(eligible_sessions(study, "training", rehearsals=False).people) == [source]
    assert list(eligible_sessions(study, "sharing", rehearsals=False).people) == [source, replay]
    report = import_files(project := Project(study.folder), [source, replay], Hints())
    assert [track.session for track in project.tracks()] == [source.name]
    assert "replays P01" in report.problems[0]
