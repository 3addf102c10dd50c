"""The protocols, each with how long it really takes."""

from PySide6.QtWidgets import QRadioButton, QWidget

from gui.look.theme import px
from gui.look.widgets import column, fill, label, row
from protocol.definition import Protocol, load_protocol, protocol_files
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from study.folder import Study


class ProtocolChooser(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.options: dict[str, tuple[QRadioButton, Protocol]] = {}
        content = column(gap=2)
        for name, path in protocol_files(study.protocols_folder).items():
            try:
                protocol = load_protocol(path)
            except StresslabError as error:
                problem = label(f"▲ {error}", "verdict", wrap=True)
                problem.setProperty("tone", "danger")
                content.addWidget(problem)
                continue
            option = QRadioButton(protocol.title.replace("&", "&&"))
            option.setChecked(name == study.settings.setup.protocol)
            length = label(f"{max(1, round(usual_length_s(protocol) / 60))} min", "heading")
            about = label(protocol.description, "small", wrap=True)
            about.setContentsMargins(px(1.8), 0, 0, px(0.5))
            content.addLayout(row((option, 1), length))
            content.addWidget(about)
            self.options[name] = option, protocol
        fill(self, content)

    def protocol(self) -> Protocol:
        for option, protocol in self.options.values():
            if option.isChecked():
                return protocol
        raise StresslabError("No protocol is chosen; pick one, or correct its file.")
