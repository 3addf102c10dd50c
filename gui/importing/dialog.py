"""The preview of an import, where it can be corrected; and then what came of it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from gui.consent.form import ConsentForm
from gui.importing.columns import ColumnsEditor
from gui.look.dialog import Dialog
from gui.look.rows import Rows
from gui.look.theme import px
from gui.look.widgets import Pane, button, captioned, card, column, fill, label, row, show_text
from study.folder import Study
from study.formats.source import NeedsOverrideError, Override
from study.progress import Progress
from workflows.importing.intake import Imported, Intake
from workflows.importing.preview import Candidate, Preview, correct, keep_corrections, preview
from workflows.wording import counted, listed, parse_range


class ImportDialog(Dialog):
    def __init__(self, study: Study, paths: Sequence[Path], parent: QWidget) -> None:
        super().__init__("Import", parent, 76)
        self.resize(px(80), px(44))
        self._study, self._paths, self._found = study, paths, Preview()
        self._known = {code.casefold() for code in study.codes()}
        self._title, self._left_out = label("Import", "title"), label(role="small", wrap=True)
        self.table = Rows({"Recording": 0, "Participant": 7, "Steps": 3.6, "": 7.4}, self._cells)
        self.table.chosen.connect(self._show)
        self.code = QLineEdit(maxLength=32)
        self.code.textEdited.connect(self._rename)
        self._about, self.notes = label(role="heading", wrap=True), label(wrap=True)
        self.columns = ColumnsEditor()
        self.columns.changed.connect(self._correct)
        self.columns.refused.connect(partial(self.tasks.tell, tone="danger"))
        self.for_all = QCheckBox("Correct every file with these columns alike")
        self.for_all.setChecked(True)
        self.consent = ConsentForm(study.settings.setup.consent_form, 3, "Consent form, if known")
        self.prefix = QLineEdit(maxLength=8, placeholderText="Nothing")
        self.prefix.textEdited.connect(lambda: self._show(self.table.current))
        self.rating_range = QLineEdit(placeholderText="Such as 0:10")
        self.rating_range.editingFinished.connect(self._look_again)
        self.again = QCheckBox("Replace an earlier import of the same files")
        self.go = button("Import", self._import, "primary")
        self.go.setAutoDefault(False)
        self._close = button("Cancel", self.reject)
        self._close.setAutoDefault(False)
        self.outcome = QPlainTextEdit(readOnly=True)

        heading = row(
            (self._about, 2), (captioned("Participant code (never a name)", self.code), 1)
        )
        detail = card(column(heading, self.notes, (self.columns, 1), self.for_all, gap=6), 12)
        listing = card(column((self.table, 1), self._left_out), 12)
        options = row(
            captioned("Put before each code", self.prefix),
            captioned("Scale of the self-reports", self.rating_range),
        )
        more = row((card(column(options, self.again), 12), 4), (card(column(self.consent), 12), 6))
        choosing = column((row((Pane(listing), 4), (Pane(detail), 6)), 1), more)
        self._pages = QStackedWidget()
        self._pages.addWidget(fill(QWidget(), choosing))
        self._pages.addWidget(self.outcome)
        bottom = row((self.tasks, 1), self._close, self.go)
        fill(self, column(self._title, (self._pages, 1), bottom), 16)
        self._look()

    def _look_again(self) -> None:
        if self.rating_range.isModified():
            self.rating_range.setModified(False)
            self._look()

    def _look(self) -> None:
        self.go.setEnabled(False)
        with self.tasks.catching():
            ends = parse_range(self.rating_range.text())
            work = partial(preview, self._study.folder, self._paths, None, ends)
            self.tasks.run("Looking at the files…", work, self._list)

    def _list(self, found: Preview) -> None:
        self._found = found = keep_corrections(self._found, found)
        lines = [f"▲ {problem}" for problem in found.problems] + found.left_out
        show_text(self._left_out, "\n".join(lines), "danger" * bool(found.problems))
        troubled = (index for index, one in enumerate(found.candidates) if one.problem)
        self.table.show_items(found.candidates, next(troubled, 0))

    def _cells(self, one: Candidate) -> list[str]:
        asks = isinstance(one.problem, NeedsOverrideError)
        state = "▲ Needs you" if asks else "▲ Unreadable" if one.problem else "✓ Ready"
        return [one.path.name, self.prefix.text() + one.code, str(len(one.phases) or "–"), state]

    def _show(self, one: Candidate | None) -> None:
        ready = sum(not candidate.problem for candidate in self._found.candidates)
        self.go.setText(f"Import {counted(ready, 'recording')}")
        self.go.setEnabled(bool(ready))
        self.table.viewport().update()
        if one:
            self._about.setText(
                f"{one.path.name}  ·  {one.format}" if one.format else one.path.name
            )
            self.code.setText(one.code)
            self.columns.show_columns(one.columns, one.overrides)
            self.for_all.setVisible(len(self._alike(one)) > 1)
            self._show_notes(one)

    def _show_notes(self, one: Candidate) -> None:
        code = self.prefix.text() + one.code
        known = [f"▲ {code} is in the study, so this is their next visit. If not, change the code."]
        notes = known * (code.casefold() in self._known) + list(one.notes[:4])
        if one.phases:
            notes.append(f"From labels.csv: {listed([phase.title for phase in one.phases], 6)}.")
        if one.problem:
            show_text(
                self.notes, f"▲ {one.problem}".replace(f"{one.path.parent}{os.sep}", ""), "danger"
            )
        else:
            show_text(self.notes, "\n".join(notes), "quiet")

    def _rename(self, code: str) -> None:
        if one := self.table.current:
            one.code, one.code_is_chosen = code.strip(), True
            self.table.viewport().update()
            self._show_notes(one)

    def _alike(self, one: Candidate) -> list[Candidate]:
        keys = [column.key for column in one.columns]
        return [c for c in self._found.candidates if keys and [k.key for k in c.columns] == keys]

    def _correct(self, overrides: dict[str, Override]) -> None:
        one = self.table.current
        work = partial(correct, self._alike(one) if self.for_all.isChecked() else [one], overrides)
        self.tasks.run("Reading again…", work, lambda _: self._show(self.table.current))

    def _import(self) -> None:
        self.go.setFocus()  # so that a field that is being typed in counts
        with self.tasks.catching():
            consent, again = self.consent.consent(), self.again.isChecked()
            prefix = self.prefix.text().strip()
            candidates = [replace(one, code=prefix + one.code) for one in self._found.candidates]

            def work(progress: Progress) -> Imported:
                return Intake(self._study, consent, again=again).take(candidates, progress)

            self.tasks.run("Importing…", work, self._show_outcome)

    def _show_outcome(self, done: Imported) -> None:
        failed = f"; {len(done.problems):,} could not be" * bool(done.problems)
        self._title.setText(f"Imported {counted(len(done.sessions), 'recording')}{failed}")
        lines = [f"▲ {line}" for line in done.problems] + [f"✓ {line}" for line in done.lines]
        self.outcome.setPlainText("\n".join(lines + self._found.left_out))
        self._pages.setCurrentWidget(self.outcome)
        self.go.hide()
        self._close.setText("Close")
        self._close.setDefault(True)
