"""Finding a team's unfinished sessions, and who is in charge of them."""

from typing import Literal

from filelock import FileLock

from study.folder import Study
from study.live import LiveSession, try_lock, unfinished
from workflows.field.link.settings import field_folder


def team_sessions(study: Study, team: str | None = None) -> list[LiveSession]:
    """Of this team, or of any."""
    teams = ((live, live.team()) for live in unfinished(study))
    return [live for live, its in teams if its and team in (None, its)]


def take_role(study: Study, role: Literal["watch", "link"], wait_s: float = 0) -> FileLock | None:
    field_folder(study).mkdir(parents=True, exist_ok=True)
    return try_lock(field_folder(study) / f"{role}.lock", wait_s)
