"""Adding someone to the team."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from gui.consent.form import ConsentForm
from gui.look.dialog import Dialog
from gui.look.widgets import (
    button,
    captioned,
    card,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    show_text,
)
from gui.setup.device_form import SensorList
from protocol.catalogue import language_names
from study.errors import StresslabError
from study.live import LiveSession
from study.participant import Participant, check_code
from workflows.field.lenders import lenders
from workflows.field.watch import USUAL_BASELINE_S, Enlistment, Watch
from workflows.wording import counted

_BASELINE_MINUTES = 2, 1, 5


class WearerDialog(Dialog):
    claimed = Signal(LiveSession)

    def __init__(self, watch: Watch, parent: QWidget) -> None:
        super().__init__("Add a wearer", parent, 46)
        self._watch, self._study = watch, (study := watch.study)
        self._known: Participant | None = None
        self.code = QLineEdit(placeholderText="Such as P01", maxLength=200)
        self._visit = label(role="verdict", wrap=True)
        names = language_names(study.languages_folder)
        self.language = choices((name, code) for code, name in names.items())
        choose(self.language, study.settings.setup.language)
        self.consent = ConsentForm(study.settings.setup.consent_form, columns=2)
        self.source = choices(
            [("Their phone or a relay, over the link", False), ("Sensors on this computer", True)]
        )
        self.sensors = SensorList(["polar-h10"])
        self.sensors.hide()
        self.baseline = choices([])
        self.source.currentIndexChanged.connect(self._show_source)
        self.code.textChanged.connect(self._look_up)
        add = button("Add", self._claim, "primary")
        add.setDefault(True)

        def pair(*fields: tuple[str, QWidget]) -> QWidget:
            return fill(QWidget(), row(*((captioned(*field), 1) for field in fields), gap=14))

        who = pair(("Code (never a name)", self.code), ("Language", self.language))
        how = pair(("Their signals come from", self.source), ("Baseline", self.baseline))
        content = column(
            label("Add a wearer", "title"),
            card(column(who, self._visit, self.consent)),
            card(column(how, self.sensors)),
            self.tasks,
            row(1, button("Cancel", self.reject), add),
        )
        fill(self, content, 20)
        self._look_up()

    def _show_source(self) -> None:
        self.sensors.setVisible(self.source.currentData())

    def _look_up(self) -> None:
        was_known = self._known
        try:
            self._known = known = self._study.participant(self.code.text().strip())
        except StresslabError as error:
            show_text(self._visit, str(error), "danger")
            return
        if known:
            visit = self._study.next_visit(known.code)[0]
            show_text(self._visit, f"▲ {known.code} is known: this is visit {visit}.", "caution")
            choose(self.language, known.language)
        else:
            show_text(self._visit, "A new participant.", "quiet")
        if known or was_known:  # typing P10 passes through P1
            self.consent.show_consent(known.consent if known else None)
        self.baseline.clear()
        for count in _BASELINE_MINUTES:
            self.baseline.addItem(f"At the start: {counted(count, 'minute')} of rest", 60.0 * count)
        for name, title in (lenders(self._study, known.code) if known else {}).items():
            self.baseline.addItem(f"From {title[0].lower()}{title[1:]}", name)

    def _claim(self) -> None:
        with self.tasks.catching():
            who = self._enlistment()
            self.tasks.run("Checking…", lambda _: self._watch.claim(who), self._done)

    def _enlistment(self) -> Enlistment:
        check_code(code := self.code.text().strip())
        person = (self._known or Participant(code=code)).noting(self.consent.consent())
        person = person.model_copy(update={"language": self.language.currentData()})
        setup = self._study.settings.setup
        setup.consent_form, setup.language = self.consent.form.text().strip(), person.language
        self._study.save_settings()
        devices = self.sensors.sensors() * self.source.currentData()
        if isinstance(baseline := self.baseline.currentData(), str):
            return Enlistment(person, devices, USUAL_BASELINE_S, baseline)
        return Enlistment(person, devices, baseline)

    def _done(self, live: LiveSession) -> None:
        self.accept()
        self.claimed.emit(live)
