"""A study's participants and sessions at a glance: first their names, then what takes reading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from study.annotation.project import Project
from study.backup import is_backed_up
from study.consent import PERMISSIONS
from study.documents import read_document
from study.errors import StresslabError
from study.events import EXCLUDED
from study.folder import PROJECT_FILE, Study
from study.participant import PARTICIPANT_FILE, Participant
from study.progress import CancelledError, Progress, part_of, watched
from study.session.corrected import CorrectedSession
from study.session.reader import Session
from workflows.analysis.figures import figures_of
from workflows.describe import origin_badge, outcome
from workflows.deviations import deviations

UNREADABLE = "cannot be read"


@dataclass(frozen=True)
class SessionSummary:
    visit: int
    started_at: datetime | None
    protocol: str
    length_s: float
    finished: bool
    badge: str
    deviations: int | None  # another program’s recording has no log of them
    ratings: tuple[int, int]  # given, and asked for
    backed_up: bool


@dataclass(frozen=True)
class SignalSummary:
    coverage: float | None = None  # of the signal that has the least
    quality: float | None = None


@dataclass
class Listed:
    """A session, or a participant who has none. `fill_in` sets the rest, from any thread."""

    participant: str  # empty for a rehearsal
    path: Path | None
    standing: str = ""
    outcome: str = ""
    summary: SessionSummary | None = None
    annotated: tuple[int, int] | None = None  # ratings of its turns that are done, and wanted
    signals: SignalSummary | None = None


def list_study(study: Study) -> list[Listed]:
    """By participant and visit, with rehearsals last. No file is opened."""
    rows = [
        Listed(study.owner_of(path) if path.parent.name.startswith("sub-") else "", path)
        for path in study.sessions()
    ]
    rows += [Listed(code, None) for code in set(study.codes()) - {r.participant for r in rows}]
    return sorted(rows, key=_place)


def fill_in(study: Study, rows: Sequence[Listed], progress: Progress) -> None:
    """A file that cannot be read is listed as such, and hides no other."""
    for row in watched(rows, part_of(progress, 0, 0.1)):
        try:
            if row.participant:
                about = study.folder / f"sub-{row.participant}" / PARTICIPANT_FILE
                row.standing = (
                    _standing(read_document(about, Participant)) if about.exists() else ""
                )
            if row.path:
                with CorrectedSession(row.path) as session:
                    row.summary, row.outcome = _summary(study, session), outcome(session)
        except StresslabError:
            row.outcome = UNREADABLE
    with suppress(StresslabError):  # the annotation screen says what is wrong with its project
        annotated = _annotation_progress(study)
        for row in rows:
            row.annotated = annotated.get(row.path.name) if row.path else None
    finished = [row for row in rows if row.summary and row.summary.finished]
    for row, signals in zip(finished, _signals(finished, part_of(progress, 0.1, 1)), strict=True):
        row.signals = signals


def _place(row: Listed) -> tuple[bool, str]:
    """P2 comes before P10."""
    name = f"{row.participant} {row.path.name if row.path else ''}".casefold()
    return not row.participant, re.sub(r"\d+", lambda digits: digits[0].zfill(32), name)


def _standing(person: Participant) -> str:
    if person.has_withdrawn:
        return "Withdrawn"
    lacking = ", ".join(name for name in PERMISSIONS if name not in person.permissions)
    parts = ["excluded"] * (person.excluded is not None) + [f"no {lacking}"] * bool(lacking)
    return "; ".join(parts).capitalize()


def _summary(study: Study, session: CorrectedSession) -> SessionSummary:
    header, steps = session.header, (s for s in session.steps() if s.outcome != EXCLUDED)
    ratings = [rating for step in steps for rating in step.ratings.values()]
    return SessionSummary(
        header.visit,
        session.started_at,
        "Imported"
        if header.imported_as
        else header.protocol_name or ("Field" if header.team else "none"),
        session.end_s(),
        session.finished,
        # A withdrawn permission hides the signals, but not whether they were real.
        origin_badge({stream.origin for stream in Session.streams(session).values()}),
        None if header.imported_as and not session.guided else len(deviations(session, [])),
        (len(ratings) - ratings.count(None), len(ratings)),
        is_backed_up(study, session),
    )


def _annotation_progress(study: Study) -> dict[str, tuple[int, int]]:
    """By the session's file name. A turn that nobody was given yet wants its ratings too."""
    if not (study.folder / PROJECT_FILE).exists():
        return {}
    project, found = Project(study.folder), defaultdict[str, tuple[int, int]](lambda: (0, 0))
    sessions = {track.id: track.session for track in project.tracks()}
    done = defaultdict[str, int](int)
    for job in project.jobs():
        done[job.turn] += job.done and not job.repeat
    for_each = project.plan().ratings_per_turn
    for turn in project.turns():
        if not turn.dropped:
            given, wanted = found[sessions[turn.track]]
            found[sessions[turn.track]] = given + min(done[turn.id], for_each), wanted + for_each
    return found


def _signals(rows: Sequence[Listed], progress: Progress) -> Iterator[SignalSummary]:
    paths, done = [row.path for row in rows if row.path], 0
    while done < len(paths):
        try:
            for figures in figures_of(paths[done:], part_of(progress, done / len(paths), 1)):
                done += 1
                yield SignalSummary(min(figures.coverage.values(), default=None), figures.quality)
        except CancelledError:
            raise
        except StresslabError:
            rows[done].outcome = UNREADABLE
            done += 1
            yield SignalSummary()
