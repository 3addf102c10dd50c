"""The shipped protocols and the study's own, and the way into the editor."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.look.background import Background
from gui.look.dialog import ask_first
from gui.look.rows import Rows
from gui.look.task_bar import TaskBar
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import Pane, button, card, column, fill, label, row, show_text
from gui.protocols.asking import ask_for_words, folder_link
from gui.protocols.editor import Editor
from protocol.catalogue import language_names
from protocol.definition import SHIPPED, protocol_files
from study.folder import Study
from workflows.protocols.check import Findings, check_protocol
from workflows.protocols.draft import Draft
from workflows.protocols.files import create_protocol, delete_protocol
from workflows.wording import counted, minutes

_ADVICE = "Shipped protocols stay as they are. Copy one to change it."
_KEPT = "This cannot be undone. Sessions that ran it keep their own copy of it."


class ProtocolsScreen(QStackedWidget):
    left = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self.tasks = study, TaskBar()
        self.editor: Editor | None = None
        self._findings: dict[Path, Findings] = {}
        self._checking = Background(self)
        self._checking.done.connect(self._show_findings)
        self._checking.failed.connect(partial(self.tasks.tell, tone="danger"))
        self.table = Rows({"Protocol": 0, "From": 6, "Takes": 5, "": 7.6}, self._cells)
        self.table.chosen.connect(self._show)
        self._title, self._about = label(role="heading"), label(wrap=True)
        self._problem = label(wrap=True)
        self._steps = Rows({"Step": 0, "Name in the results": 0, "Length": 4.6}, list)
        self._steps.setSelectionMode(Rows.SelectionMode.NoSelection)
        self._editing = button("Edit", lambda: self.edit(self.table.current))
        self.table.doubleClicked.connect(self._editing.click)
        self._deleting = button("Delete…", self._ask_to_delete)
        copying = button("Copy…", lambda: self._ask_for_name("Copy", self.table.current))
        new = button("New protocol…", partial(self._ask_for_name, "Create", None), "primary")

        folder = folder_link("protocols", study.protocols_folder, self.tasks)
        side = card(column((self.table, 1), label(_ADVICE, "small", wrap=True), folder), 12)
        heading = row((Pane(self._title), 1), self._deleting, copying, self._editing)
        detail = card(column(heading, self._about, self._problem, (self._steps, 1)))
        top = top_bar(back_link(study.name, self.left.emit), "Protocols", 1, new)
        content = column(top, (row((Pane(side), 1), (Pane(detail), 1)), 1), self.tasks, gap=8)
        self.addWidget(fill(QWidget(), content, 12))
        self.setFocusProxy(self.table)
        self._list(None)

    def may_leave(self, leave: Callable[[], object]) -> bool:
        return not self.editor or self.editor.may_leave(leave)

    def edit(self, path: Path) -> None:
        def read(_progress: object) -> tuple[Draft, dict[str, str]]:
            return Draft(path), language_names(self._study.languages_folder)

        self.tasks.run("Opening…", read, self._open_editor)

    def _open_editor(self, read: tuple[Draft, dict[str, str]]) -> None:
        self.editor = Editor(self._study, *read)
        self.editor.left.connect(self._close_editor)
        self.setCurrentIndex(self.addWidget(self.editor))
        self.editor.setFocus()

    def _close_editor(self) -> None:
        assert self.editor
        self.removeWidget(self.editor)
        self.editor.deleteLater()
        self._list(self.editor.draft.path)
        self.editor = None
        self.setFocus()

    def _list(self, chosen: Path | None) -> None:
        paths = list(protocol_files(self._study.protocols_folder).values())
        self._findings = {}
        self.table.show_items(paths, paths.index(chosen) if chosen in paths else 0)
        self._checking.start(partial(self._check, paths))

    def _check(self, paths: list[Path]) -> dict[Path, Findings]:
        return {path: check_protocol(self._study, path) for path in paths}

    def _show_findings(self, findings: dict[Path, Findings]) -> None:
        self._findings |= findings
        self.table.viewport().update()
        self._show(self.table.current)

    def _cells(self, path: Path) -> list[str]:
        origin = "Shipped" if path.parent == SHIPPED else "This study"
        if (found := self._findings.get(path)) is None:
            return [path.stem, origin, "", ""]
        if found.length_s is None:
            return [found.title, origin, "", "▲ A mistake"]
        state = "▲ Lacks files" if found.problems else "✓ Ready"
        return [found.title, origin, minutes(found.length_s), state]

    def _show(self, path: Path) -> None:
        found = self._findings.get(path, Findings(path.stem))
        self._title.setText(found.title)
        show_text(self._about, found.description)
        first, *others = found.problems or [""]
        more = f" (and {counted(len(others), 'other file')})" * bool(others)
        show_text(self._problem, first and f"▲ {first}{more}", "caution")
        self._steps.show_items(found.steps)
        for widget in (self._editing, self._deleting):
            widget.setEnabled(path.parent != SHIPPED)

    def _ask_for_name(self, deed: str, original: Path | None) -> None:
        def create(name: str) -> None:
            self.edit(create_protocol(self._study, name, original))

        ask_for_words(self, f"{deed} a protocol", ["Name of the new protocol"], deed, create)

    def _ask_to_delete(self) -> None:
        def delete() -> None:
            with self.tasks.catching():
                delete_protocol(path)
            self._list(path)

        path = self.table.current
        ask_first(self, f"Delete {path.name}?", _KEPT, "Delete", delete)
