"""The ways to train that are compared, and their names. It loads no learner."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from processing.features.wave_layout import WAVES

BODY_LEARNERS = ("svm", "knn", "forest", "xgboost", "linear")
VOICE_LEARNERS = ("gaussian-process", "bagging", "linear")
FUSION_LEARNERS = ("knn", "forest", "linear-svm", "svm", "xgboost", "weighted-average")
SELECTIONS = ("rfe", "pca", "genetic", "ranking")
LATE = ("late-mean", "late-median")

CONSTANT, TASK_MEAN, DEFAULT = "constant", "task-mean", "default"
NETWORKS = ATTENTION, SAMPLING, STRESNET = "attention", "attention-sampling", "stresnet"
ENSEMBLES = BEST_SINGLE, VOTING, STACKING, OVER_TIME = (
    *("best-single", "voting", "stacking", "over-time"),
)
DEEP_LEARNERS = (*NETWORKS, *ENSEMBLES)  # they need PyTorch
_IN_AN_ENSEMBLE = DEFAULT, "svm", "xgboost", ATTENTION, STRESNET
_ABLATIONS = {
    ATTENTION: ("cross-attention", "self-attention", "cross-attention+self-attention", "tie"),
    STRESNET: ("time", "spectrogram"),
}
_PULSE_SHARES = 0.1, 0.3, 0.5, 0.7, 0.9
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
    ATTENTION: "Attention",
    SAMPLING: "Attention with sampling",
    STRESNET: "STResNet",
    BEST_SINGLE: "Best single",
    VOTING: "Voting",
    STACKING: "Stacking",
    OVER_TIME: "Stacking over time",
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
    without: str = ""  # the parts taken out of a network, with + between
    pulse_share: float = 0.5  # how often sampling takes the pulse's element and not the skin's

    @property
    def sensors(self) -> tuple[str, ...]:
        """The modalities that it reads as a network."""
        readable = WAVES if self.learner == STRESNET else ("pulse", "eda")
        return tuple(name for name in readable if name in self.modalities)

    @property
    def members(self) -> list[Method]:
        """Of an ensemble."""
        members = (replace(self, learner=learner) for learner in _IN_AN_ENSEMBLE)
        return [m for m in members if m.learner != ATTENTION or len(m.sensors) == 2]

    @property
    def inputs_title(self) -> str:
        if self.selection:
            return TITLES[self.selection]
        words = _joined(self.modalities)
        return words[:1].upper() + words[1:]

    def title(self) -> str:
        read = self.sensors if self.learner in NETWORKS else self.modalities
        parts = [TITLES[self.learner], _joined(read)]
        parts += [TITLES.get(self.selection, ""), "less the baseline" * self.relative]
        parts += [self.without and f"no {self.without.replace('+', ' or ')}"]
        parts += [f"pulse {self.pulse_share:.0%}" * (self.learner == SAMPLING)]
        return ", ".join(filter(None, parts))


def _joined(modalities: Sequence[str]) -> str:
    return " + ".join(modalities).replace("eda", "EDA")


def deep_methods(modalities: Sequence[str]) -> list[Method]:
    """Every network and ensemble that these signals allow."""
    methods = (Method(learner, tuple(modalities), relative=True) for learner in DEEP_LEARNERS)
    return [m for m in methods if len(m.sensors) == 2 or m.learner not in (ATTENTION, SAMPLING)]


def ablations(method: Method) -> list[Method]:
    """A network less each of its parts, or with each chance of sampling the pulse."""
    if method.learner == SAMPLING:
        return [replace(method, pulse_share=share) for share in _PULSE_SHARES]
    return [replace(method, without=part) for part in _ABLATIONS.get(method.learner, ())]


def modality_methods(learner: str, modalities: Sequence[str], *, relative: bool) -> list[Method]:
    """A row of the paper's Table 2. Of more than three, it takes each alone and all but each."""
    sizes = sorted({1, max(1, len(modalities) - 1), len(modalities)})
    sets = [chosen for size in sizes for chosen in itertools.combinations(modalities, size)]
    methods = [Method(learner, chosen, relative=relative) for chosen in sets]
    return methods + [replace(methods[-1], selection=late) for late in LATE if len(modalities) > 1]


def selection_methods(learner: str, modalities: Sequence[str], *, relative: bool) -> list[Method]:
    """A row of the paper's Table 3."""
    return [Method(learner, tuple(modalities), selection, relative) for selection in SELECTIONS]
