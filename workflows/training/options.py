"""What a user may ask of a training. It loads no learner."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from processing.learning import methods
from study.errors import StresslabError

MODALITIES = ("heart", "breathing", "motion")
CHOICES = {
    "learner": (methods.DEFAULT, *methods.BODY_LEARNERS),
    "selection": ("", *methods.SELECTIONS, *methods.LATE),
    "voice_learner": (methods.DEFAULT, *methods.VOICE_LEARNERS),
    "voice_labels": ("", "annotations", "self-reports"),
    "fusion": methods.FUSION_LEARNERS,
}


class Options(BaseModel):
    source: Path  # a study, a labels.csv, or a folder that has one
    out: Path | None = None
    # Every method is compared. These say which becomes the model.
    learner: str = methods.DEFAULT
    modalities: list[str] = []
    selection: str = ""
    baseline: bool = True
    voice_learner: str = methods.DEFAULT
    fusion: str = "weighted-average"
    quick: bool = False  # compare that one with the constants only
    voice_labels: str = ""  # annotations where there are some, unless this says otherwise
    label: str = ""  # QUESTION or QUESTION=OPTION,OPTION: an answer to learn in place of stress
    label_column: str = ""
    label_range: tuple[float, float] | None = None
    rehearsals: bool = False
    shuffle: int | None = None  # a seed: the labels are shuffled, and no model is kept
    jobs: int | None = None

    def checked(self) -> Self:
        asked = [(name, getattr(self, name), known) for name, known in CHOICES.items()]
        for name, value, known in asked + [("modality", m, MODALITIES) for m in self.modalities]:
            if value not in known:
                what, choices = name.replace("_", " "), ", ".join(filter(None, known))
                raise StresslabError(f'"{value}" is no {what}; choose from {choices}.')
        if self.selection and self.learner == methods.DEFAULT:
            raise StresslabError("The default chooses its own features; name a learner as well.")
        if self.label and self.voice_labels == "annotations":
            raise StresslabError("An answer labels the voice too; leave out annotators’ ratings.")
        if self.label and not (self.source / "study.json").is_file():
            raise StresslabError(
                f"{self.source} is not a study, so it has no answers; give a study, or name a"
                " column of the table with --label-column."
            )
        return self
