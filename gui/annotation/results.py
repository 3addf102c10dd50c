"""Progress, agreement, the raters, and the way out to other tools."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QStackedLayout, QWidget

from gui.annotation.charts import Histogram
from gui.annotation.turn_results import TurnResults
from gui.garbage import free_gradually
from gui.look.background import Background
from gui.look.file_dialogs import ask_for_new_folder
from gui.look.rows import Rows
from gui.look.task_bar import TaskBar
from gui.look.widgets import (
    Pane,
    card,
    column,
    empty_card,
    fill,
    label,
    mouse_button,
    row,
    show_text,
    with_menu,
)
from study.annotation.project import Project
from workflows.annotation import summary
from workflows.annotation.assigning import ask_for_another_rating
from workflows.annotation.exporting import FORMATS, export
from workflows.annotation.results import Results, outline_of, results_of
from workflows.wording import counted

_RATER_WIDTHS = 0, 6.2, 4.2, 4.9, 3.5, 5.2, 5.2


class ResultsPage(QWidget):
    def __init__(self, project: Project, tasks: TaskBar) -> None:
        super().__init__()
        self._project, self._tasks = project, tasks
        self.results: Results | None = None
        self._revision: object = None
        self._loading = Background(self)
        self._loading.done.connect(self._outlined)
        self._loading.failed.connect(self._show_problem)
        self._merging = TaskBar()
        self._progress, self._notes = label(role="heading"), label(role="verdict", wrap=True)
        self._verdict = label(role="small", wrap=True)
        self._figures = [[label(role="" if c else "muted") for c in range(3)] for _ in range(4)]
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        for across, heading in enumerate(summary.AGREEMENT_HEADINGS):
            grid.addWidget(
                label(heading or "Agreement", "small" if across else "heading"), 0, across
            )
            for down, cells in enumerate(self._figures, start=1):
                grid.addWidget(cells[across], down, across)
        self.histogram = Histogram()
        self.raters = Rows(dict(zip(summary.RATER_HEADINGS, _RATER_WIDTHS, strict=True)), tuple)
        self.raters.setSelectionMode(Rows.SelectionMode.NoSelection)
        self.turns = TurnResults(project)
        self.turns.another_wanted.connect(self._ask_for_another)
        self.turns.playback_failed.connect(self._show_problem)
        exporting = mouse_button("Export…")
        menu = with_menu(exporting)
        for kind, (title, _) in FORMATS.items():
            menu.addAction(f"{title}…", partial(self._ask_where, kind))
        menu.addSeparator()
        self._in_house = menu.addAction("For this lab only: include those who refused sharing")
        self._in_house.setCheckable(True)

        scores = card(column(label("Turn scores", "heading"), (self.histogram, 1), gap=0), 12)
        figures = row(
            card(column(grid, self._verdict, 1), 12),
            (Pane(scores), 3),
            (Pane(card(column(self.raters), 8)), 8),
        )
        top = row(self._progress, (self._notes, 1), (self._merging, 1), exporting, gap=18)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(QWidget())
        self._pages.addWidget(empty_card("No turns yet", "Add recordings in Prepare."))
        self._pages.addWidget(fill(QWidget(), column(top, (figures, 2), (self.turns, 3), gap=8)))

    def reload(self) -> None:
        """The turns are listed first, and the figures follow."""
        revision = self._project.database.revision()
        if revision != self._revision or not (self.results or self._merging.busy):
            self._revision, self.results = revision, None
            self._loading.start(lambda: (revision, outline_of(self._project)))

    def export_to(self, folder: Path, kind: str) -> None:
        def done(results: Results) -> None:
            left_out = f" {results.notes()[0]}" if results.left_out else ""
            self._tasks.tell(
                f"Exported {counted(len(results.turns), 'turn')} to {folder}.{left_out}"
            )

        work = partial(export, self._project, folder, kind, in_house=self._in_house.isChecked())
        self._tasks.run("Exporting…", work, done)

    def _outlined(self, outlined: tuple[object, Results]) -> None:
        revision, outline = outlined
        if revision == self._revision:
            self._show(outline)
            self._notes.clear()
            self._verdict.clear()
            self._merge()

    def _merge(self) -> None:
        def merged(results: Results) -> None:
            if revision != self._revision:
                self._merge()
                return
            self.results = results
            free_gradually(results.turns, results)
            self._merging.hide()
            self._show(results)

        if not self._merging.busy:  # or else that one will find itself outdated
            revision, work = self._revision, partial(results_of, self._project, None)
            self._merging.show()
            self._merging.run("Merging the ratings…", work, merged)

    def _show(self, results: Results) -> None:
        scale = results.scale
        self._pages.setCurrentIndex(2 if results.turns else 1)
        self._progress.setText(f"{results.done:,} of {counted(results.assigned, 'rating')} done")
        show_text(self._notes, " ".join(results.notes()) or " ", "caution")
        for cells, texts in zip(self._figures, summary.agreement_rows(results), strict=True):
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        self._verdict.setText(summary.verdict(results))
        self.histogram.show_scores([t.merged.score for t in results.turns if t.merged], scale)
        self.raters.show_items([summary.rater_row(rater, scale) for rater in results.raters])
        self.turns.show_results(results)
        self.setFocusProxy(self.turns)
        if self.isVisible():
            self.setFocus()

    def _show_problem(self, message: str) -> None:
        self._tasks.tell(message, "danger")

    def _ask_for_another(self, turn_ids: set[str]) -> None:
        with self._tasks.catching():
            self._tasks.tell(ask_for_another_rating(self._project, turn_ids))
            self.reload()

    def _ask_where(self, kind: str) -> None:
        if folder := ask_for_new_folder(self, "Name a new folder", "Export", f"Ratings, {kind}"):
            self.export_to(folder, kind)
