"""Withdrawing a permission during a session. It never takes the keys from anyone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from gui.look.widgets import fill, row
from study.consent import PERMISSIONS, Permission
from study.errors import StresslabError
from study.folder import Study
from workflows.enrolment import known_participant
from workflows.recording import RunningRecording


class ConsentStrip(QWidget):
    def __init__(self, recording: RunningRecording, on_problem: Callable[[str], None]) -> None:
        super().__init__()
        self._ticket, self._on_problem = recording.ticket, on_problem
        self.boxes = {name: QCheckBox(words) for name, words in PERMISSIONS.items()}
        for name, box in self.boxes.items():
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            box.clicked.connect(partial(self._change, name))
        fill(self, row(*self.boxes.values(), 1, gap=22))
        self.hide()

    def toggle(self) -> None:
        self.setVisible(not self.isVisible())
        self._change()

    def _change(self, name: Permission | None = None, given: bool = False) -> None:
        """The recorder follows the participant's file."""
        try:
            study = Study(self._ticket.study_folder)
            person = known_participant(study, self._ticket.header.participant)
            if name:
                person = person.changing([name] * given, [name] * (not given))
                study.save_participant(person)
        except StresslabError as error:
            self.hide()
            self._on_problem(str(error))
            return
        for permission, box in self.boxes.items():
            box.setChecked(permission in person.permissions)
