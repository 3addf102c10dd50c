"""Everything to enter before a session, on one screen."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import banner, button, card, column, fill, label, row, scrolling, show_text
from gui.setup.device_form import DeviceForm
from gui.setup.participant_form import ParticipantForm
from gui.setup.protocol_chooser import ProtocolChooser
from protocol.catalogue import language_names
from protocol.definition import SHIPPED, load_protocol
from study.errors import StresslabError
from study.folder import Setup, Study
from workflows.conduct import Sitting


def preload() -> None:
    """Their readers keep what they have parsed."""
    language_names(SHIPPED.with_name("languages"))
    for path in SHIPPED.glob("*.toml"):
        load_protocol(path)


class SetupScreen(QWidget):
    left = Signal()
    ready = Signal(Sitting)

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.person = ParticipantForm(study)
        self.protocols = ProtocolChooser(study)
        self.devices = DeviceForm(study.settings.setup)
        self.problem = banner()
        self.go_on = button("Connect and check the signals", self._submit, "primary")
        self.setFocusProxy(self.person.code)

        consent = card(column(self.person.consent, 1), 12)
        protocol = card(column(label("Protocol", "heading"), self.protocols, 1), 12)
        devices = card(column(self.devices, 1), 12)
        forms = row((self.person, 2), (column(consent, protocol, devices, gap=10), 3), gap=12)
        top = top_bar(back_link(study.name, self.left.emit), "New session", 1)
        bottom = row((self.problem, 100), 1, self.go_on, gap=16)
        fill(self, column(top, (scrolling(forms), 1), bottom, gap=8), 12)

    def show_problem(self, message: str) -> None:
        show_text(self.problem, message, "danger")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F5):
            self._submit()

    def _submit(self) -> None:
        try:
            participant, notes = self.person.participant(), self.person.visit_notes()
            protocol = self.protocols.protocol()
            setup = self._study.settings.setup = Setup(
                protocol=protocol.name,
                sensors=self.devices.sensors(),
                microphone=self.devices.microphone.currentData(),
                keyed_stroop=self.devices.stroop.currentData(),
                operator=notes["operator"] or "",
                language=participant.language,
                consent_form=self.person.consent.form.text().strip(),
            )
            self._study.save_settings()
        except StresslabError as error:
            self.show_problem(str(error))
            return
        self.show_problem("")
        # The microphone goes first, so that it and not a replayed file's audio is the primary one.
        devices = [*filter(None, [setup.microphone]), *setup.sensors]
        self.ready.emit(
            Sitting(
                participant, protocol, devices, notes, setup.keyed_stroop, language=setup.language
            )
        )
