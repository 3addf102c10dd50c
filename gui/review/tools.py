"""The tools for correcting a session, under its timeline."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from gui.look.task_bar import TaskBar
from gui.look.theme import px
from gui.look.widgets import (
    choices,
    choose,
    column,
    fill,
    label,
    mouse_button,
    row,
    typed_number,
    with_menu,
)
from gui.plots.lanes import title_of
from study.errors import StresslabError
from study.events import Step
from study.signals import Span, heart_channels
from workflows.correcting import Corrector
from workflows.wording import clock_time, parse_time


class Tools(QWidget):
    corrected = Signal()
    typed = Signal(tuple)
    redact = Signal(tuple)

    def __init__(self, corrector: Corrector, tasks: TaskBar) -> None:
        super().__init__()
        self._corrector, self._tasks = corrector, tasks
        self._step: Step | None = None
        streams = corrector.session.streams()
        self.start, self.end, self.rating = QLineEdit(), QLineEdit(), QLineEdit()
        for field in (self.start, self.end, self.rating):
            field.setFixedWidth(px(7.6))
        for field in (self.start, self.end):
            field.editingFinished.connect(self._take_times)
        self.rating.setPlaceholderText("Skipped")
        self.rating.returnPressed.connect(partial(self.do, self._rate))
        self.scale = choices([])
        self.scale.activated.connect(self._show_rating)
        self.reason = QLineEdit(placeholderText="Why, for the log. No names.", maxLength=200)
        self.reason.textChanged.connect(lambda text: setattr(corrector, "reason", text.strip()))
        self.beats = mouse_button("Fix beats")
        self.beats.setCheckable(True)
        self.beats.setEnabled(bool(heart_channels(streams)))
        exclude = mouse_button("Exclude…")
        menu = with_menu(exclude)
        for name in ["", *streams]:
            words = f"{title_of(name)} only".replace("&", "&&") if name else "&Every signal"
            menu.addAction(words, partial(self.do, partial(self._exclude, name)))
        redact = mouse_button("Redact voice…", self._ask_to_redact)
        redact.setEnabled("audio" in streams)
        self._for_step = [
            mouse_button("Make it the step’s times", partial(self.do, self._move_step)),
            mouse_button("Change rating", partial(self.do, self._rate)),
            mouse_button("Exclude attempt", partial(self.do, self._exclude_attempt)),
        ]
        names = label("Stretch", "heading"), label("Step", "heading")
        for name_label in names:
            name_label.setMinimumWidth(px(4.4))
        move, rate, leave_out = self._for_step
        stretch = row(
            names[0], self.start, label("to"), self.end, move, exclude, redact, 1, self.beats
        )
        step = row(names[1], self.scale, self.rating, rate, leave_out, (self.reason, 1))
        fill(self, column(stretch, step, gap=6))
        self.show_step(None)

    def show_span(self, span: Span) -> None:
        for field, time_s in zip((self.start, self.end), span, strict=True):
            field.setText(clock_time(time_s))

    def show_step(self, step: Step | None) -> None:
        self._step, chosen = step, self.scale.currentData()
        for widget in (*self._for_step, self.scale, self.rating):
            widget.setEnabled(step is not None)
        self.scale.clear()
        for scale in dict.fromkeys(["stress", *(step.ratings if step else ())]):
            self.scale.addItem(scale.capitalize(), scale)
        choose(self.scale, chosen)
        self._show_rating()

    def do(self, correction: Callable[[], None]) -> None:
        with self._tasks.catching():
            correction()
            self.corrected.emit()

    def _span(self) -> Span:
        return self._corrector.checked((parse_time(self.start.text()), parse_time(self.end.text())))

    def _take_times(self) -> None:
        if self.start.isModified() or self.end.isModified():
            with self._tasks.catching():
                self.typed.emit(self._span())

    def _show_rating(self) -> None:
        value = self._step.ratings.get(self.scale.currentData()) if self._step else None
        self.rating.setText("" if value is None else str(value))

    def _exclude(self, stream: str) -> None:
        self._corrector.exclude(self._span(), stream)

    def _ask_to_redact(self) -> None:
        with self._tasks.catching():
            self.redact.emit(self._span())

    def _move_step(self) -> None:
        assert self._step
        self._corrector.move_step(self._step, self._span())

    def _exclude_attempt(self) -> None:
        assert self._step
        self._corrector.exclude_attempt(self._step)

    def _rate(self) -> None:
        assert self._step
        try:
            value = typed_number(self.rating, 0, 100)
        except ValueError as error:
            raise StresslabError(
                "A rating is a number from 0 to 100, or empty if skipped."
            ) from error
        scale = self.scale.currentData()
        self._corrector.change_rating(self._step, scale, None if value is None else round(value))
