"""A study's sessions, and the way to a new one."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from gui.look.widgets import button, card, column, fill, label, minutes, row, table
from gui.overview.settings import SettingsDialog
from study.folder import Study
from workflows.listing import list_sessions

_HEADINGS = ("Participant", "Visit", "Started", "Protocol", "Length", "Ending", "Signals")
_SIGNALS = {"SIMULATED": "Simulated", "REPLAY": "Replayed", "": "Measured"}


class OverviewScreen(QWidget):
    left = Signal()
    new_session = Signal()
    review = Signal(Path)

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._sessions = list_sessions(study)
        self.table = table(_HEADINGS)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.header().setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemActivated.connect(self._review)
        for s in self._sessions:
            cells = [s.participant, "", "", "", "", s.outcome.capitalize()]
            if s.started_at:
                started = f"{s.started_at:%Y-%m-%d  %H:%M}      "
                cells[1:5] = [str(s.visit), started, s.protocol, minutes(s.length_s)]
                cells.append(_SIGNALS[s.badge])
            QTreeWidgetItem(self.table, cells)
        if self._sessions:
            self.table.setCurrentIndex(self.table.model().index(0, 0))
            heading = row(label("Sessions", "heading"), 1, button("Review", self._review))
            content = column(heading, self.table)
        else:
            lines = label("No sessions yet", "title"), label("Press New session to begin.", "muted")
            for line in lines:
                line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            content = column(1, *lines, 1)

        name = column(
            label(study.name, "title"), label(str(study.folder), "small", wrap=True), gap=0
        )
        self.settings = button("Settings…", lambda: SettingsDialog(study, self).open())
        self.new = button("New session", self.new_session.emit, "primary")
        self.setFocusProxy(self.new)
        top = row((name, 1), self.settings, self.new)
        back = row(button("‹ All studies", self.left.emit, "link"), 1)
        fill(self, column(back, top, (card(content), 1), gap=12), 20)

    def _review(self) -> None:
        self.review.emit(self._sessions[self.table.currentIndex().row()].path)
