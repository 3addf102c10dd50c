"""Redacting the copies of a session, and bringing one that missed it up to date."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from study.annotation.removal import redact_turns
from study.errors import StresslabError
from study.folder import PROJECT_FILE
from study.progress import PAST_STOPPING, Progress, unwatched, watched
from study.session.reader import Session
from study.session.rewriting import redacting
from study.signals import Span


def redact_copies(
    paths: Sequence[Path], span: Span, progress: Progress = unwatched, damaged: Sequence[Path] = ()
) -> None:
    """With the annotators' sound, in the study or backup that each lies in.

    If it is stopped, none has changed. The first changes last, so after a failure that one still
    has the sound, and can be done again.
    """
    with ExitStack() as drafts:
        for path in watched(paths, progress):
            drafts.enter_context(redacting(path, *span))
        progress(PAST_STOPPING)
        for path in damaged:  # they cannot be rewritten
            path.unlink()
        for path in paths:
            if (project := path.parents[1] / PROJECT_FILE).exists():
                redact_turns(project, path.name, span)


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
                redact_copies([path], span)
