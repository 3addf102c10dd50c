"""Backing up a study, and what came of it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, row, scrolling, show_text
from study.backup import Report, back_up, set_backup_folder
from study.folder import Study


class BackupDialog(Dialog):
    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__("Back up and check", parent, 46)
        self.setMinimumHeight(px(18))
        self._study = study
        self._where, self._outcome = label(role="muted", wrap=True), label(wrap=True)
        self._choosing = button("Choose a folder…", self._choose, "primary")
        buttons = row(1, button("Close", self.reject), self._choosing)
        title, outcome = label(self.windowTitle(), "title"), scrolling(column(self._outcome, 1))
        fill(self, column(title, self._where, (outcome, 1), self.tasks, buttons), 20)
        if study.settings.backup_folder:
            self._run()
        else:
            self._where.setText("This study has no backup folder yet. Choose one on another disk.")
            self._choosing.setDefault(True)

    def use(self, folder: Path) -> None:
        with self.tasks.catching():
            set_backup_folder(self._study, folder)
            self._run()

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Backup folder"):
            self.use(Path(folder))

    def _run(self) -> None:
        self._choosing.hide()
        self._where.setText(f"Into {self._study.settings.backup_folder}")
        self.tasks.run("Copying and checking…", partial(back_up, self._study, None), self._show)

    def _show(self, report: Report) -> None:
        show_text(self._outcome, report.summary(), "danger" if report.problems else "good")
