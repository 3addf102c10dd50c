"""Merging and judging ratings that are in no study, by way of a project that is thrown away."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from study.annotation.project import Project
from study.annotation.records import Brief, Scale
from study.errors import StresslabError
from study.exchange import read_tiers
from study.exchange.tiers import TraceTier
from study.folder import PROJECT_FILE, Study
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.placing import Hints, Placer
from workflows.annotation.rating_intake import add_ratings
from workflows.annotation.results import Results, results_of
from workflows.wording import listed


def project_of(folder: Path) -> Project:
    """Of a study that has one."""
    if not (Study(folder).folder / PROJECT_FILE).exists():
        raise StresslabError(f"{folder} has no turns or ratings yet; import some first.")
    return Project(folder)


def results_from(sources: Sequence[Path], only: str, typical_lag_s: float | None) -> Results:
    """Of one study; or of files, which are about one recording unless they name others."""
    if len(sources) == 1 and sources[0].is_dir():
        if only:
            raise StresslabError("Raters can be chosen among files only, and not in a study.")
        return results_of(project_of(sources[0]), typical_lag_s)
    paths = dict.fromkeys(path.with_name(path.name.removesuffix("~")) for path in sources)
    traces = {path: _traces(path) for path in paths}
    hints = Hints(only=only)
    traces = _with_raters(traces)
    raters = list(dict.fromkeys(tier.rater for tiers in traces.values() for tier in tiers))
    if unmet := hints.unmet(raters):
        raise StresslabError(f"No rater is called {listed(unmet)}; choose from {listed(raters)}.")
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        scale = _common_scale([tier for tiers in traces.values() for tier in tiers])
        project.change_plan(brief=Brief(scale=scale))
        placer = Placer(project, Hints())
        for path in sorted(traces, key=lambda path: len(path.stem)):
            ends = scale.low, scale.high
            tiers = [t for t in traces[path] if hints.wants(t.rater)]
            named = [replace(t, media=t.media or "ratings", ends=t.ends or ends) for t in tiers]
            try:
                add_ratings(project, placer, path, named)
            except HintNeededError as error:
                raise StresslabError(f"{error} For that, use `ratings import`.") from error
        return results_of(project, typical_lag_s)


def _traces(path: Path) -> list[TraceTier]:
    tiers = [t for t in read_tiers(path) if isinstance(t, TraceTier) and not t.trace.is_empty]
    if not tiers:
        raise StresslabError(f"{path} holds no continuous ratings; leave it out.")
    return tiers


def _with_raters(traces: dict[Path, list[TraceTier]]) -> dict[Path, list[TraceTier]]:
    """A file stands for its rater unless it names one that no other file does."""
    distinct = len({path.stem.casefold() for path in traces}) == len(traces)
    uses = Counter((t.media, t.speaker, t.rater) for tiers in traces.values() for t in tiers)
    return {
        path: [
            tier
            if tier.rater and (len(tiers) > 1 or uses[tier.media, tier.speaker, tier.rater] == 1)
            else replace(tier, rater=path.stem if distinct else str(path))
            for tier in tiers
        ]
        for path, tiers in traces.items()
    }


def _common_scale(tiers: Sequence[TraceTier]) -> Scale:
    """The first that a file states; or else one that just holds every rating."""
    values = np.concatenate([tier.trace.values for tier in tiers])
    least, greatest = float(np.nanmin(values)), float(np.nanmax(values))
    if max(-least, greatest) >= 1e6:
        raise StresslabError("A rating is over a million; check that each column is a rater’s.")
    low, high = next((t.ends for t in tiers if t.ends), (least, max(greatest, least + 1e-6)))
    name = next((tier.name for tier in tiers if tier.name), "rating")
    low_label, high_label = (label[:60] for label in tiers[0].end_labels)
    return Scale(name=name[:60], low=low, high=high, low_label=low_label, high_label=high_label)
