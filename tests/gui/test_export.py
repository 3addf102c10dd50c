import pytest
from PySide6.QtCore import Qt

from gui.export.dialog import ExportDialog
from tests.sessions import saved_session
from tests.signals import intervals_of


@pytest.fixture
def open_dialog(open_app, study):
    def open_dialog(**look):
        user = open_app(monitors=1, **look)
        dialog = ExportDialog(study, user.window)
        dialog.open()
        user.focus(dialog)
        return user, dialog

    saved_session(study, "P02", intervals_of([800] * 9), permissions=["physiology"])
    return open_dialog


def test_it_says_who_goes_and_exports_them(open_dialog, study):
    saved_session(study, "P01", intervals_of([800] * 9), permissions=["physiology", "sharing"])
    user, dialog = open_dialog()
    user.until_seen("1 session of 1 participant will be exported")
    assert user.sees("Left out (no consent to sharing): P02.")
    user.look_at("export", dialog)
    user.click("The voice")
    user.click("EDF+")
    assert not dialog.choices.included.voice
    user.click("Export")
    user.look_at("export-running", dialog)
    user.until_seen("Exported 1 session of 1 participant.", 60)
    user.look_at("export-done", dialog)
    folder = study.folder.with_name("Pilot study EDF+")
    assert [path.name for path in folder.iterdir()] == ["P01_visit-1.edf"]
    user.click("Export")
    user.until_seen("is not empty")
    assert not user.sees("Exported 1")
    user.look_at("export-refused", dialog)
    assert not user.clipped


def test_closing_it_stops_the_export_and_leaves_nothing(open_dialog, study):
    user, dialog = open_dialog(appearance="dark")
    user.until_seen("Nothing to export")
    assert not dialog.export.isEnabled()
    user.look_at("export-nobody", dialog)
    user.click("People who did not agree")
    user.until_seen("1 session of 1 participant will be exported")
    with user.qtbot.waitSignal(dialog.finished, timeout=20_000):
        dialog.export.click()
        user.qtbot.keyClick(dialog, Qt.Key.Key_Escape)  # a real key might come after its end
    assert list(study.folder.parent.iterdir()) == [study.folder]
    assert not user.clipped
