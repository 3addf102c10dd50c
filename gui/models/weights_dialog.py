"""Installing the networks that describe speech."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, row, show_text
from processing.features.embeddings import EMBEDDERS, installed
from study.errors import StresslabError
from workflows.weights import WEIGHT_SUFFIXES, install_weights

_ABOUT = (
    "These networks turn speech into numbers, to export or to train on. Each is installed once on"
    " this computer. Download fetches its weights from Hugging Face, and sends none of your data."
)


class WeightsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("Speech networks", parent, 46)
        grid = QGridLayout()
        self._states = {network: label(role="small") for network in EMBEDDERS}
        for line, (network, about) in enumerate(EMBEDDERS.items()):
            grid.addLayout(
                column(label(about.title, "heading"), self._states[network], gap=0), line, 0
            )
            if about.hub:
                grid.addWidget(button("Download", partial(self._install, network, None)), line, 1)
            grid.addWidget(button("From a file…", partial(self._choose, network)), line, 2)
        grid.setColumnStretch(0, 1)
        bottom = row((self.tasks, 1), button("Close", self.reject))
        title = label("Speech networks", "title")
        fill(self, column(title, label(_ABOUT, wrap=True), grid, 1, bottom, gap=14), 20)
        self._show_states()
        self.resize(self.minimumWidth(), px(26))  # with room for a message

    def _show_states(self, _: object = None) -> None:
        for network, state in self._states.items():
            try:
                show_text(state, f"✓ Installed from {installed(network).source}", "good")
            except StresslabError:
                show_text(
                    state, f"Not installed. It takes the files of {EMBEDDERS[network].makers}."
                )

    def _choose(self, network: str) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in WEIGHT_SUFFIXES)
        if name := QFileDialog.getOpenFileName(self, "Weights", "", f"Weights ({kinds})")[0]:
            self._install(network, Path(name))

    def _install(self, network: str, file: Path | None) -> None:
        work = partial(install_weights, network, file)
        self.tasks.run(f"Installing {EMBEDDERS[network].title}…", work, self._show_states)
