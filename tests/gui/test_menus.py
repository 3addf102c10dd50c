import re

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication

from gui.session.keys import SUPERVISOR_KEYS
from study.folder import Study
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
    pages.anchorClicked.emit("annotator.md")
    user.photograph("manual-annotator", manual)
    assert "Read the guidelines" in pages.toPlainText() and pages.verticalScrollBar().maximum()
    assert not pages.horizontalScrollBar().maximum()
    pages.anchorClicked.emit("keys.md#rating-turns")
    user.photograph("manual-keys", manual)
    assert pages.cursorForPosition(pages.rect().topLeft()).block().text() == "Rating turns"
    user.press("Escape")
    assert not manual.isVisible()


def test_the_key_sheet_has_every_key_of_the_menus_and_the_console(open_app):
    sheet = (manual_folder() / KEY_SHEET).read_text("utf-8")
    listed = {key for row in re.findall(r"(?m)^\| (.+?) \|", sheet) for key in row.split(", ")}
    keys = [action.shortcut() for action in open_app().window.findChildren(QAction)]
    keys += map(QKeySequence, SUPERVISOR_KEYS.values())
    assert {key.toString() for key in keys} - listed == {""}
