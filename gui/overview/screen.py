"""A study's sessions, and the way to a new one."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from gui.look.background import Background
from gui.look.widgets import (
    button,
    card,
    column,
    empty_card,
    fill,
    label,
    minutes,
    row,
    show_text,
    table,
)
from gui.overview.cut_off import CutOffSessions
from gui.overview.settings import SettingsDialog
from study.backup import Report, back_up
from study.folder import Study
from workflows.listing import list_sessions

_HEADINGS = ("Participant", "Visit", "Started", "Protocol", "Length", "Ending", "Signals")
_SIGNALS = {"SIMULATED": "Simulated", "REPLAY": "Replayed", "": "Measured"}


class OverviewScreen(QWidget):
    left = Signal()
    new_session = Signal()
    annotation = Signal()
    models = Signal()
    review = Signal(Path)
    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._sessions = list_sessions(study)
        self._study, backed_up = study, study.settings.backup_folder is not None
        self.cut_off = CutOffSessions([study.folder])
        self._status = label(role="banner", wrap=True)
        self._status.hide()
        self._backing_up = Background(self)
        self._backing_up.done.connect(self._backed_up)
        self._backing_up.failed.connect(self._show_problem)
        self.table = table([*_HEADINGS, "Backup"] if backed_up else _HEADINGS)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.header().setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemActivated.connect(self._review)
        for s in self._sessions:
            cells = [s.participant, "", "", "", "", s.outcome.capitalize()]
            if s.started_at:
                started = f"{s.started_at:%Y-%m-%d  %H:%M}      "
                cells[1:5] = [str(s.visit), started, s.protocol, minutes(s.length_s)]
                cells += [_SIGNALS[s.badge], "✓ Copied" if s.backed_up else "▲ None"]
            QTreeWidgetItem(self.table, cells)
        if self._sessions:
            self.table.setCurrentIndex(self.table.model().index(0, 0))
            heading = row(
                label("Sessions", "heading"),
                1,
                *[button("Back up and check", self._back_up)] if backed_up else [],
                button("Review", self._review),
            )
            content = card(column(heading, self.table))
        else:
            content = empty_card("No sessions yet", "Press New session to begin.")

        name = column(
            label(study.name, "title"), label(str(study.folder), "small", wrap=True), gap=0
        )
        self.settings = button("Settings…", self._edit_settings)
        self.new = button("New session", self.new_session.emit, "primary")
        self.setFocusProxy(self.new)
        top = row(
            (name, 1),
            button("Annotation", self.annotation.emit),
            button("Models", self.models.emit),
            self.settings,
            self.new,
        )
        back = row(button("‹ All studies", self.left.emit, "link"), 1)
        fill(self, column(back, top, self.cut_off, self._status, (content, 1), gap=12), 20)

    def _review(self) -> None:
        self.review.emit(self._sessions[self.table.currentIndex().row()].path)

    def _edit_settings(self) -> None:
        dialog = SettingsDialog(self._study, self)
        dialog.accepted.connect(self.changed)
        dialog.open()

    def _back_up(self) -> None:
        show_text(self._status, "Copying and checking…", "caution")
        self._backing_up.start(lambda: back_up(self._study))

    def _backed_up(self, report: Report) -> None:
        show_text(self._status, report.summary(), "danger" if report.problems else "good")
        for index, session in enumerate(self._sessions):
            if (item := self.table.topLevelItem(index)) and session.path in report.copied:
                item.setText(len(_HEADINGS), "✓ Copied")

    def _show_problem(self, message: str) -> None:
        show_text(self._status, message, "danger")
