"""Who the participant is, and how they come to this visit."""

from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from gui.consent.form import ConsentForm
from gui.look.widgets import (
    captioned,
    card,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    show_text,
    typed_number,
)
from protocol.catalogue import language_names
from study.errors import StresslabError
from study.folder import Study
from study.participant import Participant, check_code


def _optional(*values: str) -> QComboBox:
    return choices([("Not given", None), *((value.capitalize(), value) for value in values)])


def _text(placeholder: str = "", text: str = "") -> QLineEdit:
    return QLineEdit(text, placeholderText=placeholder, maxLength=200)


def _number(field: QLineEdit, lowest: float, highest: float) -> float | None:
    try:
        return typed_number(field, lowest, highest)
    except ValueError as error:
        field.setFocus()
        raise StresslabError(
            f"{field.accessibleName()} must be a number from {lowest} to {highest}, or left empty."
        ) from error


class ParticipantForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._known: Participant | None = None
        codes = study.codes()
        self.code = _text(f"Highest so far: {codes[-1]}" if codes else "Such as P01")
        self.code.textChanged.connect(self._look_up)
        self.visit_note = label(role="verdict", wrap=True)
        self.consent = ConsentForm(study.settings.setup.consent_form, columns=2)
        self.age, self.group = _text(), _text()
        self.sex = _optional("female", "male", "other")
        self.handedness = _optional("right", "left", "both")
        self.language = choices(
            (name, code) for code, name in language_names(study.languages_folder).items()
        )
        choose(self.language, study.settings.setup.language)
        self.operator = _text("Initials", study.settings.setup.operator)
        self.sleep = _text()
        self.caffeine, self.nicotine = _text("What, and when"), _text("What, and when")
        self.medication, self.exercise = _text("What, and when"), _text("What, and when")

        def pair(*fields: tuple[str, QWidget]) -> Any:
            return row(*((captioned(*field), 1) for field in fields), gap=14)

        person = column(
            label("Participant", "heading"),
            pair(("Code (never a name)", self.code), ("Language", self.language)),
            self.visit_note,
            pair(("Age", self.age), ("Sex", self.sex)),
            pair(("Handedness", self.handedness), ("Group", self.group)),
            1,
            gap=8,
        )
        visit = column(
            label("This visit", "heading"),
            pair(("Operator", self.operator), ("Hours of sleep", self.sleep)),
            pair(("Caffeine today", self.caffeine), ("Medication", self.medication)),
            pair(("Nicotine today", self.nicotine), ("Exercise today", self.exercise)),
            1,
            gap=8,
        )
        fill(self, column(card(person), card(visit), gap=12))
        self._look_up()

    def participant(self) -> Participant:
        code = self._known.code if self._known else self.code.text().strip()
        self.code.setFocus()
        check_code(code)
        age = _number(self.age, 1, 120)
        details = {
            "age": None if age is None else int(age),
            "language": self.language.currentData(),
            "sex": self.sex.currentData(),
            "handedness": self.handedness.currentData(),
            "group": self.group.text().strip() or None,
        }
        person = (self._known or Participant(code=code)).model_copy(update=details)
        return person.noting(self.consent.consent())

    def visit_notes(self) -> dict[str, Any]:
        names = ("operator", "caffeine", "medication", "nicotine", "exercise")
        notes = {name: getattr(self, name).text().strip() or None for name in names}
        return notes | {"sleep_h": _number(self.sleep, 0, 24)}

    def _look_up(self) -> None:
        was_known = self._known
        try:
            self._known = known = self._study.participant(self.code.text().strip())
        except StresslabError as error:
            show_text(self.visit_note, str(error), "danger")
            return
        if known:
            visit = self._study.next_visit(known.code)[0]
            note = f"▲ {known.code} is known: this will be visit {visit}. If not, change the code."
            show_text(self.visit_note, note, "caution")
        else:
            show_text(self.visit_note, "A new participant: this will be visit 1.", "quiet")
        # Typing P10 passes through P1, whose details must not be left behind.
        if shown := known or (was_known and Participant(code="")):
            self.age.setText(str(shown.age or ""))
            self.group.setText(shown.group or "")
            self.consent.show_consent(shown.consent)
            choose(self.language, known.language if known else self._study.settings.setup.language)
            choose(self.sex, shown.sex)
            choose(self.handedness, shown.handedness)
