"""The draft's steps and blocks, and the buttons and keys that rearrange them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from gui.look.task_bar import TaskBar
from gui.look.widgets import button, column, fill, row, table, with_menu
from gui.protocols.captions import choice_words
from protocol.mistakes import Place
from workflows.protocols.draft import Draft
from workflows.protocols.fields import MODELS, default_of, model_of
from workflows.protocols.outline import steps_in
from workflows.protocols.sections import Table, tables_in
from workflows.wording import minutes

_MOVES = {
    "up": ("Up", "Ctrl+Up"),
    "down": ("Down", "Ctrl+Down"),
    "in": ("Into block", "Ctrl+Right"),
    "out": ("Out of block", "Ctrl+Left"),
}


class StepTree(QWidget):
    moved_on = Signal()  # another step is chosen, or the steps have changed

    def __init__(self, draft: Draft, tasks: TaskBar) -> None:
        super().__init__()
        self._draft, self._tasks = draft, tasks
        self._places: list[Place] = []
        self.list = table(["Step", "Kind", "Length"], header=False, compact=True)
        self.list.currentItemChanged.connect(self._choose)
        self.setFocusProxy(self.list)
        adding = button("Add a step…")
        menu = with_menu(adding)
        for kind in MODELS:
            words = choice_words(kind)
            menu.addAction(words, partial(self._do, partial(draft.add, kind, words)))
        self._of_a_step = [
            self._action("Duplicate", "Ctrl+D", draft.duplicate),
            self._action("Remove", "Del", draft.remove),
        ]
        self._moves = {
            way: self._action(*names, partial(draft.move, way)) for way, names in _MOVES.items()
        }
        actions = row(adding, *self._of_a_step, gap=6), row(*self._moves.values(), gap=6)
        fill(self, column((self.list, 1), *actions, gap=6))

    def refresh(self) -> None:
        draft = self._draft
        steps = dict(steps_in(draft.document))
        self._places = [(), *steps]
        self.list.blockSignals(True)
        while self.list.topLevelItemCount() > len(self._places):
            self.list.takeTopLevelItem(0)
        for index, place in enumerate(self._places):
            item = self.list.topLevelItem(index) or QTreeWidgetItem(self.list)
            title, *rest = _cells(steps[place]) if place else ("About this protocol", "", "")
            mark = "▲ " if draft.mistake and draft.mistake.place == place else ""
            for at, words in enumerate(["│    " * (len(place) - 1) + mark + title, *rest]):
                item.setText(at, words)
            if place == draft.place:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        for widget in self._of_a_step:
            widget.setEnabled(bool(draft.place))
        for way, widget in self._moves.items():
            widget.setEnabled(bool(draft.destination(way)))

    def _action(self, words: str, keys: str, edit: Callable[[], None]) -> QWidget:
        widget = button(words, partial(self._do, edit))
        shortcut = QShortcut(QKeySequence(keys), self, widget.click)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        widget.setToolTip(shortcut.key().toString(QKeySequence.SequenceFormat.NativeText))
        return widget

    def _do(self, edit: Callable[[], None]) -> None:
        self.list.setFocus()
        with self._tasks.catching():
            edit()
        self.moved_on.emit()

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._draft.place = self._places[self.list.indexOfTopLevelItem(item)]
            self.moved_on.emit()


def _cells(step: Table) -> tuple[str, str, str]:
    model = model_of(step)
    title, length_s = (
        step.get(key, model and default_of(model, key)) for key in ("title", "seconds")
    )
    length = minutes(length_s) if isinstance(length_s, int | float) and 0 < length_s < 1e6 else ""
    if rows := tables_in(step, "rows"):
        length = f"× {len(rows)}"
    return str(title or step.get("name", "")), choice_words(step.get("kind", "")), length
