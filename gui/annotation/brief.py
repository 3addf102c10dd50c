"""The guidelines and the scale, saved as they are typed."""

from contextlib import suppress

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from gui.look.task_bar import TaskBar
from gui.look.widgets import captioned, card, column, fill, label, row, show_text, typed_number
from study.annotation.project import Project
from study.annotation.records import LONGEST_GUIDELINES, Brief, Scale
from study.errors import StresslabError

_LAG = (
    "The corrected mean moves ratings earlier by this much, give or take each rater’s own lag. Use"
    " 0 for ratings that were drawn by hand and not made while listening."
)


class BriefPage(QWidget):
    def __init__(self, project: Project, tasks: TaskBar) -> None:
        super().__init__()
        self._project, self._tasks = project, tasks
        self._saver = QTimer(self, interval=400, singleShot=True)
        self._saver.timeout.connect(self._save)
        self.guidelines = QPlainTextEdit(tabChangesFocus=True)
        self.guidelines.textChanged.connect(self._saver.start)
        self.setFocusProxy(self.guidelines)
        self.fields = {name: QLineEdit(maxLength=60) for name in [*Scale.model_fields, "lag"]}
        for field in self.fields.values():
            field.textEdited.connect(lambda: self._saver.start())
        self._fixed, fields = label(role="small", wrap=True), self.fields
        words = column(label("What annotators will read", "heading"), self.guidelines)
        scale = column(
            label("The scale", "heading"),
            captioned("What is rated", fields["name"]),
            row(
                (captioned("Highest", fields["high"]), 1),
                (captioned("Means", fields["high_label"]), 3),
            ),
            row(
                (captioned("Lowest", fields["low"]), 1),
                (captioned("Means", fields["low_label"]), 3),
            ),
            self._fixed,
            1,
            captioned("Typical reaction lag, in seconds", fields["lag"]),
            label(_LAG, "small", wrap=True),
        )
        fill(self, row((card(words), 3), (card(scale), 2)))

    def reload(self) -> None:
        if self._saver.isActive():
            self._save()
        plan, in_use = self._project.plan(), self._project.scale_is_in_use()
        self.guidelines.setPlainText(plan.brief.guidelines)
        for name, value in [*plan.brief.scale, ("lag", plan.typical_lag_s)]:
            self.fields[name].setText(value if isinstance(value, str) else f"{value:.12g}")
        for end in ("low", "high"):
            self.fields[end].setEnabled(not in_use)
        show_text(self._fixed, "Rating has begun, so the range can no longer change." * in_use)
        self._saver.stop()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._saver.isActive():
            self._save()

    def _save(self) -> None:
        """The guidelines first, so that a slip in the scale costs none of their text."""
        self._saver.stop()
        with self._tasks.catching():
            if len(guidelines := self.guidelines.toPlainText()) > LONGEST_GUIDELINES:
                raise StresslabError(f"Not saved: keep it under {LONGEST_GUIDELINES:,} characters.")
            scale = self._project.plan().brief.scale
            self._project.change_plan(brief=Brief(scale=scale, guidelines=guidelines))
            brief = Brief(scale=self._scale(), guidelines=guidelines)
            lag_s = self._number("lag", 0, 3, "the lag must be from 0 to 3 seconds")
            self._project.change_plan(brief=brief, typical_lag_s=lag_s)
            self._tasks.tell("Saved.")

    def _scale(self) -> Scale:
        problem = "the scale needs two numbers, the lowest under the highest"
        low = self._number("low", -1e6, 1e6, problem)
        high = self._number("high", low + 1e-6, 1e6, problem)
        words = {name: self.fields[name].text().strip() for name in ("low_label", "high_label")}
        return Scale(
            name=self.fields["name"].text().strip() or "level", low=low, high=high, **words
        )

    def _number(self, name: str, lowest: float, highest: float, problem: str) -> float:
        with suppress(ValueError):
            if (number := typed_number(self.fields[name], lowest, highest)) is not None:
                return number
        raise StresslabError(f"Not saved: {problem}.")
