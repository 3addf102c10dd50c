"""Fitting any method to one set of training examples. Nothing here ever sees a held-out one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from processing.features.body import GROUP_OF
from processing.features.wave_layout import WAVES
from processing.learning import ensembles, methods
from processing.learning.examples import Examples
from processing.learning.learners import LEARNERS
from processing.learning.methods import CONSTANT, DEFAULT, LATE, TASK_MEAN, Method
from processing.learning.model import Estimator, Inputs, Member, Stack
from processing.learning.predictors import Linear, Network, Predictor
from processing.learning.ridge import RidgeSearch
from processing.learning.selection import SELECTORS, principal_axes
from study.signals import Floats, Indices, Mask

AROUSAL_FEATURES = (
    "F0semitoneFrom27.5Hz_sma3nz_percentile20.0",
    "F0semitoneFrom27.5Hz_sma3nz_percentile50.0",
    "alphaRatioV_sma3nz_amean",
)
WRIST_FEATURES = "pulse_rate_bpm", "eda_tonic_ln", "eda_climb_ln", "eda_responses_ln"
# The default is a ridge model on the first of these sets, or on a later one that earns its place.
_SHORT_LISTS = (
    ("hr_mean_bpm", *WRIST_FEATURES[:1]),
    ("hr_mean_bpm", *WRIST_FEATURES),
    ("hr_mean_bpm", "hrv_cvsd", "hrv_cv", "resp_rate_per_min", "rrv_cv", "resp_depth_cv"),
    AROUSAL_FEATURES,
)
_GAIN_TO_EARN = 0.05
_LEAST_KNOWN_SHARE = 0.5
_INNER_FOLDS = 3


class Fitter:
    """Methods that share their scaling, their selection or a member, share the work."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._inputs: dict[Method, Inputs] = {}
        self._members: dict[Method, Member] = {}
        self._inner: list[tuple[Mask, Fitter]] = []

    def predict(self, method: Method, others: Examples) -> Floats:
        examples = self._examples
        mean = examples.mean_label
        if method.learner == CONSTANT:
            return np.full(len(others), mean)
        if method.learner == TASK_MEAN:
            means = {t: examples.mean_label_of(examples.tasks == t) for t in set(examples.tasks)}
            return np.array([means.get(task, mean) for task in others.tasks])
        estimator = self._estimator(method)
        each = estimator.by_member(others.table(relative=method.relative), others.waves)
        scored = np.where(others.scorable(relative=method.relative)[:, np.newaxis], each, np.nan)
        return estimator.joined(each, ensembles.earlier(scored, others, estimator.lags_s))

    def network(self, method: Method) -> Network:
        network = self._member(method).predictor
        assert isinstance(network, Network)
        return network

    def fit(self, method: Method) -> Estimator:
        """It names only the features that it reads, so that live scoring computes no others."""
        members = (estimator := self._estimator(method)).members
        used = sorted({column for member in members for column in member.inputs.columns})
        renumbered = [
            Member(
                inputs=m.inputs.model_copy(
                    update={"columns": list(map(used.index, m.inputs.columns))}
                ),
                predictor=p.as_stored() if isinstance(p := m.predictor, Network) else p,
            )
            for m in members
        ]
        names = [estimator.features[column] for column in used]
        return Estimator.model_validate(
            dict(estimator) | {"features": names, "members": renumbered}
        )

    def _estimator(self, method: Method) -> Estimator:
        parts = [method]
        joined_by: str | Stack = "median" if method.selection == "late-median" else "mean"
        if method.selection in LATE:
            parts = [replace(method, modalities=(m,), selection="") for m in method.modalities]
        elif method.learner in methods.ENSEMBLES:
            parts, joined_by = self._ensemble(method)
        return Estimator.model_construct(
            features=list(self._examples.names),
            relative=method.relative,
            members=[self._member(part) for part in parts],
            joined_by=joined_by,
        )

    def _ensemble(self, method: Method) -> tuple[list[Method], str | Stack]:
        """What joins the members learns from their predictions for people they had not seen."""
        members, examples = method.members, self._examples
        if method.learner == methods.VOTING:
            return members, "mean"
        self._inner = self._inner or [
            (fold, Fitter(examples[~fold])) for fold in examples.person_folds(_INNER_FOLDS)
        ]
        unseen = np.empty((len(examples), len(members)))
        for fold, fitter in self._inner:
            unseen[fold] = np.transpose([fitter.predict(m, examples[fold]) for m in members])
        if method.learner == methods.BEST_SINGLE:
            return [members[ensembles.best_member(unseen, examples)]], "mean"
        lags_s = ensembles.LAGS_S if method.learner == methods.OVER_TIME else ()
        return members, ensembles.stack(unseen, examples, lags_s)

    def _member(self, method: Method) -> Member:
        if method not in self._members and method.learner in methods.NETWORKS:
            self._members[method] = _network(method, self._examples)
        elif method not in self._members:
            inputs, examples = self._inputs_for(method), self._examples
            rows = inputs.of(examples.table(relative=method.relative))
            if not inputs.columns:
                mean = examples.mean_label
                predictor: Predictor = Linear(intercept=mean, slopes=np.zeros(0))
            else:
                predictor = LEARNERS["linear" if method.learner == DEFAULT else method.learner](
                    rows, examples
                )
            self._members[method] = Member(inputs=inputs, predictor=predictor)
        return self._members[method]

    def _inputs_for(self, method: Method) -> Inputs:
        special = method.learner in (DEFAULT, "weighted-average")
        if (key := method if special else replace(method, learner="")) not in self._inputs:
            self._inputs[key] = self._choose_inputs(method)
        return self._inputs[key]

    def _choose_inputs(self, method: Method) -> Inputs:
        examples, table = self._examples, self._examples.table(relative=method.relative)
        if method.learner == "weighted-average":  # of predictions, as they are
            return _as_they_are(list(range(table.shape[1])))
        wanted = [
            not method.modalities or _modality(name) in method.modalities for name in examples.names
        ]
        inputs = _scaled(table, np.flatnonzero(wanted).tolist())
        if not inputs.columns or not (method.selection or method.learner == DEFAULT):
            return inputs
        rows = inputs.of(table)
        if method.selection == "pca":
            return inputs.model_copy(update={"projection": principal_axes(rows)})
        if method.selection:
            places = SELECTORS[method.selection](rows, examples)
        else:
            places = _earned(rows, examples, [examples.names[column] for column in inputs.columns])
        return _scaled(table, [inputs.columns[place] for place in places])


