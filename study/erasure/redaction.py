"""Redacting one copy of a session, and bringing another copy up to date with it."""

from contextlib import suppress
from pathlib import Path

from study.annotation.removal import redact_turns
from study.errors import StresslabError
from study.folder import PROJECT_FILE
from study.session.reader import Session
from study.session.rewriting import redact_audio
from study.signals import Span


def redact_copy(path: Path, span: Span) -> None:
    """With the annotators' sound, in the study or backup that it lies in."""
    if (project := path.parents[1] / PROJECT_FILE).exists():
        redact_turns(project, path.name, span)
    redact_audio(path, *span)


def redactions_of(path: Path) -> list[Span]:
    with Session(path) as session:
        return [(e.time_s, e.details["end_s"]) for e in session.events() if e.kind == "redaction"]


def share_redactions(one: Path, other: Path) -> None:
    """If they are copies of one session, of which one was out of reach at the time."""
    with suppress(StresslabError):
        with Session(one) as first, Session(other) as second:
            if first.created_at != second.created_at or first.warnings() or second.warnings():
                return
        spans = redactions_of(one), redactions_of(other)
        for path, own, theirs in ((one, *spans), (other, *spans[::-1])):
            for span in (span for span in theirs if span not in own):
                redact_copy(path, span)
