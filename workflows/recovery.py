"""Sessions that were cut off: which there are, and ending them with all that was saved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from study.errors import StresslabError
from study.events import hand_is_in
from study.folder import Study
from study.live import LiveSession, unfinished
from study.session.reader import Session
from workflows.recording import RunningRecording
from workflows.wording import counted

_RESUMABLE_FOR = timedelta(hours=12)  # later than this, it is another visit


@dataclass(frozen=True)
class CutOff:
    """What to tell a supervisor about a session that has no window."""

    live: LiveSession
    title: str
    detail: str
    can_rejoin: bool = False
    must_rejoin: bool = False  # finishing would silence an alarm that may be needed


def abandoned(study: Study) -> list[LiveSession]:
    """Unfinished, with no window or command in charge of them."""
    return [live for live in unfinished(study) if not live.has("conductor")]


def first_to_rejoin(lives: Sequence[LiveSession]) -> CutOff | None:
    return next((cut_off for cut_off in map(describe_cut_off, lives) if cut_off.can_rejoin), None)


def describe_all(lives: Sequence[LiveSession]) -> Iterator[CutOff]:
    """A team is one offer."""
    teams: dict[str, list[LiveSession]] = {}
    for live in lives:
        teams.setdefault(live.team(), []).append(live)
    yield from map(describe_cut_off, teams.pop("", []))
    for members in teams.values():
        first = first_to_rejoin(members) or describe_cut_off(members[0])
        title = f"The watch of {counted(len(members), 'wearer')} was cut off"
        waiting = " What their phones hold can come in only if you rejoin." * first.can_rejoin
        yield replace(first, title=title, detail=first.detail + waiting)


def describe_cut_off(live: LiveSession) -> CutOff:
    with suppress(StresslabError), Session(live.path) as session:
        header, steps = session.header, session.steps()
        title = f"{header.participant}, visit {header.visit}"
        if session.finished:
            return CutOff(
                live, f"{title} is not in its study yet", "It is finished, and safe here."
            )
        last = session.clock_segments()[-1]
        saved_at = last.started_at + timedelta(seconds=session.end_s() - last.start_s)
        where = f" in {steps[-1].title}" if steps else ""
        state = (
            "It is still recording."
            if live.has("recorder")
            else f"Saved up to {saved_at:%H:%M} on {saved_at:%d %B}."
        )
        recent = datetime.now().astimezone() - saved_at < _RESUMABLE_FOR
        can_rejoin = session.guided and recent and not header.rehearsal
        if immersed := hand_is_in(session.events()) and recent:
            state = "If the hand is still in the water, take it out now. Then rejoin."
        armed = immersed and can_rejoin and live.has("recorder")
        return CutOff(live, f"{title} was cut off{where}", state, can_rejoin, armed)
    return CutOff(live, f"{live.path.stem} was cut off", "It cannot be rejoined.")


def close_session(live: LiveSession) -> str | None:
    """Returns what went wrong, if anything did."""
    if (cut_off := describe_cut_off(live)).must_rejoin:
        return f"{cut_off.title}. {cut_off.detail}"
    try:
        return RunningRecording(live, closing=True).finish_and_wait()
    except StresslabError as error:
        return str(error)
