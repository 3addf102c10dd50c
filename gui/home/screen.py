"""Create a study, or open one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from gui.home import starting
from gui.look.dialog import may_leave_job
from gui.look.file_dialogs import ask_for_new_folder, dropped_paths
from gui.look.task_bar import TaskBar
from gui.look.widgets import banner, button, card, column, fill, label, row, show_text
from gui.overview.cut_off import CutOffSessions
from study.backup import Report, backup_in, restore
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
        self.problem = banner()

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
                button("New study…", partial(self._start, starting.new_study), "primary"),
                button("Open a study…", partial(self._start, starting.existing_study)),
                button("Open a pack…", partial(self._start, starting.pack)),
                1,
                button("Restore from a backup…", partial(self._start, starting.backup), "link"),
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

    def ask_to_restore(self, chosen: Path) -> None:
        with self.tasks.catching():
            backup = backup_in(chosen)
            if folder := ask_for_new_folder(self, "Name the restored study", "Restore", "My study"):
                self.restore(backup, folder)

    def restore(self, backup: Path, folder: Path) -> None:
        show_text(self.problem, "")
        work, then = partial(restore, backup, folder), partial(self._restored, folder)
        self.tasks.run("Restoring, and checking each copy…", work, then)

    def may_leave(self, leave: Callable[[], object]) -> bool:
        return may_leave_job(self, self.tasks, leave)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if is_study(first := dropped_paths(event)[0]):
            self.open_folder(first)
        else:
            self._show_problem("To import recordings, make or open a study, and drop them there.")

    def _show_problem(self, message: str) -> None:
        show_text(self.problem, message, "danger")

    def _start(self, ask: Callable[[QWidget], starting.Start | None]) -> None:
        if start := ask(self):
            start(self)

    def _restored(self, folder: Path, report: Report) -> None:
        if report.problems:
            self._show_problem(report.summary())
        else:
            self.open_folder(folder)
