"""What every dialog has in common."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from gui.look.task_bar import TaskBar
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, moving_bar, row


class Dialog(QDialog):
    """Closing it first stops a job of its own, so that the job can clear up after itself."""

    def __init__(self, title: str, parent: QWidget, width: float) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(px(width))
        self.tasks = TaskBar()

    def reject(self) -> None:
        self.tasks.stop_then(super().reject)


def may_leave_job(screen: QWidget, tasks: TaskBar, leave: Callable[[], object]) -> bool:
    """If one is running it asks, and calls `leave` once that has stopped."""
    if tasks.busy:
        detail = f"{tasks.message.text()}\nLeaving stops it. What is finished is kept."
        stop = partial(tasks.stop_then, leave)
        ask_first(screen, "A job is still running", detail, "Stop it and leave", stop)
    return not tasks.busy


class Question(Dialog):
    """For what cannot be undone. Enter and Esc both say no."""

    def __init__(self, parent: QWidget, question: str, detail: str, deed: str) -> None:
        super().__init__(question, parent, 36)
        cancel, self.go = button("Cancel", self.reject), button(deed, role="danger")
        cancel.setDefault(True)
        words = label(question, "title", wrap=True), label(detail, wrap=True)
        fill(self, column(*words, self.tasks, row(1, cancel, self.go)), 20)


def ask_first(
    parent: QWidget, question: str, detail: str, deed: str, do: Callable[[], None]
) -> None:
    dialog = Question(parent, question, detail, deed)
    dialog.go.clicked.connect(dialog.accept)
    dialog.accepted.connect(do)
    dialog.open()


def wait_until(
    parent: QWidget,
    is_ready: Callable[[], bool],
    then: Callable[[], None],
    if_cancelled: Callable[[], None],
) -> None:
    dialog = Dialog("Stresslab", parent, 24)
    cancel = button("Cancel", dialog.reject)
    cancel.setAutoDefault(False)  # a second Enter must not undo the first
    fill(dialog, column(label("Opening…", "heading"), moving_bar(), row(1, cancel)), 20)
    looking = QTimer(dialog, interval=20)
    looking.timeout.connect(lambda: dialog.accept() if is_ready() else None)
    looking.start()
    dialog.finished.connect(looking.stop)
    dialog.accepted.connect(then)
    dialog.rejected.connect(if_cancelled)
    dialog.open()
