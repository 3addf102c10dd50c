"""Writing a session's or the study's report, and opening it in the browser."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from gui.look.dialog import Dialog
from gui.look.file_dialogs import ask_where_to_save, open_outside
from gui.look.widgets import button, choices, column, fill, label, row
from study.folder import Study
from workflows.reporting import report_name, write_report
from workflows.sharing import Included

_ASKED = {
    "notes": "Notes, and whatever else was typed freely",
    "dates": "Real dates",
    "in_house": "People who did not agree to sharing: for this lab only",
    "rehearsals": "Rehearsals",
}


class ReportDialog(Dialog):
    def __init__(self, study: Study, session: Path | None, parent: QWidget) -> None:
        super().__init__("Report", parent, 40)
        own = [(f"The session {session.stem}", session)] if session else []
        self.source = choices([("The whole study", study.folder), *own])
        self.boxes = {name: QCheckBox(words) for name, words in _ASKED.items()}
        save = button("Save and open…", self._ask_where, "primary")
        save.setDefault(True)
        about = "One web page with plots and a methods paragraph. It needs no connection."
        content = column(
            label("Report", "title"),
            label(about, "muted", wrap=True),
            self.source,
            label("Left out unless you tick them", "heading"),
            *self.boxes.values(),
            self.tasks,
            row(1, button("Close", self.reject), save),
        )
        fill(self, content, 20)

    def write_to(self, out: Path) -> None:
        included = Included(**{name: box.isChecked() for name, box in self.boxes.items()})
        work = partial(write_report, self.source.currentData(), out, included)
        self.tasks.run("Writing the report…", work, partial(self._open, out))

    def _ask_where(self) -> None:
        name = report_name(self.source.currentData())
        if out := ask_where_to_save(self, "Save the report", Path.home() / name):
            self.write_to(out)

    def _open(self, out: Path, notes: list[str]) -> None:
        self.tasks.tell(" ".join([f"✓ Saved {out}.", *notes]))
        open_outside(out)
