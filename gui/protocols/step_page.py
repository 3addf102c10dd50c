"""The form of the draft's chosen step, with what only some steps have beside their fields."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLabel, QWidget

from gui.look.task_bar import TaskBar
from gui.look.widgets import banner, button, column, fill, label, row, show_text
from gui.protocols import inputs
from gui.protocols.captions import worded
from gui.protocols.form import Form, Maker
from gui.protocols.questions import QuestionsEditor
from gui.protocols.rows import RowsEditor
from protocol.blocks import Block
from protocol.definition import HARD_TASKS_DEBRIEF, ProtocolFile
from protocol.kinds.base import StepSpec
from protocol.kinds.questionnaire import Questionnaire
from workflows.protocols.draft import Draft
from workflows.protocols.fields import MODELS, model_of, shape_of
from workflows.protocols.outline import earlier_steps, rows_around
from workflows.protocols.sections import tables_in
from workflows.readiness import Stimuli
from workflows.wording import counted, minutes

_ELSEWHERE = ("kind", "steps", "format_version", "translations")


class StepPage(QWidget):
    edited = Signal()
    outdated = Signal()  # it must be made again
    file_chosen = Signal(str, Path)  # for this field

    def __init__(self, draft: Draft, tasks: TaskBar, languages: dict[str, str]) -> None:
        super().__init__()
        self._draft, self._tasks = draft, tasks
        self._problem, self._note = banner(), label(role="muted", wrap=True)
        self._file_state = label(" ", "small", wrap=True)
        self._file_state.setParent(self)
        self._file_state.hide()
        table = draft.table
        model = (known := model_of(table) if draft.place else ProtocolFile) or StepSpec
        keys = [key for key in model.model_fields if key not in _ELSEWHERE] if known else ["kind"]
        earlier = {name: name for name in earlier_steps(draft.document, draft.place)}
        special: dict[str, Maker] = {
            "kind": lambda kind: inputs.choice(kind, [*MODELS], partial(self._reshape, "kind")),
            "language": lambda code: inputs.choice(code, languages, partial(self._set, "language")),
            "about": lambda names: inputs.ticks(names, earlier, partial(self._set, "about")),
            "rows": lambda _: RowsEditor(table, partial(self._set, "rows")),
            "questions": lambda given: QuestionsEditor(
                draft, tables_in({"steps": given}), partial(self._set, "questions")
            ),
        }
        special |= {key: partial(self._file, key) for key in keys if shape_of(model, key) == "file"}
        rows = rows_around(draft.document, draft.place)
        self.form = Form(model, table, keys, self._set, special, rows)
        strays = [
            button(f"Remove “{key}”", partial(self._reshape, key, None), "link")
            for key in table
            if known and key not in model.model_fields
        ]
        fill(self, column(self._problem, *strays, self._note, self.form, 1))
        self.layout().setContentsMargins(0, 0, 10, 0)  # type: ignore[union-attr]

    def refresh(self) -> QLabel | None:
        """Returns the label that shows this step's mistake, if it has one."""
        draft = self._draft
        mistake = draft.mistake if draft.mistake and draft.mistake.place == draft.place else None
        problem = worded(mistake) if mistake else ""
        beside = self.form.show_problem(mistake and next(iter(mistake.field), None), problem)
        show_text(self._problem, "" if beside else problem, "caution")
        show_text(self._note, self._remark())
        return (beside or self._problem) if mistake else None

    def show_stimuli(self, stimuli: Stimuli) -> None:
        length_s = sum(file.length_s for file in stimuli.found.values())
        if caution := stimuli.caution():
            show_text(self._file_state, caution, "caution")
        elif stimuli.found:
            lasting = f", {minutes(round(length_s))} long" * bool(length_s)
            show_text(
                self._file_state, f"✓ {counted(len(stimuli.found), 'file')} ready{lasting}", "good"
            )
        else:
            show_text(self._file_state, "")

    def _remark(self) -> str:
        table = self._draft.table
        if (model := model_of(table)) is Block and table.get("order") == "latin_square":
            count = len(tables_in(table, "rows") or tables_in(table))
            people = counted(count * (2 if count % 2 and count > 1 else 1), "participant")
            return f"A full square takes {people}, so plan for a multiple of that."
        if model and issubclass(model, Questionnaire) and not table.get("about"):
            return "These answers are about no step, so a model cannot be trained on them."
        protocol = self._draft.protocol
        if protocol and not self._draft.place and protocol.debrief == HARD_TASKS_DEBRIEF:
            return f"Unless you word it yourself, this is said at the end: “{protocol.debrief}”"
        if model and issubclass(model, StepSpec):
            fixed = model.model_construct().health_questions()
            return f"Always asked first, and cannot be removed: {'; '.join(fixed)}." * bool(fixed)
        return ""

    def _set(self, key: str, value: Any, part: object = None) -> None:
        with self._tasks.catching():
            self._draft.set(key, value, part)
        self.edited.emit()

    def _reshape(self, key: str, value: object) -> None:
        self._set(key, value)
        self.outdated.emit()

    def _file(self, key: str, name: object) -> QWidget:
        field = inputs.line(name, "file", partial(self._set, key))
        choosing = button("Choose…", partial(self._choose, key))
        holder = fill(QWidget(), column(row((field, 1), choosing), self._file_state, gap=3))
        holder.setFocusProxy(field)
        return holder

    def _choose(self, key: str) -> None:
        dialog = QFileDialog(self, "Choose a file", fileMode=QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.file_chosen.emit(key, Path(name)))
        dialog.open()