def _network(method: Method, examples: Examples) -> Member:
    """Its inputs only say which signals it needs."""
    from processing.deep.training import fit_network  # PyTorch is an extra

    signs = [list(examples.names).index(WAVES[sensor].sign) for sensor in method.sensors]
    return Member(inputs=_as_they_are(signs), predictor=fit_network(method, examples))


def _as_they_are(columns: list[int]) -> Inputs:
    return Inputs(columns=columns, centres=np.zeros(len(columns)), scales=np.ones(len(columns)))


def _modality(name: str) -> str:
    return GROUP_OF[name].modality if name in GROUP_OF else name.partition("_")[0]


def _scaled(table: Floats, columns: Sequence[int]) -> Inputs:
    """Without the features that are mostly missing, or that never vary."""
    known = [c for c in columns if np.mean(~np.isnan(table[:, c])) >= _LEAST_KNOWN_SHARE]
    centres, scales = np.nanmean(table[:, known], axis=0), np.nanstd(table[:, known], axis=0)
    varies = scales > 1e-9 * np.abs(centres)
    return Inputs(
        columns=np.array(known, int)[varies].tolist(),
        centres=centres[varies],
        scales=scales[varies],
    )


def _earned(rows: Floats, examples: Examples, names: Sequence[str]) -> Indices:
    still = [name for name in names if _modality(name) != "motion"]
    sets = [np.flatnonzero(np.isin(names, chosen)) for chosen in (*_SHORT_LISTS, still, names)]
    search = RidgeSearch(rows, examples)
    best, least = sets[-1], np.inf
    for columns in filter(len, sets):
        if (error := search.best(columns)[0]) < (1 - _GAIN_TO_EARN) * least:
            best, least = columns, error
    return best
