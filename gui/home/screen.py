"""Create a study, or open one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.background import Background
from gui.look.file_dialogs import ask_for_new_folder, dropped_paths
from gui.look.widgets import button, card, choices, choose, column, fill, label, row, show_text
from gui.overview.cut_off import CutOffSessions
from study.backup import Report, restore
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Study
from study.preferences import Preferences


class HomeScreen(QWidget):
    opened = Signal(Study)
    annotate = Signal(Path)
    appearance_changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._preferences = preferences
        self.problem = label(role="banner", wrap=True)
        self.problem.hide()
        self._appearance = choices(
            [(f"{n.capitalize()} colours", n) for n in ("system", "light", "dark")]
        )
        self._appearance.setMinimumContentsLength(12)
        choose(self._appearance, preferences.appearance)
        self._appearance.currentIndexChanged.connect(self._change_appearance)

        recent = column(label("Recent studies", "heading"), gap=0)
        folders = [f for f in preferences.recent_studies if (f / "study.json").exists()]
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
        self._restoring = Background(self)
        self._restoring.done.connect(self._restored)
        self._restoring.failed.connect(self._show_problem)
        about = "Guided stress sessions, with live stress from body and voice."
        middle = column(
            1,
            label("Stresslab", "display"),
            label(about, "speech", wrap=True),
            row(
                button("New study…", self._create, "primary"),
                button("Open a study…", self._open),
                button("Open a pack…", self._open_pack),
                1,
            ),
            self.problem,
            self.cut_off,
            card(recent, 20),
            label("A research tool, not a medical device. Nothing leaves this computer.", "small"),
            1,
            gap=18,
        )
        fill(
            self,
            column(
                row(button("Restore from a backup…", self._restore, "link"), 1, self._appearance),
                (row(1, (middle, 2), 1), 1),
            ),
            20,
        )

    def open_folder(self, folder: Path, *, create: bool = False) -> None:
        try:
            study = Study.open_or_create(folder) if create else Study(folder)
        except StresslabError as error:
            self._show_problem(str(error))
        else:
            self.opened.emit(study)

    def restore(self, backup: Path, folder: Path) -> None:
        show_text(self.problem, "Restoring, and checking each copy…", "caution")
        self._restoring.start(lambda: (folder, restore(backup, folder)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if ((first := dropped_paths(event)[0]) / "study.json").is_file():
            self.open_folder(first)
        else:
            self._show_problem("To import recordings, make or open a study, and drop them there.")

    def _show_problem(self, message: str) -> None:
        show_text(self.problem, message, "danger")

    def _create(self) -> None:
        if folder := ask_for_new_folder(self, "Name the new study’s folder", "Create", "My study"):
            self.open_folder(folder, create=True)

    def _restore(self) -> None:
        backup = QFileDialog.getExistingDirectory(self, "Choose the study’s backup")
        if backup and (
            folder := ask_for_new_folder(self, "Name the restored study", "Restore", "My study")
        ):
            self.restore(Path(backup), folder)

    def _restored(self, result: tuple[Path, Report]) -> None:
        folder, report = result
        if report.problems:
            self._show_problem(report.summary())
        else:
            self.open_folder(folder)

    def _open(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a study", str(Path.home())):
            self.open_folder(Path(folder))

    def _open_pack(self) -> None:
        title, kinds = "Open a pack of turns to rate", "Packs (*.pack)"
        if name := QFileDialog.getOpenFileName(self, title, str(Path.home()), kinds)[0]:
            self.annotate.emit(Path(name))

    def _change_appearance(self) -> None:
        self._preferences.appearance = self._appearance.currentData()
        self._preferences.save()
        self.appearance_changed.emit()
