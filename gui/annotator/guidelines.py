"""What the study asks of its annotators, and the keys."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from gui.look.widgets import button, card, column, fill, label, row
from study.annotation.records import Brief

_KEYS = {
    "↑  ↓": "Move the dial; hold to glide. Or drag it, or scroll.",
    "0 to 9": "Jump to that tenth of the scale",
    "Space": "Play and rate, pause, or replay",
    "Enter": "Give the overall score, and go on",
    "←  →": "Move the red cursor",
    "R": "Rate again from the cursor, until Space",
    "Z": "Undo, or go back a turn",
    "F": "Flag a turn that cannot be rated",
    "G": "Show this page",
}


class GuidelinesPage(QWidget):
    read = Signal()

    def __init__(self, brief: Brief) -> None:
        super().__init__()
        text = QPlainTextEdit(brief.guidelines, readOnly=True)
        text.setProperty("role", "prose")
        keys = QGridLayout()
        keys.setSpacing(14)
        keys.setColumnStretch(1, 1)
        for index, (key, action) in enumerate(_KEYS.items()):
            keys.addWidget(label(key, "heading"), index, 0)
            keys.addWidget(label(action, "muted", wrap=True), index, 1)
        go_on = button("Go on  ·  Enter", self.read.emit, "primary")
        go_on.setAutoDefault(True)
        self.setFocusProxy(go_on)
        saved = label(
            "Your work is saved as you go. Wear headphones, at a comfortable volume.", "muted"
        )
        cards = row((card(column(text), 20), 3), (card(column(keys, 1), 20), 2), gap=14)
        fill(
            self, column(label("Guidelines", "title"), (cards, 1), row(saved, 1, go_on), gap=14), 20
        )
