"""Finished sessions with known contents, written with no recorder."""

from datetime import UTC, datetime

from study.consent import PERMISSIONS
from study.events import Event
from study.participant import Participant
from study.session.schema import Header
from study.session.whole import write_session

STARTED_AT = datetime(2026, 3, 14, 9, 26, 53, tzinfo=UTC)


def consenting(code="P01", permissions=PERMISSIONS, **details):
    return Participant(code=code, **details).consenting("1", permissions)


def step_events(name, start_s, end_s, stress=None, **fields):
    rated = [] if stress is None else [Event(end_s, "rating", {"scale": "stress", "value": stress})]
    return [
        Event(start_s, "step_start", {"name": name, "title": name.capitalize(), **fields}),
        Event(end_s, "step_end", {"name": name, "outcome": "completed"}),
        *rated,
    ]


def saved_session(study, code, *signals, events=(), permissions=None, **header):
    person = study.participant(code) or Participant(code=code)
    study.save_participant(person if permissions is None else person.consenting("1", permissions))
    visit, path = study.next_visit(code)
    streams = {signal.stream.channel: signal.stream for signal in signals}
    blocks = [(signal.stream.channel, signal.times_s, signal.values) for signal in signals]
    write_session(
        path, Header(code, visit, **header), STARTED_AT, streams, blocks, lambda _: events
    )
    return path
