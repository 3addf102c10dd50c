"""What to train on, and which method becomes the model."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QGridLayout, QWidget

from gui.look.background import Background
from gui.look.theme import px
from gui.look.widgets import (
    banner,
    button,
    captioned,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    show_text,
    tick_box,
)
from processing.features.embeddings import EMBEDDERS
from processing.learning.methods import DEFAULT, TITLES
from study.errors import StresslabError
from study.folder import Study
from workflows.training.options import CHOICES, MODALITIES, Options
from workflows.training.target import labels_on_offer

_CAPTIONS = {
    "learner": "Body",
    "selection": "Its features",
    "voice_learner": "Voice",
    "voice_features": "Its features",
    "voice_labels": "The voice’s labels",
    "fusion": "Body and voice together",
}
_WORDS = TITLES | {
    DEFAULT: "Default: a small linear model",
    "egemaps": "eGeMAPS",
    **{network: f"{about.title}’s embedding" for network, about in EMBEDDERS.items()},
    "annotations": "Annotators’ ratings",
    "self-reports": "Self-reports",
}
_UNSET = {"selection": "No selection", "voice_labels": "Annotators’ ratings, if there are any"}
_ADVICE = (
    "The plain methods are all compared; your choice here says which becomes the model. Picking"
    " the best of an earlier report makes its error look a little smaller than it is."
)


class OptionsDialog(QDialog):
    """It is kept, so that the choices last from one training to the next."""

    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training options")
        self.setMinimumWidth(px(52))
        self._study, grid = study, QGridLayout()
        self.source = choices([("This study", study.folder)])
        self.target = choices([("Stress", "")])
        self._looking = Background(self)
        self._looking.done.connect(self._offer_answers)
        self.boxes = {
            name: choices((_WORDS.get(value) or _UNSET[name], value) for value in values)
            for name, values in CHOICES.items()
        }
        for index, (name, box) in enumerate(self.boxes.items()):
            choose(box, Options.model_fields[name].default)
            grid.addLayout(captioned(_CAPTIONS[name], box), *divmod(index, 2))
        self.target.currentIndexChanged.connect(self._follow_target)
        self.modalities = {
            name: tick_box("Skin conductance" if name == "eda" else name.capitalize(), True)
            for name in MODALITIES
        }
        self.baseline = tick_box("Compare each person with their own baseline", True)
        self.networks = QCheckBox("Compare every wristband network and ensemble too: some minutes")
        self.quick = QCheckBox("Judge only the chosen method, which is quicker")
        self.rehearsals = QCheckBox("Include rehearsals, to try it out")
        self._problem = banner()
        done = button("Done", self._check, "primary")
        done.setDefault(True)
        other = button("A labels.csv…", self._ask_for_labels)
        source = row((captioned("Learn from", self.source), 1), column(1, other))
        content = column(
            label("Training options", "title"),
            source,
            captioned("Predict", self.target),
            label(_ADVICE, "small", wrap=True),
            grid,
            row(*self.modalities.values(), 1, gap=20),
            self.baseline,
            self.quick,
            self.networks,
            self.rehearsals,
            self._problem,
            row(1, done),
            gap=12,
        )
        fill(self, content, 20)
        # Qt would stop at two thirds of a small screen.
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._looking.start(partial(labels_on_offer, self._study))

    def options(self) -> Options:
        ticked = [name for name, box in self.modalities.items() if box.isChecked()]
        if not ticked:
            raise StresslabError("Tick at least one signal of the body.")
        return Options(
            source=self.source.currentData(),
            out=self._study.models_folder,
            label=self.target.currentData(),
            left_out=[name for name in MODALITIES if name not in ticked],
            baseline=self.baseline.isChecked(),
            quick=self.quick.isChecked(),
            networks=self.networks.isChecked(),
            rehearsals=self.rehearsals.isChecked(),
            **{name: box.currentData() for name, box in self.boxes.items()},
        ).checked()

    def offer_labels(self, path: Path) -> None:
        self.source.addItem(f"{path.parent.name}/{path.name}", path)
        self.source.setCurrentIndex(self.source.count() - 1)

    def _follow_target(self) -> None:
        """An answer labels the voice too."""
        choose(self.boxes["voice_labels"], "self-reports" if self.target.currentData() else "")
        self.boxes["voice_labels"].setEnabled(not self.target.currentData())

    def _offer_answers(self, labels: list[str]) -> None:
        for text in (text for text in labels if self.target.findData(text) < 0):
            question, _, option = text.partition("=")
            sides = f": {option} against the rest" * bool(option)
            self.target.addItem(f"The answer to {question}{sides}", text)

    def _ask_for_labels(self) -> None:
        kinds = "Tables (*.csv *.tsv *.xlsx)"
        if name := QFileDialog.getOpenFileName(self, "Labels", "", kinds)[0]:
            self.offer_labels(Path(name))

    def _check(self) -> None:
        try:
            self.options()
        except StresslabError as error:
            show_text(self._problem, str(error), "danger")
        else:
            show_text(self._problem, "")
            self.accept()
