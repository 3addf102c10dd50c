from study.folder import Study
from study.preferences import Preferences
from tests.sessions import saved_session
from tests.signals import intervals_of
from workflows.demo import demo_study


def test_a_real_recording_leaves_the_temporary_folder_and_becomes_a_recent_study():
    with demo_study(Preferences()) as study:
        name = saved_session(study, "P01", intervals_of([800] * 100)).name
    (kept,) = Preferences.load().recent_studies
    assert [path.name for path in Study(kept).sessions()] == [name]
    assert not study.folder.exists()
