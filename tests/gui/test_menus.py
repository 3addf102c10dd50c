import re
import time

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication

from gui.session.keys import SUPERVISOR_KEYS
from study.folder import Setup, Study
from tests.gui.annotating import answer_file_dialog
from tests.sessions import saved_session
from tests.signals import intervals_of
from workflows.manual import KEY_SHEET, manual_folder
from workflows.protocols.files import create_protocol


def screen_of(user):
    return type(user.window.page).__name__


def test_shortcuts_lead_round_a_study_and_do_nothing_without_one(open_app, study):
    user = open_app(study)
    for keys, screen in (
        ("ctrl+n", "SetupScreen"),
        ("ctrl+2", "ProtocolsScreen"),
        ("ctrl+3", "AnnotationScreen"),
        ("ctrl+4", "ModelsScreen"),
        ("ctrl+5", "FieldScreen"),
        ("ctrl+1", "OverviewScreen"),
        ("ctrl+w", "HomeScreen"),
        ("ctrl+n", "HomeScreen"),
    ):
        user.press(keys)
        user.until(lambda screen=screen: screen_of(user) == screen)


def test_a_recent_study_opens_from_another_and_saves_the_protocol_being_edited(open_app, study):
    other = Study.open_or_create(study.folder.with_name("R&D"))
    user, path = open_app(other), create_protocol(study, "Own", None)
    user.window.open_study(study)
    user.press("ctrl+2")
    user.window.page.edit(path)
    user.until(lambda: user.window.page.editor)
    before = path.read_text("utf-8")
    user.press("Down", "ctrl+d", "alt+f", "r")
    user.photograph("menu")
    assert QApplication.activePopupWidget().actions()[1].iconText().startswith("R&D")
    user.press("Down", "Return")
    assert user.window.study.folder == other.folder and path.read_text("utf-8") != before


def test_a_study_s_dialog_opens_from_any_of_its_screens(open_app, study):
    user = open_app(study)
    user.press("ctrl+n", "ctrl+comma")
    assert "ettings" in user.dialog().windowTitle()
    user.press("Escape")


def test_the_manual_follows_its_links_to_a_heading_and_shows_its_pictures(open_app):
    user = open_app()
    user.press("F1")
    user.focus(manual := user.window.menus.manual)
    user.photograph("manual", manual)
    pages = manual.pages

    def after(action, *link):
        action(*link)
        user.until(lambda: not pages.setting.isActive())
        return pages.cursorForPosition(pages.rect().topLeft()).block().text()

    after(pages.anchorClicked.emit, "annotator.md")
    user.photograph("manual-annotator", manual)
    assert "Read the guidelines" in pages.toPlainText() and pages.verticalScrollBar().maximum()
    assert not pages.horizontalScrollBar().maximum()
    assert after(pages.anchorClicked.emit, "keys.md#rating-turns") == "Rating turns"
    user.photograph("manual-keys", manual)
    after(pages.anchorClicked.emit, "figures.md")
    assert pages.verticalScrollBar().value() == 0
    assert after(user.click, user.texts(manual)["‹ Back"]) == "Rating turns"
    user.press("Escape")
    assert not manual.isVisible()


def test_the_key_sheet_has_every_key_of_the_menus_and_the_console(open_app):
    sheet = (manual_folder() / KEY_SHEET).read_text("utf-8")
    listed = {key for row in re.findall(r"(?m)^\| (.+?) \|", sheet) for key in row.split(", ")}
    keys = [action.shortcut() for action in open_app().window.findChildren(QAction)]
    keys += map(QKeySequence, SUPERVISOR_KEYS.values())
    assert {key.toString() for key in keys} - listed == {""}


def test_a_cancelled_dialog_or_the_screen_s_own_shortcut_loses_nothing(open_app, study):
    user = open_app(study)
    user.press("ctrl+n")
    user.type("P01")
    user.press("ctrl+n")
    answer_file_dialog(user, lambda: user.press("ctrl+o"), None)
    assert user.window.page.person.code.text() == "P01"


def test_leaving_a_job_asks_first_and_waits_for_it_to_stop(open_app, study):
    def work(progress):
        while True:
            progress(0.5)
            time.sleep(0.01)

    user = open_app(study)
    user.press("ctrl+4")
    (tasks := user.window.page.tasks).run("Training…", work, print)
    user.press("ctrl+q")
    user.dialog()
    user.press("Return")
    assert tasks.busy and user.window.isVisible()
    user.focus(user.window)
    user.click("‹")
    user.look_at("leaving-a-job", user.dialog())
    user.click("Stop it and leave")
    user.until(lambda: screen_of(user) == "OverviewScreen")


def test_the_first_backup_asks_where_and_then_copies(open_app, study, tmp_path):
    path = saved_session(study, "P01", intervals_of([800] * 100))
    user = open_app(study)
    user.click("Back up")
    user.dialog().use(tmp_path / "drive")
    user.until_seen("Sessions copied: 1")
    user.press("Escape")
    user.window.show_home()
    user.window.page.restore(tmp_path / "drive", tmp_path / "again")
    user.until(lambda: user.window.study)
    assert user.window.study.sessions()[0].read_bytes() == path.read_bytes()


def test_the_emergency_key_works_from_the_manual(open_app, study):
    study.settings.setup = Setup(protocol="short", sensors=["simulated"], microphone=None)
    user = open_app(study)
    user.connect()
    user.press("F5", "F5")
    user.window.menus.show_manual()
    user.focus(manual := user.window.menus.manual)
    user.press("Escape")
    assert user.engine.prompt.mood == "emergency" and manual.isVisible()
