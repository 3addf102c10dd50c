"""A wearer's token. It lies with the unfinished session, and so ends with it."""

import secrets
from contextlib import suppress
from pathlib import Path

from study.copying import replacing
from study.documents import saving_in
from study.live import LiveSession


def token_of(live: LiveSession) -> str | None:
    with suppress(OSError):
        return _file(live).read_text("ascii")
    return None


def issue_token(live: LiveSession) -> str:
    """It revokes the one before. It begins with the team, so a sender can tell watches apart."""
    token = f"{live.ticket().header.team}.{secrets.token_urlsafe(18)}"
    with saving_in(live.folder), replacing(_file(live)) as draft:
        draft.write_text(token, "ascii")
    return token


def revoke_token(live: LiveSession) -> None:
    _file(live).unlink(missing_ok=True)


def is_token_of(live: LiveSession, offered: str) -> bool:
    token = token_of(live)
    return bool(token and offered.isascii() and secrets.compare_digest(token, offered))


def _file(live: LiveSession) -> Path:
    return live.folder / "token"
