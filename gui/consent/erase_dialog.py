"""Showing what an erasure would remove, asking once, and saying what is left to do."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, card, column, fill, label, row, scrolling
from study.folder import Study
from workflows.erase import Erasure, erase, plan_erasure

_RECALL = "Stresslab cannot reach these. Recall or delete them yourself"


class EraseDialog(Dialog):
    def __init__(self, study: Study, code: str, parent: QWidget) -> None:
        super().__init__(f"Erase {code}", parent, 50)
        self.setMinimumHeight(px(32))
        self._code = code
        self._title = label(f"Erase {code}?", "title")
        self._heading = label("This goes for good, and cannot be undone", "heading")
        self._goes, self._stays = label(wrap=True), label(wrap=True)
        self._recall = card(column(label(_RECALL, "heading", wrap=True), self._stays))
        self._recall.setProperty("tone", "caution")
        work = partial(erase, study, code)
        self.erase = button(
            f"Erase {code}", lambda: self.tasks.run("Erasing…", work, self._show_receipt), "danger"
        )
        self.erase.setEnabled(False)
        self._close = button("Cancel", self.reject)
        self._close.setDefault(True)
        lists = scrolling(column(card(column(self._heading, self._goes)), self._recall, 1))
        fill(self, column(self._title, (lists, 1), self.tasks, row(1, self._close, self.erase)), 20)
        self._recall.hide()
        self.tasks.run("Looking for their data…", lambda _: plan_erasure(study, code), self._show)

    def _show(self, plan: Erasure) -> None:
        self._goes.setText(_bullets(plan.what_goes()))
        self._stays.setText(_bullets(plan.still_to_recall()))
        self._recall.setVisible(bool(self._stays.text()))
        self.erase.setEnabled(True)

    def _show_receipt(self, receipt: Path) -> None:
        self._title.setText(f"{self._code} has been erased")
        self._heading.setText("What went")
        self.tasks.tell(f"✓ The receipt, which does not hold their code, is {receipt}")
        self.erase.hide()
        self._close.setText("Close")


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"•  {line}" for line in lines)
