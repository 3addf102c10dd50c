"""A scratch study to try the app on."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study.folder import Setup, Study
from study.preferences import Preferences, data_folder
from study.session.reader import Session


@contextmanager
def demo_study(preferences: Preferences) -> Iterator[Study]:
    """It goes afterwards, unless something real was recorded: then it becomes a recent study."""
    folder = Path(tempfile.mkdtemp(prefix="stresslab-"))
    study = Study.open_or_create(folder / "Demo study")
    study.settings.setup = Setup(
        protocol="short", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    yield study
    if any(map(_may_be_real, study.sessions())):
        # The system empties its temporary folder when it likes.
        kept = data_folder() / "demos"
        kept.mkdir(parents=True, exist_ok=True)
        preferences.remember(Path(shutil.move(folder, kept), study.name))
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _may_be_real(path: Path) -> bool:
    with Session(path) as session:
        return "measured" in session.origins()
