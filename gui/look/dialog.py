"""What every dialog has in common."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from gui.look.task_bar import TaskBar
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, row


class Dialog(QDialog):
    """Closing it first stops a job of its own, so that the job can clear up after itself."""

    def __init__(self, title: str, parent: QWidget, width: float) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(px(width))
        self.tasks = TaskBar()

    def reject(self) -> None:
        if self.tasks.busy:
            self.tasks.cancel()
            QTimer.singleShot(50, self, self.reject)
        else:
            super().reject()


def ask_first(
    parent: QWidget, question: str, detail: str, deed: str, do: Callable[[], None]
) -> None:
    """For what cannot be undone. Enter and Esc both say no."""
    dialog = Dialog(question, parent, 36)
    cancel = button("Cancel", dialog.reject)
    cancel.setDefault(True)
    buttons = row(1, cancel, button(deed, dialog.accept, "danger"))
    fill(dialog, column(label(question, "title", wrap=True), label(detail, wrap=True), buttons), 20)
    dialog.accepted.connect(do)
    dialog.open()
