"""The way in: a name in a study, or a pack's passphrase."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from gui.look.background import Background
from gui.look.top_bar import back_link
from gui.look.widgets import (
    banner,
    button,
    captioned,
    column,
    fill,
    label,
    row,
    scrolling,
    show_text,
)
from study.annotation.pack import Pack
from study.annotation.project import Project
from study.annotation.records import Annotator
from study.annotation.sealed import Sealed
from workflows.annotation.worklist import Worklist, worklist_of


class _Door(QWidget):
    left = Signal()
    entered = Signal(object)  # a worklist, or a pack

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self.problem = banner()
        self._opening = Background(self)
        self._opening.done.connect(self._let_in)
        self._opening.failed.connect(self.show_problem)
        middle = column(1, label(title, "title"), content, self.problem, 2, gap=16)
        back = row(back_link("Leave annotator mode", self.left.emit), 1)
        fill(self, column(back, (scrolling(row(1, (middle, 1), 1)), 1)), 12)

    def show_problem(self, message: str) -> None:
        self.setEnabled(True)
        show_text(self.problem, message, "danger")

    def _open_with(self, key: Callable[[], Worklist | Pack]) -> None:
        self.setEnabled(False)
        self._opening.start(key)

    def _let_in(self, opened: Worklist | Pack) -> None:
        self.show_problem("")
        self.entered.emit(opened)


class NameDoor(_Door):
    def __init__(self, project: Project) -> None:
        super().__init__("Who is rating?", names := column())
        self._project = project
        annotators = sorted(project.annotators(), key=lambda annotator: annotator.name.casefold())
        buttons = [button(a.name, partial(self._enter, a)) for a in annotators if a.active]
        for name in buttons:
            name.setAutoDefault(True)  # so that Enter presses it
            names.addWidget(name)
        if buttons:
            self.setFocusProxy(buttons[0])
        else:
            names.addWidget(label("Nobody has been given turns to rate yet.", "hint", wrap=True))

    def _enter(self, annotator: Annotator) -> None:
        self._open_with(partial(worklist_of, self._project, annotator))


class PassphraseDoor(_Door):
    def __init__(self, sealed: Sealed) -> None:
        super().__init__("Open the pack", content := column())
        self._sealed = sealed
        self.passphrase = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._open = button("Open", self._unlock, "primary")
        self.passphrase.returnPressed.connect(self._open.click)
        shown = QCheckBox("Show what I type")
        shown.toggled.connect(self._show_typing)
        content.addLayout(captioned("The passphrase that you were sent", self.passphrase))
        content.addLayout(row(shown, 1, self._open))
        self.setFocusProxy(self.passphrase)

    def show_problem(self, message: str) -> None:
        super().show_problem(message)
        self.passphrase.selectAll()
        self.passphrase.setFocus()

    def _show_typing(self, shown: bool) -> None:
        modes = QLineEdit.EchoMode
        self.passphrase.setEchoMode(modes.Normal if shown else modes.Password)

    def _unlock(self) -> None:
        self._open_with(partial(Pack, self._sealed, self.passphrase.text()))

    def _let_in(self, opened: Worklist | Pack) -> None:
        self.passphrase.clear()
        super()._let_in(opened)
