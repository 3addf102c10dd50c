"""Create a study, or open one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.file_dialogs import ask_for_new_folder, dropped_paths
from gui.look.task_bar import TaskBar
from gui.look.widgets import button, card, column, fill, label, row, show_text
from gui.overview.cut_off import CutOffSessions
from study.backup import Report, restore
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Study, is_study
from study.preferences import Preferences


class HomeScreen(QWidget):
    opened = Signal(Study)
    annotate = Signal(Path)
    demo = Signal()
    manual = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.problem = label(role="banner", wrap=True)
        self.problem.hide()

        recent = column(label("Recent studies", "heading"), gap=0)
        folders = [f for f in preferences.recent_studies if is_study(f)]
        for folder in folders:
            links = row(button(folder.name, partial(self.open_folder, folder), "link"), 1)
            if (folder / PROJECT_FILE).exists():
                links.addWidget(button("Rate turns", partial(self.annotate.emit, folder), "link"))
            recent.addLayout(links)
            recent.addWidget(label(str(folder.parent), "small", wrap=True))
        if not folders:
            recent.addSpacing(8)
            empty = "None yet. A study is a folder that holds its participants and their sessions."
            recent.addWidget(label(empty, "muted", wrap=True))
        self.cut_off = CutOffSessions(folders)
        self.tasks = TaskBar()
        about = "Guided stress sessions, with live stress from body and voice."
        middle = column(
            1,
            label("Stresslab", "display"),
            label(about, "speech", wrap=True),
            row(
                button("New study…", self.create_study, "primary"),
                button("Open a study…", self.choose_study),
                button("Open a pack…", self.choose_pack),
                1,
                button("Restore from a backup…", self.choose_backup, "link"),
            ),
            self.problem,
            self.cut_off,
            card(recent, 20),
            row(
                button("Try it on a simulated vest", self.demo.emit, "link"),
                button("Read the manual", self.manual.emit, "link"),
                1,
                gap=24,
            ),
            label("A research tool, not a medical device. Nothing leaves this computer.", "small"),
            self.tasks,
            1,
            gap=18,
        )
        fill(self, row(1, (middle, 2), 1), 20)

    def open_folder(self, folder: Path, *, create: bool = False) -> None:
        try:
            study = Study.open_or_create(folder) if create else Study(folder)
        except StresslabError as error:
            self._show_problem(str(error))
        else:
            self.opened.emit(study)

    def restore(self, backup: Path, folder: Path) -> None:
        show_text(self.problem, "")
        work, then = partial(restore, backup, folder), partial(self._restored, folder)
        self.tasks.run("Restoring, and checking each copy…", work, then)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if is_study(first := dropped_paths(event)[0]):
            self.open_folder(first)
        else:
            self._show_problem("To import recordings, make or open a study, and drop them there.")

    def _show_problem(self, message: str) -> None:
        show_text(self.problem, message, "danger")

    def create_study(self) -> None:
        if folder := ask_for_new_folder(self, "Name the new study’s folder", "Create", "My study"):
            self.open_folder(folder, create=True)

    def choose_backup(self) -> None:
        backup = QFileDialog.getExistingDirectory(self, "Choose the study’s backup")
        if backup and (
            folder := ask_for_new_folder(self, "Name the restored study", "Restore", "My study")
        ):
            self.restore(Path(backup), folder)

    def _restored(self, folder: Path, report: Report) -> None:
        if report.problems:
            self._show_problem(report.summary())
        else:
            self.open_folder(folder)

    def choose_study(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a study", str(Path.home())):
            self.open_folder(Path(folder))

    def choose_pack(self) -> None:
        title, kinds = "Open a pack of turns to rate", "Packs (*.pack)"
        if name := QFileDialog.getOpenFileName(self, title, str(Path.home()), kinds)[0]:
            self.annotate.emit(Path(name))
