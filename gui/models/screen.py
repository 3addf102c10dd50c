"""A study's models: train one, read its report, and choose the one that scores sessions."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from gui.look.background import Background
from gui.look.dialog import may_leave_job
from gui.look.file_dialogs import open_outside
from gui.look.rows import Rows
from gui.look.task_bar import TaskBar
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import Pane, button, card, column, fill, label, row, show_text
from gui.models.form import OptionsDialog
from gui.models.report_view import ReportView
from gui.models.weights_dialog import WeightsDialog
from processing.model_set import MODEL_SUFFIX
from study.folder import Study
from workflows.models import (
    add_model,
    describe_model,
    model_files,
    report_of,
    retirement,
    use_model,
)
from workflows.training.apart import train_apart

_SHIPPED = "Shipped models"
_ADVICE = (
    "Train compares every method on people whom it has not seen, and keeps one as a model. It needs"
    " rated steps of a minute or more from at least four people."
)


class ModelsScreen(QWidget):
    left = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self.tasks = study, TaskBar()
        self.table = Rows({"Model": 0, "": 5.6}, self._cells)
        self.table.chosen.connect(self._open)
        self._reading = Background(self)
        self._reading.done.connect(self._show_card)
        self._reading.failed.connect(self._show_problem)
        self._title, self.card = label(role="heading"), label(wrap=True)
        self.report = ReportView()
        self._use = button("Use in sessions", self._use_chosen)
        self._browse = button("Open the report in a browser", self._open_in_browser)
        self.train = button("Train", self._train, "primary")
        self.setFocusProxy(self.train)

        adding = column(
            row(button("Add a model file…", self._add, "link"), 1),
            row(button("Speech networks…", lambda: WeightsDialog(self).open(), "link"), 1),
            gap=0,
        )
        side = card(column((self.table, 1), label(_ADVICE, "small", wrap=True), adding), 12)
        heading = row((Pane(self._title), 1), self._browse, self._use)
        detail = card(column(heading, self.card, (self.report, 1)))
        options = button("Options…", lambda: self.options.open())
        top = top_bar(back_link(study.name, self.left.emit), "Models", 1, options, self.train)
        middle = row((Pane(side), 24), (Pane(detail), 76))
        fill(self, column(top, (middle, 1), self.tasks, gap=8), 12)
        self._list(study.live_model_file)

    @cached_property
    def options(self) -> OptionsDialog:
        return OptionsDialog(self._study, self)

    def may_leave(self, leave: Callable[[], object]) -> bool:
        return may_leave_job(self, self.tasks, leave)

    def _cells(self, path: Path | None) -> list[str]:
        return [path.stem if path else _SHIPPED, "✓ In use" * (path == self._study.live_model_file)]

    def _list(self, chosen: Path | None) -> None:
        files = [None, *model_files(self._study)]
        self.table.show_items(files, files.index(chosen) if chosen in files else 0)

    def _open(self, path: Path | None) -> None:
        self._title.setText(path.stem if path else _SHIPPED)
        show_text(self.card, " ")
        self._use.setEnabled(False)
        self._browse.setVisible(bool(path and report_of(path).is_file()))
        self.report.show_report(path and report_of(path))
        self._reading.start(
            lambda: (path, describe_model(path), retirement(self._study, path) if path else "")
        )

    def _show_card(self, described: tuple[Path | None, str, str]) -> None:
        path, words, retired = described
        if path == self.table.current:
            show_text(self.card, f"▲ {retired}" if retired else words, "danger" * bool(retired))
            self._use.setEnabled(not retired and path != self._study.live_model_file)

    def _show_problem(self, message: str) -> None:
        show_text(self.card, message, "danger")

    def _use_chosen(self) -> None:
        with self.tasks.catching():
            use_model(self._study, self.table.current)
            self._list(self.table.current)

    def _open_in_browser(self) -> None:
        open_outside(report_of(self.table.current))

    def _add(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Add a model", "", f"*{MODEL_SUFFIX}")[0]:
            self.tasks.run("Checking…", lambda _: add_model(self._study, Path(name)), self._list)

    def _train(self) -> None:
        with self.tasks.catching():
            work = partial(train_apart, self.options.options())
            self.tasks.run("Training…", work, self._list)
