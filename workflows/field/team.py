"""Finding a team's unfinished sessions, and who is in charge of them."""

from contextlib import suppress
from typing import Literal

from filelock import FileLock

from study.errors import StresslabError
from study.folder import Study
from study.live import LiveSession, try_lock, unfinished
from workflows.field.link.settings import field_folder


def team_of(live: LiveSession) -> str:
    with suppress(StresslabError):  # it has just ended
        return live.ticket().header.team
    return ""


def team_sessions(study: Study, team: str | None = None) -> list[LiveSession]:
    """Of this team, or of any."""
    teams = ((live, team_of(live)) for live in unfinished(study))
    return [live for live, its in teams if its and team in (None, its)]


def take_role(study: Study, role: Literal["watch", "link"], wait_s: float = 0) -> FileLock | None:
    field_folder(study).mkdir(parents=True, exist_ok=True)
    return try_lock(field_folder(study) / f"{role}.lock", wait_s)
