"""The form's version, and a tick for each permission. Nothing is ever ticked beforehand."""

from collections.abc import Collection

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from gui.look.widgets import button, column, fill, label, row
from study.consent import PERMISSIONS, Consent, Permission, new_consent


class ConsentForm(QWidget):
    def __init__(self, usual_form: str, columns: int, heading: str = "Consent form") -> None:
        super().__init__()
        self._usual_form, self._was_noted = usual_form, False
        self.form = QLineEdit(usual_form, placeholderText="Its version", maxLength=60)
        self.form.setAccessibleName("The consent form’s version")
        self.boxes = {name: QCheckBox(words) for name, words in PERMISSIONS.items()}
        self.boxes["voice"].toggled.connect(self._follow_voice)
        grid = QGridLayout()
        grid.setVerticalSpacing(6)
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(index, columns))
        everything = button("Tick all", lambda: self._tick(PERMISSIONS), "link")
        everything.setAutoDefault(False)
        top = row(label(heading, "heading"), (self.form, 1), everything, gap=18)
        fill(self, column(top, grid, gap=8))
        self._follow_voice()

    def show_consent(self, consent: Consent | None) -> None:
        self._was_noted = consent is not None
        self.form.setText(consent.form if consent else self._usual_form)
        self._tick(consent.permissions if consent else ())

    def consent(self) -> Consent | None:
        """None if there was none, and nothing has been ticked."""
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        if not (ticked or self._was_noted):
            return None
        if not self.form.text().strip():
            self.form.setFocus()
        return new_consent(self.form.text(), ticked)

    def _tick(self, permissions: Collection[Permission]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in permissions and box.isEnabled())

    def _follow_voice(self) -> None:
        listening, has_voice = self.boxes["listening"], self.boxes["voice"].isChecked()
        listening.setEnabled(has_voice)
        listening.setChecked(listening.isChecked() and has_voice)
