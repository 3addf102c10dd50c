"""A session's figures, kept beside it so that they go wherever it goes, an erasure included."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from processing.model_set import ModelSet, load_models
from study.documents import read_document, write_document
from study.errors import StresslabError
from study.participant import PARTICIPANT_FILE, Participant
from study.session.corrections import corrections_file
from workflows.analysis.records import SessionFigures

FIGURES_SUFFIX = ".figures"
_LARGEST_BYTES = 200_000_000


class _Kept(BaseModel):
    format_version: Literal[1] = 1
    state: str
    own_models: str  # the key of those that the session ran with
    by_models: dict[str, SessionFigures]


def figures_file(session: Path) -> Path:
    return session.with_name(session.name + FIGURES_SUFFIX)


def key_of(models: ModelSet) -> str:
    """Its cards change no score."""
    cards = {part: {"card"} for part in models.parts()}
    return _digest(models.model_dump_json(exclude=cards))


def state_of(session: Path) -> str:
    """All that the figures depend on, but for the choice of models."""
    files = session, session.with_name(f"{session.name}-wal"), corrections_file(session)
    stamps = [(f.stat().st_size, f.stat().st_mtime_ns) if f.exists() else None for f in files]
    about = session.with_name(PARTICIPANT_FILE)
    permissions = sorted(read_document(about, Participant).permissions) if about.exists() else None
    return _digest(repr((stamps, permissions, _app_key())))


def cached(session: Path, models_key: str | None) -> SessionFigures | None:
    """With no key, by the session's own models."""
    kept = _read(session, state_of(session))
    return kept.by_models.get(models_key or kept.own_models) if kept else None


def keep(
    session: Path, state: str, own_models: str, models_key: str, figures: SessionFigures
) -> None:
    if state != state_of(session):  # it was corrected or erased meanwhile
        return
    kept = _read(session, state)
    own = {key: f for key, f in kept.by_models.items() if key == own_models} if kept else {}
    others = kept.by_models if kept and models_key == own_models else own
    document = _Kept(state=state, own_models=own_models, by_models=others | {models_key: figures})
    with suppress(StresslabError):
        write_document(figures_file(session), document, indent=None)


def _read(session: Path, state: str) -> _Kept | None:
    with suppress(StresslabError):
        if (kept := read_document(figures_file(session), _Kept, _LARGEST_BYTES)).state == state:
            return kept
    return None


@cache
def _app_key() -> str:
    return version("stresslab") + key_of(load_models())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
