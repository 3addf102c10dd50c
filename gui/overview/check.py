"""Whether each task did what it was meant to, across the study."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.look.rows import Rows
from gui.look.stepwise import paint_next_turn
from gui.look.widgets import banner, column, empty_card, fill, label, row, show_text
from gui.overview.lazy import LazyPanel
from processing.effects import Effect
from study.folder import Study
from study.progress import Progress
from workflows.analysis import wording
from workflows.analysis.check import PREDICTED, SWEAT, UNITS, Check, Task, check_study
from workflows.wording import counted


class ManipulationCheck(LazyPanel):
    def __init__(self, study: Study) -> None:
        super().__init__("Comparing each task with rest…")
        self._study, hidden = study, study.settings.hide_predictions
        self._measures = [measure for measure in UNITS if not (hidden and measure == PREDICTED)]
        self.rows = Rows({"Task": 14, **dict.fromkeys(self._measures, 0)}, self._cells)
        self.rows.chosen.connect(self._show_task)
        self._simulated = banner()
        self._task, self._notes = label(wrap=True), label(role="small", wrap=True)
        self._who = label(role="small", wrap=True)
        self._waiting, self._has_sweat = QWidget(), False
        self._empty = empty_card("Nothing to check yet", wording.NOTHING_TO_CHECK)
        self._results = fill(
            QWidget(), column(self._simulated, (self.rows, 1), self._task, self._notes, gap=8)
        )
        self._pages = QStackedWidget()
        for page in (self._waiting, self._empty, self._results):
            self._pages.addWidget(page)
        fill(self, column((self._pages, 1), row((self._who, 1), (self.tasks, 1)), gap=4))

    def reload(self) -> None:
        self._pages.setCurrentWidget(self._waiting)
        self._who.clear()
        super().reload()

    def _work(self, progress: Progress) -> Check:
        return check_study(self._study, progress)

    def _show_result(self, check: Check) -> None:
        paint_next_turn(self)
        show_text(self._simulated, wording.SIMULATED * check.simulated, "caution")
        about = check.about_predictions * (PREDICTED in self._measures)
        self._notes.setText("\n".join([wording.HOW_TO_READ, *about]))
        self._who.setText(wording.who_was_checked(check))
        self._has_sweat = any(SWEAT in task.effects for task in check.tasks)
        self.rows.setColumnHidden(1 + self._measures.index(SWEAT), not self._has_sweat)
        self.rows.show_items(check.tasks)
        self._pages.setCurrentWidget(self._results if check.tasks else self._empty)

    def _cells(self, task: Task) -> list[str]:
        """With a fourth measure there is no room for g, which is given below."""
        effects = ((task.effects.get(measure), UNITS[measure]) for measure in self._measures)
        return [task.title, *(_brief(*effect, with_g=not self._has_sweat) for effect in effects)]

    def _show_task(self, task: Task | None) -> None:
        lines = [f"{task.title}, with 95% intervals:"] if task else []
        measures = (m for m in self._measures if m != SWEAT or self._has_sweat)
        lines += [_full(m, task.effects.get(m)) for m in measures if task]
        self._task.setText("\n".join(lines))


def _brief(effect: Effect | None, unit: str, *, with_g: bool) -> str:
    if effect is None:
        return "No data"
    parts = [f"{wording.number(effect.mean, 1, '+')} {unit}", f"n = {len(effect.changes)}"]
    parts[1:1] = [f"g = {wording.number(effect.hedges_g, 2)}"] * (
        with_g and effect.hedges_g is not None
    )
    return f"{wording.verdict(effect)}:  {',  '.join(parts)}"


def _full(measure: str, effect: Effect | None) -> str:
    if effect is None:
        return f"{measure}: no data."
    change = f"{wording.with_interval(effect.mean, effect.interval, 1)} {UNITS[measure]}"
    size = wording.with_interval(effect.hedges_g, effect.g_interval, 2)
    people = counted(len(effect.changes), "participant")
    return f"{measure}: {change}{f', g = {size}' * bool(size)}, in {people}."
