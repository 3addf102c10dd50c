"""The format of an export, and what it holds beyond the safe minimum."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QCheckBox, QRadioButton, QWidget

from gui.look.theme import px
from gui.look.widgets import card, column, fill, label, row
from workflows.export.formats import FORMATS
from workflows.sharing import Included

# By the field of `Included`: its name on screen, and what it gives away.
_EXTRAS = {
    "voice": ("The voice", "People can be recognised by it, and by what they say"),
    "voice_features": ("Measures of the voice", "Pitch, loudness and the like, with no words"),
    "compare_features": ("ComParE’s measures of the voice", "6,373 for each second: a large table"),
    "embeddings": ("Embeddings of the voice", "By the speech networks installed under Models"),
    "notes": ("Notes and typed answers", "May hold names, medication and the operator"),
    "dates": ("Real dates and times", "Show who came when, to anyone with the lab’s diary"),
    "in_house": ("People who did not agree to sharing", "For your own lab only: never pass it on"),
    "rehearsals": ("Rehearsals", "Made-up data, marked as simulated"),
}


class Choices(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._formats = {kind: QRadioButton(known.title) for kind, known in FORMATS.items()}
        self._boxes = {name: QCheckBox(title) for name, (title, _) in _EXTRAS.items()}
        self._remarks = {name: label(role="small") for name in _EXTRAS}
        self._ticked: set[str] = set()  # by the user, whatever the format makes of it
        formats = (
            _explained(self._formats[kind], label(known.about, "small"))
            for kind, known in FORMATS.items()
        )
        extras = (_explained(self._boxes[name], self._remarks[name]) for name in _EXTRAS)
        left = column(label("Format", "heading"), *formats, 1, gap=8)
        right = column(label("Left out unless you tick it", "heading"), *extras, 1, gap=4)
        fill(self, row((card(left), 2), (card(right), 3)))
        next(iter(self._formats.values())).setChecked(True)
        for radio in self._formats.values():
            radio.clicked.connect(self._show)
        for name, box in self._boxes.items():
            box.clicked.connect(lambda _, name=name: self._toggle(name))
        self._show()

    @property
    def kind(self) -> str:
        return next(kind for kind, radio in self._formats.items() if radio.isChecked())

    @property
    def included(self) -> Included:
        return FORMATS[self.kind].holding(Included(**dict.fromkeys(self._ticked, True)))

    def _toggle(self, name: str) -> None:
        self._ticked ^= {name}
        self._show()

    def _show(self) -> None:
        chosen = FORMATS[self.kind]
        for name, box in self._boxes.items():
            box.setChecked(getattr(self.included, name))
            box.setEnabled(name not in chosen.lacks + chosen.needs)
            lacking = f"{chosen.title} has no place for this" * (name in chosen.lacks)
            self._remarks[name].setText(lacking or _EXTRAS[name][1])
        self.changed.emit()


def _explained(control: QAbstractButton, remark: QWidget) -> QBoxLayout:
    remark.setContentsMargins(px(1.55) + 4, 0, 0, 0)  # under the words, not the box
    return column(control, remark, gap=0)
