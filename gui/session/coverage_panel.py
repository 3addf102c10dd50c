"""How much of each signal each step has: shown at the end, while a step can still be repeated."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from gui.look.theme import font, look
from gui.look.widgets import column, fill, label, table
from gui.plots.lanes import title_of
from study.session.reader import Session
from workflows.deviations import coverage, shortfalls


class CoveragePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tree = table(["Step"], compact=True)
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.header().setStretchLastSection(True)
        self._names: list[str] = []
        fill(self, column(label("Signal coverage", "heading"), self.tree, gap=2))

    def chosen_step(self) -> str | None:
        chosen = self.tree.selectedItems()
        return self._names[self.tree.indexOfTopLevelItem(chosen[0])] if chosen else None

    def show_session(self, session: Session) -> list[str]:
        """Returns the titles of the steps whose latest attempt is short of a signal."""
        latest = {step.name: (step, shares) for step, shares in coverage(session) if shares}
        # What needs attention comes first, both down and across.
        rows = sorted(latest.values(), key=lambda row: not shortfalls(*row))
        short = {name for row in rows for name in shortfalls(*row)}
        names = list(dict.fromkeys(name for _, shares in rows for name in shares))
        names = sorted(names, key=lambda name: name not in short)
        self.tree.clear()
        self.tree.setColumnCount(1 + len(names))
        self.tree.setHeaderLabels(["Step", *map(title_of, names)])
        self._names = [step.name for step, _ in rows]
        for step, shares in rows:
            item, lacking = QTreeWidgetItem(self.tree, [step.title]), shortfalls(step, shares)
            for index, name in enumerate(names, start=1):
                if name in shares:
                    item.setText(index, f"{'▲ ' * (name in lacking)}{shares[name]:.0%}")
                if name in lacking:
                    item.setForeground(index, QColor(look().danger))
                    item.setFont(index, font(1, bold=True))
        return [step.title for step, shares in rows if shortfalls(step, shares)]
