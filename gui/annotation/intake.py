"""Choosing files to bring in, and saying what became of each."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import (
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from gui.look.dialog import Dialog
from gui.look.task_bar import TaskBar
from gui.look.theme import px
from gui.look.widgets import (
    button,
    captioned,
    choices,
    column,
    fill,
    label,
    mouse_button,
    row,
    with_menu,
)
from study.annotation.project import Project
from study.errors import StresslabError
from study.folder import Study
from workflows.annotation.import_report import ImportReport
from workflows.annotation.importing import (
    ALL_SUFFIXES,
    SOUND_SUFFIXES,
    import_files,
    participants_sessions,
)
from workflows.annotation.placing import Hints
from workflows.wording import counted, parse_range


class Intake(QObject):
    changed = Signal()

    def __init__(self, study: Study, project: Project, tasks: TaskBar, screen: QWidget) -> None:
        super().__init__(screen)
        self._study, self._project, self._tasks, self._screen = study, project, tasks, screen

    def add_button(self, role: str = "") -> QPushButton:
        widget = mouse_button("Add…", role=role)
        menu = with_menu(widget)
        menu.addAction("This study’s &sessions", self.take_sessions)
        menu.addAction("Sound &files…", partial(self.ask_for_files, SOUND_SUFFIXES))
        menu.addAction("A f&older of recordings…", partial(self._ask_for_folder, SOUND_SUFFIXES))
        whole = partial(self._ask_for_folder, SOUND_SUFFIXES, whole=True)
        menu.addAction("A folder of &clips, each one turn…", whole)
        menu.addSeparator()
        menu.addAction("&Turns or ratings from another tool…", self.ask_for_files)
        menu.addAction(
            "A folder of turns or &ratings…", partial(self._ask_for_folder, ALL_SUFFIXES)
        )
        return widget

    def take_sessions(self) -> None:
        if sessions := participants_sessions(self._study):
            self.take(sessions)
        else:
            self._tasks.tell("This study has no session with a participant.", "caution")

    def ask_for_files(self, suffixes: tuple[str, ...] = ALL_SUFFIXES) -> None:
        patterns = " ".join(f"*{s} *{s.upper()}" for s in suffixes).replace("TEXTGRID", "TextGrid")
        kinds = f"Files that Stresslab reads ({patterns})"
        hidden = QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(
            self._screen, "Add files", "", kinds, options=hidden
        )
        self.take(list(map(Path, names)))

    def take(
        self,
        paths: list[Path],
        hints: Hints | None = None,
        suffixes: tuple[str, ...] = ALL_SUFFIXES,
    ) -> None:
        if paths:
            work = partial(import_files, self._project, paths, hints or Hints(), suffixes=suffixes)
            self._tasks.run("Taking the files in…", work, self._report, self.changed.emit)

    def _ask_for_folder(self, suffixes: tuple[str, ...], *, whole: bool = False) -> None:
        if folder := QFileDialog.getExistingDirectory(self._screen, "Add a folder"):
            self.take([Path(folder)], Hints(whole=whole), suffixes)

    def _report(self, report: ImportReport) -> None:
        if len(report.done) == 1 and not report.problems:
            self._tasks.tell(report.done[0])
            return
        dialog = OutcomeDialog(
            report, [track.name for track in self._project.tracks()], self._screen
        )
        dialog.retry.connect(self.take)
        dialog.open()


class OutcomeDialog(Dialog):
    retry = Signal(list, Hints)

    def __init__(self, report: ImportReport, recordings: list[str], parent: QWidget) -> None:
        super().__init__("Added", parent, 40)
        self.resize(px(56), px(28))
        lines = [f"▲ {line}" for line in report.problems] + [f"✓ {line}" for line in report.done]
        self.lines = QPlainTextEdit("\n".join(lines), readOnly=True)
        failed = f"{counted(len(report.problems), 'file')} could not be added"
        content = column(
            label(failed if report.problems else "All added", "title"), (self.lines, 1)
        )
        close = button("Close", self.accept, "primary")
        close.setDefault(True)
        buttons = row(1, close)
        if report.need_hints:
            each = [(path.name, [path]) for path in report.need_hints]
            self._files = choices([("All of them", report.need_hints)] * (len(each) > 1) + each)
            self.recording = choices([("As named", ""), *((name, name) for name in recordings)])
            self.ends, self.only = QLineEdit(placeholderText="Such as 0:1"), QLineEdit()
            fields = {
                "File": self._files,
                "Is for the recording": self.recording,
                "Has the range": self.ends,
                "Take only the tier or rater": self.only,
            }
            content.addLayout(row(*((captioned(*field), 1) for field in fields.items())))
            buttons.insertWidget(1, button("Try again", self._try_again))
        content.addLayout(buttons)
        fill(self, content, 20)
        close.setFocus()

    def _try_again(self) -> None:
        try:
            ends = parse_range(self.ends.text())
        except StresslabError as error:
            self.lines.setPlainText(f"▲ {error}\n{self.lines.toPlainText()}")
            return
        hints = Hints(self.recording.currentData(), ends, self.only.text())
        self.retry.emit(self._files.currentData(), hints)
        self.accept()
