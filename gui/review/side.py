"""Beside the timeline: the steps, and under them the notes or, while correcting, the log."""

from operator import itemgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem, QWidget

from gui.look.rows import Rows
from gui.look.widgets import column, fill, label, mouse_button, row, scrolling, table
from study.answers import answers_of
from study.events import Event, Step
from study.session.corrected import CorrectedSession
from workflows.correcting import in_words
from workflows.deviations import deviations
from workflows.wording import minutes

_MARKS = ("marker", "note", "adverse_event")
_MOST_NOTES = 500


def marks_of(session: CorrectedSession) -> list[Event]:
    return [event for event in session.events() if event.kind in _MARKS][:_MOST_NOTES]


class Side(QWidget):
    step_chosen = Signal()
    undo = Signal(int)

    def __init__(self, session: CorrectedSession) -> None:
        super().__init__()
        self._session = session
        self.steps = table(["Step", "Stress"], compact=True)
        self.steps.itemSelectionChanged.connect(self.step_chosen)
        self.notes = label(role="muted", wrap=True)
        self.log = Rows({"": 0}, lambda entry: entry[1:])
        self.log.horizontalHeader().hide()
        self.undo_button = mouse_button("Undo", lambda: self.undo.emit(self.log.current[0]), "link")
        notes = column(
            label("Notes, answers and deviations", "heading"), scrolling(column(self.notes, 1))
        )
        log = column(row(label("Corrections", "heading"), 1, self.undo_button), self.log, gap=2)
        self._lower = QStackedWidget()
        for content in (notes, log):
            self._lower.addWidget(fill(QWidget(), content))
        fill(self, column((self.steps, 3), (self._lower, 2)))
        self.reload()

    @property
    def step(self) -> Step | None:
        chosen = self.steps.selectedIndexes()
        return self._session.steps()[chosen[0].row()] if chosen else None

    def show_log(self, shown: bool) -> None:
        self._lower.setCurrentIndex(shown)

    def reload(self) -> None:
        for index, step in enumerate(self._session.steps()):
            item = self.steps.topLevelItem(index) or QTreeWidgetItem(self.steps)
            for place, text in enumerate(_step_row(step)):
                item.setText(place, text)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.notes.setText(_notes(self._session) or "None.")
        fixes = reversed(self._session.corrections.items())
        self.log.show_items([(number, in_words(fix, self._session)) for number, fix in fixes])
        self.undo_button.setEnabled(bool(self._session.corrections))


def _rating(value: int | None) -> str:
    return "skipped" if value is None else str(value)


def _step_row(step: Step) -> list[str]:
    ending = "" if step.outcome == "completed" else f" ({step.outcome or 'unfinished'})"
    return [step.title + ending, _rating(step.stress) if "stress" in step.ratings else ""]


def _notes(session: CorrectedSession) -> str:
    timed = [
        (found.time_s, f"▲ {found.reason}" + (f" ({found.step})" if found.step else ""))
        for found in deviations(session)
    ]
    timed += [
        (mark.details.get("about_s", mark.time_s), mark.details.get("text") or "Marker")
        for mark in marks_of(session)
        if mark.kind != "adverse_event"
    ]
    timed += [
        (answer.time_s, f"{answer.question}: {answer.shown}") for answer in answers_of(session)
    ]
    lines = [f"{minutes(time_s)}  {text}" for time_s, text in sorted(timed, key=itemgetter(0))]
    lines += [
        f"{step.title}: {scale} {_rating(value)}"
        for step in session.steps()
        for scale, value in step.ratings.items()
        if scale != "stress"
    ]
    return "\n".join(lines)
