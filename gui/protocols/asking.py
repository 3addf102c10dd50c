"""The small dialogs and links that the protocols' screens share."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from gui.look.dialog import Dialog
from gui.look.file_dialogs import open_outside
from gui.look.task_bar import TaskBar
from gui.look.widgets import button, captioned, column, fill, label, row
from study.documents import cannot_write


def folder_link(name: str, folder: Path, tasks: TaskBar) -> QLayout:
    def show() -> None:
        try:
            folder.mkdir(exist_ok=True)
            open_outside(folder)
        except OSError as error:
            tasks.tell(str(cannot_write(folder, error)), "danger")

    return row(button(f"Open the {name} folder", show, "link"), 1)


def ask_for_words(
    parent: QWidget, title: str, captions: Sequence[str], deed: str, do: Callable[..., None]
) -> None:
    """`do` gets what was typed. If it refuses that, the dialog says why and stays."""

    def attempt() -> None:
        with dialog.tasks.catching():
            do(*(field.text() for field in fields.values()))
            dialog.accept()

    dialog = Dialog(title, parent, 36)
    fields = {caption: QLineEdit(maxLength=80) for caption in captions}
    (go := button(deed, attempt, "primary")).setDefault(True)
    asked = (captioned(caption, field) for caption, field in fields.items())
    buttons = row(1, button("Cancel", dialog.reject), go)
    fill(dialog, column(label(title, "title"), *asked, dialog.tasks, buttons), 20)
    dialog.open()


def ask_about_edits(
    parent: QWidget, why: str, deed: str, save: Callable[[], None], discard: Callable[[], None]
) -> None:
    def answer(do: Callable[[], None]) -> None:
        dialog.accept()
        do()

    dialog = Dialog(title := "Your changes are not saved", parent, 40)
    (stay := button("Keep editing", dialog.reject)).setDefault(True)
    dropping = button("Discard them", lambda: answer(discard), "danger")
    buttons = row(dropping, 1, stay, button(deed, lambda: answer(save)))
    fill(dialog, column(label(title, "title"), label(why, wrap=True), buttons), 20)
    stay.setFocus()
    dialog.open()
