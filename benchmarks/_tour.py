"""Every screen and job of the window. Each stop is a name, an action, and when it is over."""

from functools import partial

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from gui.annotation.pack_dialog import PackDialog
from gui.review.screen import ReviewScreen
from protocol.definition import SHIPPED
from study.backup import backup_of, set_backup_folder
from workflows.protocols.files import create_protocol


def tour(window, study):
    for part in (_overview, _review, _protocols, _annotation, _rating, _jobs, _session, _rest):
        yield from part(window, study)


def _dialog():
    return QApplication.activeModalWidget()


def _press(words):
    def press():
        buttons = (_dialog() or QApplication.activeWindow()).findChildren(QAbstractButton)
        next(b for b in buttons if b.isVisible() and b.text().startswith(words)).click()

    return press


def _close():
    _dialog().reject()


def _overview(window, study):
    yield "Open the study, the first time", partial(window.open_study, study), None
    yield "Manipulation check, the first time", _press("Manipulation"), None
    yield "Open the study", window.show_overview, None
    yield "Manipulation check", _press("Manipulation"), None
    yield "", _press("Sessions"), None
    for words in ("Participant…", "Settings…"):
        yield f"Open {words[:-1]}", _press(words), None
        yield "", _close, None


def _review(window, study, name="Review a session", path=None):
    def drawn():
        return isinstance(window.page, ReviewScreen) and not window.page.timeline.loader.isActive()

    yield name, partial(window.show_review, path or study.sessions()[0]), drawn
    screen = window.page
    yield "Zoom in review", partial(screen.timeline.zoom_to, 20, 280), None
    yield "Zoom in review", _press("Show all"), None
    yield "Open the corrections", _press("Correct"), drawn
    yield "Show the beats", _press("Fix beats"), drawn
    yield "Fix a beat, and score again", partial(screen.timeline.beat_clicked.emit, 5, 0.1), drawn
    yield "", window.show_overview, None


def _protocols(window, study):
    path = create_protocol(study, "Own", SHIPPED / "wemac.toml")
    yield "Open Protocols", window.show_protocols, lambda: window.page._findings
    yield "Open `wemac` in the editor", partial(window.page.edit, path), None
    editor = window.page.editor
    for index in (1, 6, 8, 11):
        item = editor.tree.list.topLevelItem(index)
        yield "Choose a step", partial(editor.tree.list.setCurrentItem, item), None
    yield "Type a letter", lambda: QTest.keyClicks(editor.page.form.fields["title"], "s"), None
    for words in ("Add a question", "Undo", "More…", "Down", "Duplicate", "Remove", "Save"):
        yield "Add, move, remove, undo or save", _press(words), None
    for words in ("Translations", "Preview"):
        yield f"Open {words}", _press(words), None
        yield "", _close, None
    yield "", _press("‹ Protocols"), None


def _annotation(window, study):
    yield "Open Annotation", window.show_annotation, None
    screen = window.page
    panel = screen.page.panel
    for width_s in (30, panel.editor.track.length_s / 2):
        yield "Scroll the turns", partial(panel.canvas.look_at, 60, width_s), None
    yield "Edit a turn", panel._drop.click, None
    yield "Open Assign", _press("3"), lambda: screen.page.table.items
    yield "Assign turns", _press("Assign turns"), None
    newcomer = next(load.annotator for load in screen.page.table.items if load.annotator.active)
    pack = newcomer, study.folder.with_name("turns.pack"), "a long passphrase"
    yield "", lambda: PackDialog(newcomer, screen).open(), None
    yield "", _close, None
    yield "Make a pack", partial(screen.page._make_pack, *pack), None
    yield "Open Results", _press("4"), lambda: screen.page.results
    folder = study.folder.with_name("ratings")
    yield "Export the ratings", partial(screen.page.export_to, folder, "csv"), None
    sound = study.folder.with_name("more.flac")
    yield "", _press("1"), None
    yield "Add the speech, cut into turns", partial(screen.intake.take, [sound]), None


def _rating(window, study):
    yield "Open annotator mode", partial(window.annotate, study.folder), None
    yield "From a name to the guidelines", _press("Newcomer"), lambda: window.page.rating
    rating = window.page.rating
    rating.at_once.setChecked(False)
    yield "", partial(window.page._show, rating), None
    yield "", partial(rating._do, rating.desk.skip_practice), None
    yield "To the next turn", partial(rating._do, rating.desk.flag, "Other problem"), None
    yield "", partial(window.open_study, study), None


def _jobs(window, study):
    folder = study.folder.parent
    yield "Open Export", _press("Export…"), None
    yield "", _press("Rehearsals"), lambda: _dialog().export.isEnabled()
    yield "Export BIDS", _dialog().export.click, None
    yield "", _close, None
    yield "", _press("Report…"), None
    yield "", _press("Rehearsals"), None
    _dialog()._open = lambda *_: None  # not in a browser
    yield "Report", partial(_dialog().write_to, folder / "report.html"), None
    yield "", _close, None
    yield "Open Models", window.show_models, None
    window.page.options.rehearsals.setChecked(True)
    window.page.options.boxes["voice_labels"].setCurrentText("Self-reports")
    yield "Train", _press("Train"), None
    yield "", window.show_overview, None
    set_backup_folder(study, folder / "backups")
    yield "Back up", window.page.back_up, None
    yield "", _close, None
    before = set(study.sessions())
    yield "Preview the ECG’s import", partial(window.page.import_paths, [folder / "ecg.csv"]), None
    yield "Import it", _dialog().go.click, None
    yield "Score it, in the overview", _close, None
    yield from _review(window, study, "Review it", *set(study.sessions()) - before)
    yield "", partial(window.show_review, study.folder / "sub-P00/P00_visit-1.session"), None
    yield "", partial(window.page.tools.redact.emit, (0, 700)), None
    yield "Redact", _press("Redact"), None
    assert window.page.banner.text().startswith("Redacted")
    yield "", window.show_overview, None
    yield "Plan an erasure", partial(window.page._erase, "P01"), None
    yield "Erase", _dialog().erase.click, None
    yield "", _close, None


def _session(window, _study):
    def key(command):
        return lambda: window.page.running.command(command)

    yield "Open New session", window.show_setup, None
    window.page.person.code.setText("NEW")
    connected = lambda: (r := window.page.running) and r.monitor.vitals  # noqa: E731
    yield "Connect, until the first rates", _press("Connect"), connected
    for command in ("next", "next", "marker", "stop", "stop"):
        yield "A key of the supervisor’s", key(command), None
    yield "Save, and review", key("next"), lambda: isinstance(window.page, ReviewScreen)


def _rest(window, study):
    yield "Open Field", window.show_field, None
    yield "Close the study", partial(window.leave_for, window.show_home), None
    restore = partial(window.page.restore, backup_of(study), study.folder.with_name("restored"))
    yield "Restore, and open", restore, None
    yield (
        "Open the manual",
        lambda: window.menus.manual.open_page("figures.md"),
        lambda: not window.menus.manual.pages.setting.isActive(),
    )
