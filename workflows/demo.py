"""A scratch study to try the app on."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study.folder import Setup, Study
from study.session.reader import Session


@contextmanager
def demo_study() -> Iterator[Study]:
    """It goes when the app closes, unless a real sensor or microphone was recorded into it."""
    folder = Path(tempfile.mkdtemp(prefix="stresslab-"))
    study = Study.open_or_create(folder / "Demo study")
    study.settings.setup = Setup(
        protocol="short", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    yield study
    if not any(map(_may_be_real, study.sessions())):
        shutil.rmtree(folder, ignore_errors=True)


def _may_be_real(path: Path) -> bool:
    with Session(path) as session:
        return "measured" in session.origins()
