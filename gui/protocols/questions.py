"""A questionnaire's questions: their list, and the form of the chosen one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from gui.look.rows import Rows
from gui.look.theme import px
from gui.look.widgets import button, column, fill, row
from gui.protocols.captions import choice_words
from gui.protocols.form import Form
from protocol.kinds.questionnaire import MANIKINS, Question
from workflows.protocols.draft import Draft
from workflows.protocols.fields import free_name, without_default
from workflows.protocols.outline import question_names
from workflows.protocols.sections import Table

_SUITING = {"choice": ["options"], "scale": ["points", "low", "high"], "yes_no": [], "text": []}


class QuestionsEditor(QWidget):
    def __init__(
        self, draft: Draft, questions: list[Table], changed: Callable[[Any, object], None]
    ) -> None:
        super().__init__()
        self._draft, self._changed = draft, changed
        self._questions = [dict(question) for question in questions]
        self.table = Rows({"": 2.4, "Question": 0, "Kind": 11}, self._cells)
        self.table.horizontalHeader().hide()
        self.form = Form(Question, {}, [], changed, {})
        self._removing = button("Remove question", self._remove, "link")
        actions = row(
            button("Add a question", self._add, "link"),
            self._removing,
            button("Earlier", partial(self._move, -1), "link"),
            button("Later", partial(self._move, 1), "link"),
            1,
            gap=22,
        )
        self._column = column(self.table, actions, self.form, gap=4)
        fill(self, self._column)
        self.table.chosen.connect(self._open)
        wrong = (
            draft.mistake.field[1:2] if draft.mistake and draft.mistake.place == draft.place else ()
        )
        self._list(wrong[0] if wrong and isinstance(wrong[0], int) else 0)

    def _cells(self, index: int) -> list[str]:
        question = self._questions[index]
        words = question.get("text") or question.get("name", "")
        return [str(index + 1), words, choice_words(question.get("kind"))]

    def _list(self, current: int) -> None:
        self.table.setFixedHeight(px(1.75) * min(6, len(self._questions)) + 2)
        self._removing.setEnabled(len(self._questions) > 1)
        self.table.show_items(range(len(self._questions)), current)

    def _open(self, index: int | None) -> None:
        if index is None:
            return
        question = self._questions[index]
        keys = [key for key in Question.model_fields if key in question or key in _keys(question)]
        old, self.form = self.form, Form(Question, question, keys, partial(self._set, index), {})
        if question.get("kind") in MANIKINS:
            for key in ("text", "low", "high"):
                self.form.fields[key].setProperty("placeholderText", "The usual words")
        self._column.replaceWidget(old, self.form)
        old.hide()
        old.deleteLater()

    def _set(self, index: int, key: str, value: object) -> None:
        question = self._questions[index] | {key: without_default(Question, key, value)}
        suiting = _keys(question) if key == "kind" else Question.model_fields
        self._questions[index] = {
            k: v for k, v in question.items() if k in suiting and v is not None
        }
        self._changed(self._questions, (index, key))
        self.table.viewport().update()
        if key == "kind":
            self._open(index)

    def _add(self) -> None:
        """Like the chosen one, since a questionnaire's questions tend to share their scale."""
        index = -1 if self.table.current is None else self.table.current
        like = self._questions[index] if self._questions else {"kind": "scale"}
        name = free_name("question", question_names(self._draft.document))
        self._questions.insert(
            index + 1, {k: v for k, v in like.items() if k != "text"} | {"name": name}
        )
        self._rearranged(index + 1)
        self.form.fields["text"].setFocus()

    def _remove(self) -> None:
        del self._questions[self.table.current]
        self._rearranged(self.table.current)

    def _move(self, places: int) -> None:
        if self._questions and 0 <= (target := self.table.current + places) < len(self._questions):
            self._questions.insert(target, self._questions.pop(self.table.current))
            self._rearranged(target)

    def _rearranged(self, current: int) -> None:
        self._changed(self._questions, object())
        self._list(current)


def _keys(question: Table) -> list[str]:
    return ["kind", "name", "text", *_SUITING.get(str(question.get("kind")), ["low", "high"])]
