"""Where a pack goes, and its passphrase."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from gui.look.dialog import Dialog
from gui.look.file_dialogs import ask_where_to_save
from gui.look.widgets import banner, button, captioned, column, fill, label, row, show_text
from study.annotation.pack import PACK_SUFFIX
from study.annotation.records import Annotator
from study.errors import StresslabError
from study.text import file_name
from workflows.annotation.packs import check_passphrase, new_passphrase

_ADVICE = (
    "Copy it now: it is not kept. Send it by another way than the pack, such as by phone. Anyone"
    " with both can hear the turns."
)


class PackDialog(Dialog):
    chosen = Signal(Path, str)

    def __init__(self, annotator: Annotator, parent: QWidget) -> None:
        super().__init__("Make a pack", parent, 34)
        self._name = file_name(annotator.name) + PACK_SUFFIX
        self.passphrase = QLineEdit(new_passphrase())
        self.passphrase.selectAll()
        self._problem = banner()
        save = button("Save the pack…", self._save, "primary")
        save.setDefault(True)
        content = column(
            label(f"A pack for {annotator.name}", "title", wrap=True),
            captioned("Passphrase", self.passphrase),
            label(_ADVICE, "muted", wrap=True),
            self._problem,
            row(1, button("Cancel", self.reject), save),
        )
        fill(self, content, 20)

    def _save(self) -> None:
        try:
            check_passphrase(self.passphrase.text())
        except StresslabError as error:
            show_text(self._problem, str(error), "danger")
            return
        if path := ask_where_to_save(self, "Save the pack", Path.home() / self._name):
            self.chosen.emit(path, self.passphrase.text().strip())
            self.accept()
