"""Watches that are over, and each wearer's curve."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import fmean

from study.errors import StresslabError
from study.events import Step
from study.folder import Study
from study.progress import Progress, nth_part, watched
from study.scores import Score
from study.session.corrected import CorrectedSession
from study.session.reader import Session
from workflows.analysis.figures import figures_of
from workflows.describe import origin_badge
from workflows.wording import counted


@dataclass
class PastWatch:
    started_at: datetime
    paths: list[Path] = field(default_factory=list)

    def title(self) -> str:
        return f"{self.started_at:%Y-%m-%d %H:%M}  ·  {counted(len(self.paths), 'wearer')}"


@dataclass
class Curve:
    path: Path
    code: str
    started_at: datetime
    end_s: float
    scores: list[Score]
    steps: list[Step]
    badge: str
    joined_s: float = 0.0  # after the first of the team

    def summary(self) -> str:
        scored = [score.stress for score in self.scores if score.stress is not None]
        return f"mean {fmean(scored):.0f}" if scored else "no score" * bool(self.scores)


def past_watches(study: Study) -> list[PastWatch]:
    """The latest first."""
    found: dict[str, PastWatch] = {}
    for path in study.sessions():
        with suppress(StresslabError), Session(path) as session:
            if session.header.team and session.finished:
                watch = found.setdefault(session.header.team, PastWatch(session.created_at))
                watch.started_at = min(watch.started_at, session.created_at)
                watch.paths.append(path)
    return sorted(found.values(), key=lambda watch: watch.started_at, reverse=True)


def curves_of(paths: Sequence[Path], progress: Progress, *, with_scores: bool) -> list[Curve]:
    """With the scores that were shown, unless a correction or a withdrawal has outdated them."""
    curves = []
    for done, path in enumerate(watched(paths, progress)):
        with CorrectedSession(path) as session:
            scores = session.scores()
            if with_scores and not session.is_as_recorded:
                within = nth_part(progress, done, len(paths))
                (figures,) = figures_of([path], within)
                scores = figures.scores
            facts = session.header.participant, session.created_at, session.end_s()
            badge = origin_badge(session.origins())
            curves.append(Curve(path, *facts, scores * with_scores, session.steps(), badge))
    for curve in curves:
        curve.joined_s = (curve.started_at - min(c.started_at for c in curves)).total_seconds()
    return curves
