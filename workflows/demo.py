"""A scratch study to try the app on."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study.annotation.project import Project
from study.folder import PROJECT_FILE, Setup, Study
from study.preferences import Preferences, data_folder
from study.session.reader import Session


@contextmanager
def demo_study(preferences: Preferences) -> Iterator[Study]:
    """It goes afterwards, unless it holds someone's work: then it stays a recent study."""
    folder = Path(tempfile.mkdtemp(prefix="stresslab-"))
    study = Study.open_or_create(folder / "Temporary demo")
    study.settings.setup = Setup(
        protocol="short", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    yield study
    if _holds_work(study):  # the system empties its temporary folder when it likes
        (kept := data_folder() / "demos" / folder.name).mkdir(parents=True)
        preferences.remember(Path(shutil.move(study.folder, kept / "Demo study")))
    preferences.forget(study.folder)
    shutil.rmtree(folder, ignore_errors=True)


def _holds_work(study: Study) -> bool:
    own = study.protocols_folder, study.languages_folder, study.stimuli_folder, study.models_folder
    has_files = any(file for folder in own for file in folder.glob("*"))
    has_tracks = (study.folder / PROJECT_FILE).exists() and Project(study.folder).tracks()
    return bool(has_files or has_tracks) or any(map(_may_be_real, study.sessions()))


def _may_be_real(path: Path) -> bool:
    with Session(path) as session:
        return "measured" in session.origins()
