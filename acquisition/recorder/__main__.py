"""The recorder's process: begin a session or go on with one, and at its end bring it home."""

import argparse
import signal
import sqlite3
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from acquisition.hosting import serve
from acquisition.libraries import lab_streaming_layer
from acquisition.link import Ended
from acquisition.recorder.loop import INTERRUPTED, History, Recorder
from acquisition.recorder.saver import Saver
from acquisition.recorder.switchboard import Switchboard
from acquisition.recorder.timekeeper import resume_time_s
from acquisition.sensor import LiveSensor, Sensor
from acquisition.sensors import open_sensors
from study.backup import back_up
from study.clock import Clock, ClockSegment, ManualClock, SystemClock, steady_s, wall_time
from study.copying import once_closed
from study.errors import StresslabError
from study.events import Event
from study.folder import Study
from study.live import LiveSession, Ticket
from study.session.linked import LinkedSession
from study.session.reader import Session
from study.session.salvage import repair
from study.session.writer import Row, consolidate, create_session


def run_recorder(arguments: Sequence[str]) -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("study", type=Path)
    parser.add_argument("session", type=Path)
    parser.add_argument("--origin", type=float, help="of the clock of a conductor that lives on")
    parser.add_argument("--closing", action="store_true", help="start no sensors")
    options = parser.parse_args(arguments)
    live = LiveSession(options.study, options.session)
    if not live.is_open or (lock := live.take("recorder", wait_s=2)) is None:
        return True
    with ExitStack() as ending:
        ending.callback(live.give_up, lock)
        ticket, switchboard = live.ticket(), Switchboard(live)
        try:
            outcome = _run(live, ticket, switchboard, options.origin, options.closing)
        except Exception as error:  # in a team's process, the others must go on
            switchboard.close(Ended(_explained(error, live), failed=True), wait_s=5)
            return False
        switchboard.close(outcome, wait_s=1 if options.closing else 0)
    return True


def _explained(error: Exception, live: LiveSession) -> str:
    if isinstance(error, StresslabError):
        return str(error)
    if isinstance(error, OSError | sqlite3.Error):
        return f"{live.path} cannot be written ({error}); check its disk."
    sys.excepthook(type(error), error, error.__traceback__)
    return f"The recorder failed unexpectedly ({error!r}); please report it."


def _run(
    live: LiveSession,
    ticket: Ticket,
    switchboard: Switchboard,
    origin_s: float | None,
    closing: bool,
) -> Ended | None:
    if closing and not (live.path.exists() or live.has_come_home):
        live.discard()  # it was cut off before its file was made
        return Ended(None)
    if live.path.exists():
        repair(live.path)
    if not _is_finished(live):
        clock, history, sensors, opening = (
            _resume(live, ticket, origin_s, closing) if live.path.exists() else _begin(live, ticket)
        )
        saver = Saver(live.path)
        saver.rows.extend(opening)
        recorder = Recorder(ticket, clock, saver, switchboard, history)
        _keep_awake(presenting=bool(ticket.header.protocol_name))
        recorder.record(sensors)
        if recorder.left_open:
            return None
        recorder.close_session()
        saver.close()
        if recorder.finish and recorder.finish.discard:
            live.discard()
            return Ended(None)
    return Ended(_put_away(live))


def _is_finished(live: LiveSession) -> bool:
    if not live.path.exists():
        return live.has_come_home
    with Session(live.path) as session:
        return session.finished


def _begin(live: LiveSession, ticket: Ticket) -> tuple[Clock, History, list[Sensor], list[Row]]:
    sensors = _sensors(ticket, [])
    clock = SystemClock() if ticket.real_time else ManualClock()
    # Made aside and then renamed, so that a session file is never there half made.
    draft = live.folder / "new"
    for leftover in live.folder.glob("new*"):
        leftover.unlink()
    create_session(draft, ticket.header, wall_time())
    live.mark_destination(draft)
    once_closed(lambda: draft.rename(live.path))
    return clock, History([], {}), sensors, []


def _resume(
    live: LiveSession, ticket: Ticket, origin_s: float | None, closing: bool
) -> tuple[Clock, History, list[Sensor], list[Row]]:
    with LinkedSession(live.path) as session:
        events, streams = list(session.events()), dict(session.streams())
        packages = {(package.sender, package.number) for package in session.packages()}
        end_s, last_segment = session.end_s(), session.clock_segments()[-1]
    lost = [Event(end_s, "conductor_lost")] if origin_s is None else []
    history = History(events + lost, streams, packages)
    if closing:
        return ManualClock(end_s), history, [], [*lost]
    sensors = _sensors(ticket, events)
    clock: Clock = ManualClock(end_s)
    if ticket.real_time:
        resumed_s = resume_time_s(last_segment, end_s, wall_time())
        clock = SystemClock(steady_s() - resumed_s if origin_s is None else origin_s)
    now_s = clock.now_s()
    restarted = Event(now_s, "recorder_restarted", {"saved_until_s": end_s})
    return clock, history, sensors, [*lost, restarted, ClockSegment(now_s, wall_time())]


def _sensors(ticket: Ticket, events: list[Event]) -> list[Sensor]:
    sensors = open_sensors(ticket.header.devices, ticket.header.seed or 0)
    if not ticket.real_time and any(isinstance(sensor, LiveSensor) for sensor in sensors):
        raise StresslabError("A real device cannot be sped up; leave the speed at 1.")
    if ticket.publish_to_lsl:
        lab_streaming_layer()
    # The same devices as before: another of their kind in reach is on someone else's chest.
    addresses = {e.details["device"]: e.details["address"] for e in events if e.kind == "link"}
    for sensor in sensors:
        sensor.address = addresses.get(sensor.name) or sensor.address
    return sensors


@cache
def _keep_awake(*, presenting: bool) -> None:
    """The system lifts the request when this process ends."""

    def ask() -> None:
        from wakepy import keep

        with (keep.presenting if presenting else keep.running)(on_fail="pass"):
            threading.Event().wait()

    threading.Thread(target=ask, daemon=True).start()


def _put_away(live: LiveSession) -> str | None:
    """Into the study, and into its backup. Returns what went wrong, if anything did."""
    if not live.folder.exists():
        return (
            "The study’s folder was moved or renamed during the session. The session is safe in it:"
            " open the study in its new place to finish it."
        )
    try:
        if live.path.exists():
            consolidate(live.path)
        live.bring_home()
        study = Study(live.study_folder)
        if study.settings.backup_folder:
            return " ".join(back_up(study, [live.destination]).problems) or None
    except StresslabError as error:
        return str(error)
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: INTERRUPTED.set())
    serve(run_recorder, INTERRUPTED.is_set)
