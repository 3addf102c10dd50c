"""One protocol: its steps on the left, and the chosen one's form on the right."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QTableWidget, QWidget

from gui.look.background import Background
from gui.look.stepwise import paint_next_turn
from gui.look.task_bar import TaskBar
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import (
    Pane,
    button,
    card,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    scrolling,
    show_text,
)
from gui.participant.preview import Preview
from gui.protocols.asking import ask_about_edits, folder_link
from gui.protocols.captions import choice_words
from gui.protocols.step_page import StepPage
from gui.protocols.translations import TranslationsDialog
from gui.protocols.tree import StepTree
from protocol.catalogue import language_for
from protocol.definition import Protocol
from protocol.kinds.base import StepSpec
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from study.folder import Study
from workflows.protocols.draft import Draft
from workflows.protocols.files import add_stimulus
from workflows.readiness import Stimuli, find_stimuli
from workflows.wording import minutes


class Editor(QWidget):
    left = Signal()

    def __init__(self, study: Study, draft: Draft, languages: dict[str, str]) -> None:
        super().__init__()
        self._study, self.draft, self._languages = study, draft, languages
        self.tasks = TaskBar()
        self.tree = StepTree(draft, self.tasks)
        self._opening = QTimer(self, singleShot=True, interval=10)
        self._opening.timeout.connect(self._open_step)
        self.tree.moved_on.connect(self._follow_tree)
        self.setFocusProxy(self.tree)
        self._title, self._kind = label(role="title"), label(role="heading")
        self.total, self._files = label(role="heading"), label(role="small", wrap=True)
        self._mistake = button("▲ Go to the mistake", self._go_to_mistake, "danger")
        self._undo = button("Undo", partial(self._travel, draft.undo))
        self._redo = button("Redo", partial(self._travel, draft.redo))
        self._saving = button("Save", self._save, "primary")
        keys = QKeySequence.StandardKey
        for key, widget in {
            keys.Undo: self._undo,
            keys.Redo: self._redo,
            keys.Save: self._saving,
        }.items():
            QShortcut(key, self, widget.click)
        self._translating = button("Translations…", self._translate)
        self._previewing, self.language = button("Preview", self._preview), choices([])
        self.language.setAccessibleName("Language of the preview")
        self.language.setMinimumContentsLength(9)
        self._list_languages()
        self._area = scrolling(column())
        self._measuring = Background(self)
        self._measuring.done.connect(self._show_measures)
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self._measure)
        # Clips may have been put in the folder meanwhile.
        QApplication.instance().applicationStateChanged.connect(self._measure)  # type: ignore[union-attr]

        folder = folder_link("stimuli", study.stimuli_folder, self.tasks)
        side = card(column((self.tree, 1), self._files, folder, gap=6), 12)
        heading = row((Pane(self._kind), 1), self.language, self._previewing)
        detail = card(column(heading, (self._area, 1)))
        actions = self._mistake, self._translating, self._undo, self._redo, self._saving
        back = back_link("Protocols", self._leave)
        top = top_bar(back, (Pane(self._title), 1), self.total, *actions)
        middle = row((Pane(side), 34), (Pane(detail), 66))
        fill(self, column(top, (middle, 1), self.tasks, gap=8), 12)
        self._open_step()

    def may_leave(self, leave: Callable[[], object]) -> bool:
        """Saves what is sound. Otherwise it asks, and calls `leave` once nothing is at stake."""
        self._close_cell()
        if self.draft.unsaved and self.draft.mistake:
            why = "The protocol has a mistake, and no session can run it until that is mended."
            self._ask(why, "Save it as it is", partial(self._save, leave), leave)
        elif self.draft.unsaved:
            self._save(leave)
        return not self.draft.unsaved

    def _close_cell(self) -> None:
        """A cell that is being typed in counts only once it has lost the focus."""
        for table in self.findChildren(QTableWidget):
            if table.state() == QTableWidget.State.EditingState:
                table.setFocus()

    def _leave(self) -> None:
        if self.may_leave(self._leave):
            self.left.emit()

    def _save(self, then: Callable[[], object] = lambda: None) -> None:
        self._close_cell()
        try:
            self.draft.save()
        except StresslabError as error:
            self._ask(str(error), "Save as a copy", self.draft.save_as_copy, then)
        else:
            self.tasks.tell(f"✓ Saved in {self.draft.path.name}.")

    def _ask(
        self, why: str, deed: str, save: Callable[[], None], then: Callable[[], object]
    ) -> None:
        def settle(how: Callable[[], None]) -> None:
            with self.tasks.catching():
                self._travel(how)
            if not self.draft.unsaved:
                self.tasks.tell(f"✓ Saved in {self.draft.path.name}." * (how is save))
                then()

        ask_about_edits(self, why, deed, partial(settle, save), partial(settle, self.draft.revert))

    def _follow_tree(self) -> None:
        """The list answers at once, and a step that is only passed over gets no form."""
        self.tree.refresh()
        self.page.setUpdatesEnabled(False)
        self.page.setEnabled(False)  # its fields would now change the other step
        self._opening.start()

    def _open_step(self) -> None:
        paint_next_turn(self)
        self.page = StepPage(self.draft, self.tasks, self._languages)
        self.page.edited.connect(self._refresh)
        self.page.outdated.connect(self._open_step)
        self.page.file_chosen.connect(self._copy_in)
        self._area.takeWidget().deleteLater()
        self._area.setWidget(self.page)
        if problem := self._refresh():
            QTimer.singleShot(0, problem, partial(self._area.ensureWidgetVisible, problem))

    def _refresh(self) -> QWidget | None:
        draft = self.draft
        self.tree.refresh()
        self._title.setText(str(draft.document.get("title", "")))
        kind = choice_words(draft.table.get("kind", ""))
        self._kind.setText(kind if draft.place else "About this protocol")
        self._mistake.setVisible(bool(draft.mistake and draft.mistake.place != draft.place))
        self._undo.setEnabled(bool(draft.undoable))
        self._redo.setEnabled(bool(draft.redoable))
        self._translating.setEnabled(not draft.mistake)
        for widget in (self._previewing, self.language):
            widget.setEnabled(bool(self._steps()))
        if draft.mistake:
            self.total.clear()
        self._soon.start()
        return self.page.refresh()

    def _steps(self) -> tuple[StepSpec, ...]:
        """The chosen step, once for each row of its block."""
        written = self.draft.protocol.outline.as_written() if self.draft.protocol else ()
        return tuple(placed.step for placed in written if placed.place == self.draft.place)

    def _measure(self) -> None:
        def measure(protocol: Protocol, page: StepPage, steps: tuple[StepSpec, ...]) -> object:
            every = find_stimuli(self._study, protocol)
            own = find_stimuli(self._study, replace(protocol, steps=steps))
            return protocol, page, usual_length_s(protocol, every.found), every, own

        if self.draft.protocol:
            self._measuring.start(partial(measure, self.draft.protocol, self.page, self._steps()))

    def _show_measures(self, measures: tuple[Protocol, StepPage, float, Stimuli, Stimuli]) -> None:
        protocol, page, length_s, every, own = measures
        if protocol is self.draft.protocol and page is self.page:
            self.total.setText(f"Total time {minutes(length_s)}  ")
            show_text(self._files, every.caution(), "caution")
            page.show_stimuli(own)

    def _travel(self, go: Callable[[], None]) -> None:
        self.tasks.tell("")
        go()
        self._open_step()

    def _go_to_mistake(self) -> None:
        assert self.draft.mistake
        self.draft.place = self.draft.mistake.place
        self._open_step()

    def _copy_in(self, key: str, source: Path) -> None:
        def name_it(name: str) -> None:
            self._travel(partial(self.draft.set, key, name, name))

        def work(_progress: object) -> str:
            return add_stimulus(self._study, source)

        self.setEnabled(False)  # so that the step is still the chosen one afterwards
        self.tasks.run(f"Copying {source.name}…", work, name_it, partial(self.setEnabled, True))

    def _preview(self) -> None:
        protocol, step, code = self.draft.protocol, self._steps()[0], self.language.currentData()
        assert protocol
        self.tasks.run(
            "Opening the preview…",
            lambda _: (
                language_for(protocol, code, self._study.languages_folder),
                find_stimuli(self._study, replace(protocol, steps=(step,))).found,
            ),
            lambda ready: Preview(protocol, step, ready[0], ready[1], self).open(),
        )

    def _translate(self) -> None:
        dialog = TranslationsDialog(self._study, self.draft, self._languages, self)
        dialog.finished.connect(self._list_languages)
        dialog.finished.connect(self._open_step)
        dialog.open()

    def _list_languages(self) -> None:
        self.language.clear()
        for code, name in self._languages.items():
            self.language.addItem(name, code)
        choose(self.language, self.draft.document.get("language"))
