"""Telling of an error that nobody foresaw."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.look.dialog import Dialog
from gui.look.file_dialogs import open_outside
from gui.look.widgets import button, column, fill, label, row
from study.error_log import error_log_path

_ADVICE = (
    "What was saved is safe, but the last thing that you did may not have been done. If this"
    " happens again, send the log to whoever looks after Stresslab in your lab. It holds no"
    " participant’s data."
)


def error_notice(error: BaseException) -> str:
    """For a screen that is recording."""
    return (
        f"▲ An unexpected error ({type(error).__name__}) is in the log under Help."
        " The recording goes on."
    )


class ErrorDialog(Dialog):
    def __init__(self, error: BaseException, parent: QWidget) -> None:
        super().__init__("Something went wrong", parent, 38)
        detail = label(f"{type(error).__name__}: {error}"[:400], "small", wrap=True)
        detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = button("Close", self.accept)
        close.setDefault(True)
        buttons = row(button("Show the log", lambda: open_outside(error_log_path())), 1, close)
        words = label(self.windowTitle(), "title"), label(_ADVICE, wrap=True), detail
        fill(self, column(*words, buttons, gap=12), 20)
        close.setFocus()
