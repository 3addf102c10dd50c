"""A study's participants and sessions, and the ways in and out of it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QPushButton, QWidget

from gui.consent.participant_dialog import ParticipantDialog
from gui.look.file_dialogs import dropped_paths
from gui.look.tabs import Tabs
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import (
    Pane,
    banner,
    button,
    card,
    column,
    empty_card,
    fill,
    label,
    row,
    show_text,
    with_menu,
)
from gui.overview.backup_dialog import BackupDialog
from gui.overview.check import ManipulationCheck
from gui.overview.cut_off import CutOffSessions
from gui.overview.sessions import SessionsTable
from gui.overview.settings import SettingsDialog
from study.errors import StresslabError
from study.folder import Study
from workflows.enrolment import enrolment, known_participant


class OverviewScreen(QWidget):
    left = Signal()
    new_session = Signal()
    annotation = Signal()
    models = Signal()
    protocols = Signal()
    field = Signal()
    review = Signal(Path)
    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._study, self.cut_off = study, CutOffSessions([study.folder])
        self._status = banner()
        self.sessions, counts = SessionsTable(study), enrolment(study)
        self.tabs = Tabs(
            {
                "Sessions": lambda: self.sessions,
                "Manipulation check": partial(ManipulationCheck, study),
            }
        )
        self._person = button("Participant…", self._edit_participant)
        self._reviewing = button("Review", self._review)
        self.sessions.activated.connect(self._review)
        self.sessions.chosen.connect(self._follow_choice)
        self.tabs.opened.connect(self._follow_choice)
        heading = row(
            *self.tabs.buttons,
            label(counts.summary(), "muted"),
            1,
            button("Report…", self.report),
            self._person,
            self._reviewing,
        )
        listing = card(column(heading, (self.tabs, 1)), 12)
        empty = empty_card(
            "No sessions yet", "Press New session to begin, or drop recordings here."
        )
        (empty if counts.enrolled or study.sessions() else listing).hide()

        self.settings = button("Settings…", self.edit_settings)
        self.new = button("New session", self.new_session.emit, "primary")
        self.setFocusProxy(self.new)
        name = Pane(label(study.name, "title"))
        top = top_bar(back_link("All studies", self.left.emit), (name, 1), self.new)
        ways = row(
            button("Protocols", self.protocols.emit),
            button("Annotation", self.annotation.emit),
            button("Models", self.models.emit),
            button("Field", self.field.emit),
            1,
            self._import_button(),
            button("Export…", self.export),
            button("Back up…", self.back_up),
            self.settings,
        )
        content = top, ways, self.cut_off, self._status, (listing, 1), (empty, 1)
        fill(self, column(*content, gap=8), 12)
        self._follow_choice()

    def import_files(self) -> None:
        self.import_paths(list(map(Path, QFileDialog.getOpenFileNames(self, "Import files")[0])))

    def import_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Import a folder"):
            self.import_paths([Path(folder)])

    def import_paths(self, paths: Sequence[Path]) -> None:
        from gui.importing.dialog import ImportDialog

        if paths:
            self._open(ImportDialog(self._study, paths, self))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.import_paths(dropped_paths(event))

    def _import_button(self) -> QPushButton:
        widget = button("Import…")
        menu = with_menu(widget)
        menu.addAction("&Files…", self.import_files)
        menu.addAction("A f&older…", self.import_folder)
        return widget

    def _follow_choice(self) -> None:
        chosen = self.sessions.current if self.tabs.currentWidget() is self.sessions else None
        self._person.setEnabled(bool(chosen and chosen.participant))
        self._reviewing.setEnabled(bool(chosen and chosen.path))

    def _review(self) -> None:
        if (chosen := self.sessions.current) and chosen.path:
            self.review.emit(chosen.path)

    def export(self) -> None:
        from gui.export.dialog import ExportDialog

        ExportDialog(self._study, self).open()

    def report(self) -> None:
        from gui.overview.report_dialog import ReportDialog

        chosen = self.sessions.current
        ReportDialog(self._study, chosen.path if chosen else None, self).open()

    def _edit_participant(self) -> None:
        chosen = self.sessions.current
        assert chosen
        try:
            dialog = ParticipantDialog(
                self._study, known_participant(self._study, chosen.participant), self
            )
        except StresslabError as error:
            self._show_problem(str(error))
            return
        dialog.erase.connect(self._erase)
        dialog.accepted.connect(self.changed)
        dialog.open()

    def _erase(self, code: str) -> None:
        from gui.consent.erase_dialog import EraseDialog

        self.tabs.hide()  # which stops its reading, and its writing of their cached figures
        self._open(EraseDialog(self._study, code, self))

    def edit_settings(self) -> None:
        dialog = SettingsDialog(self._study, self)
        dialog.accepted.connect(self.changed)
        dialog.open()

    def _open(self, dialog: QDialog) -> None:
        """One that may have changed the study however it is closed."""
        dialog.finished.connect(self.changed)
        dialog.open()

    def back_up(self) -> None:
        self._open(BackupDialog(self._study, self))

    def _show_problem(self, message: str) -> None:
        show_text(self._status, message, "danger")
