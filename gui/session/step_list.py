"""The protocol's steps: which are done, which is running, and how long each takes."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from gui.look.theme import font, look
from gui.look.widgets import column, fill, label, table
from protocol.engine import Engine
from protocol.kinds.base import StepSpec
from workflows.wording import minutes

_ENDINGS = {
    "screened_out": "screened",
    "failed_colour_check": "colours",
    "emergency": "stopped",
    "interrupted": "cut off",
}


class StepList(QWidget):
    """Clicking a step chooses it for Repeat."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._shown: object = None
        self._current_row: QTreeWidgetItem | None = None
        self.tree = table(["", "Step", "Time"], stretching=1, header=False, compact=True)
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tree.header().setMinimumSectionSize(0)
        self._rows = [QTreeWidgetItem(self.tree, ["", s.title]) for s in engine.protocol.steps]
        for item in self._rows:
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        fill(self, column(label("Steps", "heading"), self.tree, gap=6))

    def take_choice(self) -> StepSpec | None:
        chosen = self.tree.selectedItems()
        self.tree.clearSelection()
        return self._engine.protocol.steps[self._rows.index(chosen[0])] if chosen else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.tree.clearSelection()

    def refresh(self) -> None:
        engine, left_s = self._engine, self._engine.seconds_left()
        if (state := (engine.step, dict(engine.run.outcomes), look())) != self._shown:
            self._shown, self._current_row = state, None
            self.tree.clearSelection()
            for step, item in zip(engine.protocol.steps, self._rows, strict=True):
                self._describe(step, item)
        if self._current_row and left_s is not None:
            self._current_row.setText(2, minutes(math.ceil(left_s)))

    def _describe(self, step: StepSpec, item: QTreeWidgetItem) -> None:
        current, outcome = step is self._engine.step, self._engine.run.outcomes.get(step.name)
        done = outcome == "completed"
        item.setText(0, "▶" if current else "✓" if done else "–" if outcome else "")
        length = minutes(step.planned_s) if step.planned_s else ""
        ended_early = outcome is not None and not done and not current
        item.setText(2, _ENDINGS.get(outcome or "", outcome or "") if ended_early else length)
        colour = look().accent if current else look().muted if outcome else look().text
        for index in range(3):
            item.setForeground(index, QColor(colour))
            item.setFont(index, font(1, bold=current))
        if current:
            self._current_row = item
            self.tree.scrollToItem(item, self.tree.ScrollHint.PositionAtCenter)
