"""One long job at a time, with its progress, a way to stop it, and what came of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui.look.background import Background
from gui.look.widgets import fill, label, mouse_button, moving_bar, row, show_text
from study.errors import StresslabError
from study.progress import PAST_STOPPING, CancelledError, Progress


@dataclass
class _Watch:
    share: float = 0.0
    cancelled: bool = False

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share


class StoppableBar(QWidget):
    def __init__(self, stop: Callable[[], object]) -> None:
        super().__init__()
        self._bar, self._stop = moving_bar(), mouse_button("Stop", stop, "link")
        fill(self, row((self._bar, 1), self._stop, gap=14))
        self.hide()

    def show_share(self, share: float) -> None:
        """Until some of the work is done, it only moves."""
        self._stop.setEnabled(share < PAST_STOPPING)
        self._bar.setMaximum(1000 if share else 0)
        self._bar.setUpdatesEnabled(False)  # or it would have the whole window painted at once
        self._bar.setValue(round(1000 * share))
        self._bar.setUpdatesEnabled(True)


class TaskBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._watch: _Watch | None = None
        self._then: Callable[[Any], None] = lambda _: None
        self._always: Callable[[], None] | None = None
        self.message = label(wrap=True)
        self._bar = StoppableBar(self.cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_progress)
        self._background = Background(self)
        self._background.done.connect(self._succeed)
        self._background.failed.connect(self._fail)
        fill(self, row((self.message, 2), (self._bar, 1), gap=14))

    @property
    def busy(self) -> bool:
        return self._watch is not None

    def run(
        self,
        doing: str,
        work: Callable[[Progress], Any],
        then: Callable[[Any], None],
        always: Callable[[], None] | None = None,
    ) -> None:
        """`then` gets the result, if there is one. `always` is called before it, in any case."""
        if self.busy:
            self.tell("Wait for this job to end, or stop it.", "caution")
            return
        self._watch = watch = _Watch()
        self._then, self._always = then, always
        self.tell(doing, "quiet")
        self._show_progress()
        self._timer.start()
        self._background.start(lambda: work(watch))

    def tell(self, text: str, tone: str = "good") -> None:
        show_text(self.message, text or " ", tone)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """For quick work on the window's own thread."""
        if not self.busy:
            self.tell("")
        try:
            yield
        except StresslabError as error:
            self.tell(str(error), "danger")

    def cancel(self) -> None:
        if self._watch:
            self._watch.cancelled = True

    def stop_then(self, then: Callable[[], object]) -> None:
        self.cancel()
        if self.busy:
            QTimer.singleShot(50, self, partial(self.stop_then, then))
        else:
            then()

    def _succeed(self, result: object) -> None:
        self._end("")
        self._then(result)

    def _fail(self, problem: str) -> None:
        self._end(problem)

    def _end(self, problem: str) -> None:
        self._watch = None
        self._timer.stop()
        self._show_progress()
        if self._always:
            self._always()
        self.tell(problem, "danger")

    def _show_progress(self) -> None:
        self._bar.setVisible(self.busy)
        if self._watch:
            self._bar.show_share(self._watch.share)
