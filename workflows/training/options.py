"""What a user may ask of a training. It loads no learner."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from processing.features.embeddings import EMBEDDERS, Weights, installed
from processing.learning import methods
from processing.networks import require_torch
from study.errors import StresslabError
from study.folder import is_study

MODALITIES = ("heart", "breathing", "pulse", "eda", "temperature", "motion")
CHOICES = {
    "learner": (methods.DEFAULT, *methods.BODY_LEARNERS, *methods.DEEP_LEARNERS),
    "selection": ("", *methods.SELECTIONS, *methods.LATE),
    "voice_learner": (methods.DEFAULT, *methods.VOICE_LEARNERS),
    "voice_features": ("egemaps", *EMBEDDERS),
    "voice_labels": ("", "annotations", "self-reports"),
    "fusion": methods.FUSION_LEARNERS,
}


class Options(BaseModel):
    source: Path  # a study, a labels.csv, or a folder that has one
    out: Path | None = None
    # Every method is compared. These say which becomes the model.
    learner: str = methods.DEFAULT
    modalities: list[str] = []
    left_out: list[str] = []  # modalities that are not to be read, whether or not they are there
    selection: str = ""
    baseline: bool = True
    baseline_s: float = 60.0  # of the first rest in a labels.csv
    networks: bool = False  # compare every network, ensemble and ablation too
    voice_learner: str = methods.DEFAULT
    voice_features: str = "egemaps"
    fusion: str = "weighted-average"
    quick: bool = False  # compare that one with the constants only
    voice_labels: str = ""  # annotations where there are some, unless this says otherwise
    label: str = ""  # QUESTION or QUESTION=OPTION,OPTION: an answer to learn in place of stress
    label_column: str = ""
    label_range: tuple[float, float] | None = None
    rehearsals: bool = False
    shuffle: int | None = None  # a seed: the labels are shuffled, and no model is kept
    jobs: int | None = None

    @property
    def uses_networks(self) -> bool:
        return self.networks or self.learner in methods.DEEP_LEARNERS

    def embedding(self) -> Weights | None:
        return installed(self.voice_features) if self.voice_features in EMBEDDERS else None

    def checked(self) -> Self:
        asked = [(name, getattr(self, name), known) for name, known in CHOICES.items()]
        for name, value, known in asked + [("modality", m, MODALITIES) for m in self.modalities]:
            if value not in known:
                what = name.replace("_", " ").replace("features", "feature set")
                choices = ", ".join(filter(None, known))
                raise StresslabError(f'"{value}" is no {what}; choose from {choices}.')
        if self.selection and self.learner == methods.DEFAULT:
            raise StresslabError("The default chooses its own features; name a learner as well.")
        if self.selection and self.learner in methods.DEEP_LEARNERS:
            raise StresslabError("Networks read the signals themselves; leave the selection out.")
        if self.uses_networks and not self.baseline:
            raise StresslabError("Networks read each signal against its baseline; leave that on.")
        self.embedding()
        if self.uses_networks:
            require_torch("Training a network")
        if self.label and self.voice_labels == "annotations":
            raise StresslabError("An answer labels the voice too; leave out annotators’ ratings.")
        if self.label and not is_study(self.source):
            raise StresslabError(
                f"{self.source} is not a study, so it has no answers; give a study, or name a"
                " column of the table with --label-column."
            )
        return self
