"""Merging and judging ratings that are in no study, by way of a project that is thrown away."""

import tempfile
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
from workflows.annotation.placing import Hints, Placer
from workflows.annotation.rating_intake import add_ratings
from workflows.annotation.results import Results, results_of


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
    raters = _rater_names(list(traces))
    hints = Hints(only=only)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        scale = _common_scale([tier for tiers in traces.values() for tier in tiers])
        project.change_plan(brief=Brief(scale=scale))
        placer, seen = Placer(project, hints), dict[tuple[str, ...], Path]()
        for path, tiers in traces.items():
            named = [
                replace(
                    tier,
                    media=tier.media or "ratings",
                    rater=tier.rater or raters[path],
                    ends=tier.ends or (scale.low, scale.high),
                )
                for tier in tiers
            ]
            for tier in named:
                key = tier.media, tier.speaker, tier.rater.casefold()
                if seen.setdefault(key, path) != path:
                    raise StresslabError(
                        f"{seen[key]} and {path} both hold {tier.rater}’s ratings; give one"
                        " recording’s files at a time, or import them into a study."
                    )
            add_ratings(project, placer, path, [tier for tier in named if hints.wants(tier.rater)])
        return results_of(project, typical_lag_s)


def _traces(path: Path) -> list[TraceTier]:
    tiers = [t for t in read_tiers(path) if isinstance(t, TraceTier) and not t.trace.is_empty]
    if not tiers:
        raise StresslabError(f"{path} holds no continuous ratings; leave it out.")
    return tiers


def _rater_names(paths: Sequence[Path]) -> dict[Path, str]:
    distinct = len({path.stem.casefold() for path in paths}) == len(paths)
    return {path: path.stem if distinct else str(path) for path in paths}


def _common_scale(tiers: Sequence[TraceTier]) -> Scale:
    """The first that a file states; or else one that just holds every rating."""
    values = np.concatenate([tier.trace.values for tier in tiers])
    least, greatest = float(np.nanmin(values)), float(np.nanmax(values))
    if max(-least, greatest) >= 1e6:
        raise StresslabError("A rating is over a million; check that each column is a rater’s.")
    low, high = next((t.ends for t in tiers if t.ends), (least, max(greatest, least + 1e-6)))
    name = next((tier.name for tier in tiers if tier.name), "rating")
    return Scale(name=name[:60], low=low, high=high, low_label="", high_label="")
