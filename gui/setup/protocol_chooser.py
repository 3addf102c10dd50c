"""The protocols, each with how long it really takes and what it still lacks."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.look.background import Background
from gui.look.widgets import choices, choose, column, fill, label, row, show_text
from protocol.definition import Protocol, load_protocol, protocol_files
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from study.folder import Study
from workflows.readiness import find_stimuli


class ProtocolChooser(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._loaded = study, dict[str, Protocol | StresslabError]()
        for name, path in protocol_files(study.protocols_folder).items():
            try:
                self._loaded[name] = load_protocol(path)
            except StresslabError as error:
                self._loaded[name] = error
        self.options = choices(
            (one.title if isinstance(one, Protocol) else f"▲ {name}", name)
            for name, one in self._loaded.items()
        )
        self.options.setAccessibleName("Protocol")
        choose(self.options, study.settings.setup.protocol)
        self.options.currentIndexChanged.connect(self._describe)
        self._length, self._about = label(role="heading"), label(role="small", wrap=True)
        self.problem = label(role="verdict", wrap=True)
        self._checking = Background(self)
        self._checking.done.connect(self._show_findings)
        fill(self, column(row((self.options, 1), self._length), self._about, self.problem, gap=4))
        self._describe()

    def protocol(self) -> Protocol:
        if isinstance(chosen := self._loaded[self.options.currentData()], StresslabError):
            raise chosen
        return chosen

    def _describe(self) -> None:
        chosen = self._loaded[self.options.currentData()]
        if isinstance(chosen, StresslabError):
            self._length.clear()
            self._about.clear()
            show_text(self.problem, f"▲ {chosen}", "danger")
            return
        self._about.setText(chosen.description)
        self._length.setText("… min")
        show_text(self.problem, "")
        self._checking.start(partial(_findings, self._study, chosen))

    def _show_findings(self, found: tuple[str, float, str]) -> None:
        name, length_s, problem = found
        if name == self.options.currentData():
            self._length.setText(f"{max(1, round(length_s / 60))} min")
            show_text(self.problem, problem and f"▲ {problem}", "danger")


def _findings(study: Study, protocol: Protocol) -> tuple[str, float, str]:
    stimuli = find_stimuli(study, protocol)
    return protocol.name, usual_length_s(protocol, stimuli.found), stimuli.problem(study)
