"""The ways to train that are compared, and their names. It loads no learner."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

BODY_LEARNERS = ("svm", "knn", "forest", "xgboost", "linear")
VOICE_LEARNERS = ("gaussian-process", "bagging", "linear")
FUSION_LEARNERS = ("knn", "forest", "linear-svm", "svm", "xgboost", "weighted-average")
SELECTIONS = ("rfe", "pca", "genetic", "ranking")
LATE = ("late-mean", "late-median")

CONSTANT, TASK_MEAN, DEFAULT = "constant", "task-mean", "default"
BODY_ALONE, VOICE_ALONE, BY_UNCERTAINTY = "body-alone", "voice-alone", "by-uncertainty"

TITLES = {
    BODY_ALONE: "Body alone",
    VOICE_ALONE: "Voice alone",
    BY_UNCERTAINTY: "Weighed by uncertainty",
    CONSTANT: "Constant",
    TASK_MEAN: "Task mean",
    DEFAULT: "Default",
    "svm": "RBF SVM",
    "linear-svm": "Linear SVM",
    "knn": "kNN",
    "forest": "Random forest",
    "xgboost": "XGBoost",
    "linear": "Ridge",
    "gaussian-process": "Gaussian process",
    "bagging": "Bagging",
    "weighted-average": "Genetic weighted average",
    "rfe": "RFE",
    "pca": "PCA",
    "genetic": "Genetic",
    "ranking": "Ranking + wrapper",
    "late-mean": "Late mean",
    "late-median": "Late median",
}


@dataclass(frozen=True)
class Method:
    learner: str
    modalities: tuple[str, ...] = ()  # none stands for all the features there are
    selection: str = ""  # or a kind of late fusion
    relative: bool = False

    @property
    def inputs_title(self) -> str:
        if self.selection:
            return TITLES[self.selection]
        return " + ".join(self.modalities).capitalize()

    def title(self) -> str:
        parts = TITLES[self.learner], " + ".join(self.modalities), TITLES.get(self.selection, "")
        return ", ".join(filter(None, [*parts, "less the baseline" * self.relative]))


def modality_methods(learner: str, modalities: Sequence[str], *, relative: bool) -> list[Method]:
    """A row of the paper's Table 2."""
    sizes = range(1, len(modalities) + 1)
    sets = [chosen for size in sizes for chosen in itertools.combinations(modalities, size)]
    methods = [Method(learner, chosen, relative=relative) for chosen in sets]
    return methods + [replace(methods[-1], selection=late) for late in LATE if len(modalities) > 1]


def selection_methods(learner: str, modalities: Sequence[str], *, relative: bool) -> list[Method]:
    """A row of the paper's Table 3."""
    return [Method(learner, tuple(modalities), selection, relative) for selection in SELECTIONS]
