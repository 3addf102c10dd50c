"""What the supervisor fills in during a step."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QRadioButton, QWidget

from gui.look.theme import px
from gui.look.widgets import column, fill, label, row, show_text, tick_box, typed_number
from protocol.language import Language
from protocol.prompts import Checklist, Temperature, Water
from study.errors import StresslabError


def _mouse_tick(text: str) -> QCheckBox:
    box = tick_box(text, False)
    box.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # out of reach of the participant's space bar
    return box


class Form(QWidget):
    submitted = Signal()
    is_tall = False

    def value(self) -> object:
        """Raises StresslabError while the form is not complete."""
        raise NotImplementedError


class ChecklistForm(Form):
    """It cannot be passed by pressing on: someone has to tick an item, or that none applies."""

    def __init__(self, checklist: Checklist, language: Language) -> None:
        super().__init__()
        # The English too, since a translation may be wrong or unreadable to the supervisor.
        wordings = [dict.fromkeys([language(item), item]) for item in checklist.items]
        self.is_tall = any(len(wording) > 1 for wording in wordings)
        self.items = [_mouse_tick("  ·  ".join(wording)) for wording in wordings]
        self.none = _mouse_tick("I asked them all, and none applies")
        self.none.setStyleSheet("font-weight: 700")
        grid = QGridLayout()
        grid.setVerticalSpacing(px(0.25))
        boxes = [*self.items, self.none]
        rows = len(boxes) if self.is_tall else -(-len(boxes) // 2)
        for index, box in enumerate(boxes):
            grid.addWidget(box, index % rows, index // rows)
        fill(self, grid)

    def value(self) -> bool:
        applies = any(box.isChecked() for box in self.items)
        if applies == self.none.isChecked():
            raise StresslabError("Tick what applies, or that none applies. A tick skips the task.")
        return applies


class TemperatureForm(Form):
    def __init__(self, wanted: Temperature) -> None:
        super().__init__()
        self._wanted = wanted
        self.field = QLineEdit(maxLength=6)
        self.field.setMaximumWidth(px(6))
        self.field.setAccessibleName("Water temperature")
        self.field.textChanged.connect(self._check)
        self.field.returnPressed.connect(self.submitted)
        self.setFocusProxy(self.field)
        self._hands = {
            hand: QRadioButton(f"{hand.capitalize()} hand") for hand in ("left", "right")
        }
        for option in self._hands.values():
            option.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stirred = _mouse_tick("Circulated")
        self._warning = label(role="heading", wrap=True)
        target = label(f"°C   (aim: {wanted.target_c:g} ± {wanted.tolerance_c:g})")
        extras = [*self._hands.values(), self._stirred] if wanted.with_setup else []
        fill(self, column(row(self.field, target, *extras, 1, gap=px(0.8)), self._warning))

    def value(self) -> Water:
        if (temperature_c := self._temperature_c()) is None:
            raise StresslabError("Type the water’s temperature in °C, such as 2.3.")
        if not self._wanted.with_setup:
            return Water(temperature_c)
        hand = next((hand for hand, option in self._hands.items() if option.isChecked()), None)
        return Water(temperature_c, hand, self._stirred.isChecked())

    def _temperature_c(self) -> float | None:
        try:
            return typed_number(self.field, -5, 40)
        except ValueError:
            return None

    def _check(self) -> None:
        temperature_c = self._temperature_c()
        off = temperature_c is not None and not self._wanted.accepts(temperature_c)
        advice = "Adjust the water first, or go on" if self._wanted.with_setup else "Go on"
        show_text(self._warning, f"▲ Out of range. {advice}: it is logged." * off, "caution")


def form_for(form: Checklist | Temperature, language: Language) -> Form:
    if isinstance(form, Temperature):
        return TemperatureForm(form)
    return ChecklistForm(form, language)
