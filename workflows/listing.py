"""A study's sessions at a glance."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from study.backup import is_backed_up
from study.errors import StresslabError
from study.folder import Study
from study.session.reader import Session
from workflows.describe import origin_badge, outcome


@dataclass(frozen=True)
class SessionSummary:
    path: Path
    participant: str
    outcome: str
    visit: int | None = None
    started_at: datetime | None = None
    protocol: str = ""
    length_s: float = 0.0
    badge: str = ""
    backed_up: bool = False


def list_sessions(study: Study) -> list[SessionSummary]:
    """Newest first. A file that cannot be read is listed as such, and hides no other."""
    summaries = (_summary(study, path) for path in study.sessions())
    return sorted(summaries, key=lambda s: -s.started_at.timestamp() if s.started_at else 0)


def _summary(study: Study, path: Path) -> SessionSummary:
    try:
        with Session(path) as session:
            header = session.header
            return SessionSummary(
                path,
                header.participant,
                outcome(session),
                header.visit,
                session.created_at,
                header.protocol_name or "none",
                session.end_s(),
                origin_badge(session.origins()),
                is_backed_up(study, session),
            )
    except StresslabError:
        return SessionSummary(path, path.name, "cannot be read")
