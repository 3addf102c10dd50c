"""One participant's consent, and their place in the analysis."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gui.consent.form import ConsentForm
from gui.look.dialog import Dialog
from gui.look.widgets import button, card, column, fill, label, row
from study.folder import Study
from study.participant import Participant
from workflows.enrolment import describe_change, save_and_back_up

_MOST_CHANGES_SHOWN = 5
_WITHDRAWING = (
    "Unticking withdraws a permission for what is already recorded too. The data stays until you"
    " erase it."
)


class ParticipantDialog(Dialog):
    erase = Signal(str)

    def __init__(self, study: Study, person: Participant, parent: QWidget) -> None:
        super().__init__(f"Participant {person.code}", parent, 42)
        self._study, self._person = study, person
        self.consent = ConsentForm(study.settings.setup.consent_form, columns=2)
        self.consent.show_consent(person.consent)
        self.excluded = QCheckBox("Exclude them from analysis, training and exports")
        self.reason = QLineEdit(person.excluded or "", placeholderText="Why", maxLength=200)
        self.reason.setEnabled(False)
        self.excluded.toggled.connect(self.reason.setEnabled)
        self.excluded.setChecked(person.excluded is not None)
        changes = map(describe_change, person.consents[-_MOST_CHANGES_SHOWN:])
        history = (
            "\n".join(changes)
            or "None is noted, so nothing is held back. Tick what they agreed to."
        )
        notes = label(history, "muted", wrap=True), label(_WITHDRAWING, "small", wrap=True)
        save = button("Save", self._save, "primary")
        save.setDefault(True)
        content = column(
            label(person.code, "title"),
            card(column(self.consent, *notes)),
            card(column(self.excluded, self.reason)),
            self.tasks,
            row(button("Erase…", self._erase), 1, button("Cancel", self.reject), save),
        )
        fill(self, content, 20)

    def _erase(self) -> None:
        self.reject()
        self.erase.emit(self._person.code)

    def _save(self) -> None:
        with self.tasks.catching():
            reason = self.reason.text().strip() if self.excluded.isChecked() else None
            person = self._person.noting(self.consent.consent()).model_copy(
                update={"excluded": reason}
            )
            self.tasks.run(
                "Saving…", lambda _: save_and_back_up(self._study, person), lambda _: self.accept()
            )
