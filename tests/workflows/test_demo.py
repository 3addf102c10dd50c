import pytest

from study.preferences import Preferences
from tests.annotating import project_with_clips
from tests.sessions import saved_session
from tests.signals import intervals_of
from workflows.demo import demo_study
from workflows.protocols.files import create_protocol


@pytest.mark.parametrize(
    "work",
    [
        lambda study: saved_session(study, "P01", intervals_of([800] * 100)),
        lambda study: create_protocol(study, "Own", None),
        lambda study: project_with_clips(study, [1]),
    ],
)
def test_someone_s_work_leaves_the_temporary_folder_and_stays_a_recent_study(work):
    with demo_study(Preferences()) as study:
        work(study)
        files = {path.name for path in study.folder.rglob("*") if "sqlite-" not in path.name}
    (kept,) = Preferences.load().recent_studies
    assert files <= {path.name for path in kept.rglob("*")}
    assert not study.folder.exists()
