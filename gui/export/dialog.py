"""Choosing what goes out of a study, in which format, and where."""

from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from gui.export.choices import Choices
from gui.look.background import Background
from gui.look.dialog import Dialog
from gui.look.file_dialogs import ask_for_new_folder, open_outside
from gui.look.theme import px
from gui.look.widgets import button, card, column, fill, label, row, scrolling, show_text
from study.errors import StresslabError
from study.folder import Study
from study.progress import Progress
from workflows.export.formats import FORMATS
from workflows.sharing import Included, shareable
from workflows.wording import counted, listed

if TYPE_CHECKING:
    from workflows.export.exporting import Exported


class ExportDialog(Dialog):
    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__("Export the study", parent, 60)
        self._study, self._exported_to = study, Path()
        self.choices = Choices()
        self.choices.changed.connect(self._follow_choices)
        self._heading, self._details = label(role="heading"), label(role="muted", wrap=True)
        who = scrolling(column(self._heading, self._details, 1, gap=4))
        who.setFixedHeight(px(6))
        self.destination = QLineEdit()
        self.destination.setAccessibleName("Folder")
        self._choose = button("Choose…", self._choose_folder)
        self._show = button("Show the folder", self._show_folder)
        self._show.hide()
        self.export = button("Export", self._export, "primary")
        self.export.setDefault(True)
        self._survey = Background(self)
        self._survey.done.connect(self._show_who_goes)
        content = column(
            label("Export the study", "title"),
            self.choices,
            card(column(who)),
            column(
                label("Into this folder, which must be new or empty", "small"),
                row((self.destination, 1), self._choose),
                gap=3,
            ),
            row((self.tasks, 1), self._show, button("Close", self.reject), self.export),
        )
        fill(self, content, 20)
        self._suggestion, self._plan = "", ("", list[str](), "")
        self._follow_choices()

    def _follow_choices(self) -> None:
        if self.destination.text() == self._suggestion:
            self._suggestion = str(self._unused_folder())
            self.destination.setText(self._suggestion)
        self._show.hide()
        if not self.tasks.busy:
            self.tasks.tell("")
        self._survey.start(partial(_who_goes, self._study, self.choices.included))

    def _unused_folder(self) -> Path:
        name = f"{self._study.name} {FORMATS[self.choices.kind].title}"
        folders = (self._study.folder.with_name(name + f" {n}" * (n > 1)) for n in count(1))
        return next(folder for folder in folders if not folder.exists())

    def _show_who_goes(self, found: tuple[Included, str, list[str]]) -> None:
        included, heading, lines = found
        if included == self.choices.included:
            self._plan = heading or "Nothing to export", lines, "" if heading else "caution"
            self._tell(*self._plan)
            self.export.setEnabled(bool(heading) and not self.tasks.busy)

    def _tell(self, heading: str, lines: list[str], tone: str) -> None:
        show_text(self._heading, heading, tone)
        show_text(self._details, "\n".join(lines))

    def _choose_folder(self) -> None:
        if folder := ask_for_new_folder(self, "Export into", "Choose", self._unused_folder().name):
            self.destination.setText(str(folder))

    def _export(self) -> None:
        folder = Path(self.destination.text().strip()).expanduser()
        if not folder.is_absolute():
            self.tasks.tell("Choose the folder to export into.", "danger")
            return
        work = partial(_export, self._study, folder, self.choices.kind, self.choices.included)
        self._show.hide()
        self._tell(*self._plan)
        self._allow_changes(False)
        self.tasks.run("Exporting…", work, self._show_result, partial(self._allow_changes, True))

    def _allow_changes(self, allowed: bool) -> None:
        for widget in (self.choices, self.destination, self._choose, self.export):
            widget.setEnabled(allowed)

    def _show_result(self, exported: Exported) -> None:
        self._exported_to = exported.folder
        self._tell(exported.summary, exported.notes, "good")
        self._show.show()

    def _show_folder(self) -> None:
        open_outside(self._exported_to)


def _who_goes(study: Study, included: Included) -> tuple[Included, str, list[str]]:
    try:
        found = shareable(study, included)
    except StresslabError as error:
        return included, "", [str(error)]
    codes = sorted({person.code for person in found.people.values()})
    counts = counted(len(found.people), "session"), counted(len(codes), "participant")
    return (
        included,
        "{} of {} will be exported".format(*counts),
        [f"{listed(codes)}.", *found.notes],
    )


def _export(
    study: Study, folder: Path, kind: str, included: Included, progress: Progress
) -> Exported:
    from workflows.export.exporting import export_study  # off the window's thread

    return export_study(study, folder, kind, included, progress)
