"""Create a study, or open one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.widgets import button, card, choices, choose, column, fill, label, row, show_text
from study.errors import StresslabError
from study.folder import Study
from study.preferences import Preferences


class HomeScreen(QWidget):
    opened = Signal(Study)
    appearance_changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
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
            recent.addWidget(button(folder.name, partial(self.open_folder, folder), "link"))
            recent.addWidget(label(str(folder.parent), "small", wrap=True))
        if not folders:
            recent.addSpacing(8)
            empty = "None yet. A study is a folder that holds its participants and their sessions."
            recent.addWidget(label(empty, "muted", wrap=True))
        about = "Guided stress sessions, with live stress from the heart."
        middle = column(
            1,
            label("Stresslab", "display"),
            label(about, "speech", wrap=True),
            row(
                button("New study…", self._create, "primary"),
                button("Open a study…", self._open),
                1,
            ),
            self.problem,
            card(recent, 20),
            label("A research tool, not a medical device. Nothing leaves this computer.", "small"),
            1,
            gap=18,
        )
        fill(self, column(row(1, self._appearance), (row(1, (middle, 2), 1), 1)), 20)

    def open_folder(self, folder: Path, *, create: bool = False) -> None:
        try:
            study = Study.open_or_create(folder) if create else Study(folder)
        except StresslabError as error:
            show_text(self.problem, str(error), "danger")
        else:
            self.opened.emit(study)

    def _create(self) -> None:
        dialog = QFileDialog(self, "Name the new study’s folder", str(Path.home()))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setLabelText(QFileDialog.DialogLabel.Accept, "Create")
        dialog.selectFile("My study")
        if dialog.exec():
            self.open_folder(Path(dialog.selectedFiles()[0]), create=True)

    def _open(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a study", str(Path.home())):
            self.open_folder(Path(folder))

    def _change_appearance(self) -> None:
        self._preferences.appearance = self._appearance.currentData()
        self._preferences.save()
        self.appearance_changed.emit()
