"""Small studies whose effects are known."""

import numpy as np

from study.progress import unwatched
from tests.sessions import saved_session, step_events
from tests.signals import breathing_heart, intervals_of
from workflows.analysis.session_figures import session_figures


def stressed_visit(study, code, rise_bpm=15, rating=60, *, more=(), title="Maths", **options):
    """A minute of baseline at 60 bpm that is rated 10, a minute of maths, and one of recovery."""
    parts = [breathing_heart(60, 60), breathing_heart(60, 60 + rise_bpm), breathing_heart(65, 60)]
    events = [
        *step_events("baseline", 0, 60, 10, condition="rest", baseline="silent"),
        *step_events("maths", 60, 120, rating, condition="stress", title=title),
        *step_events("recovery", 120, 180, condition="rest"),
        *more,
    ]
    heart = intervals_of(np.concatenate(parts))
    return saved_session(study, code, heart, events=events, **{"protocol_name": "brief"} | options)


def stressed_people(study, **options):
    """Heart rates rise by 14 bpm on average, and self-reports by 45 points."""
    people = {"P1": (10, 40), "P2": (12, 50), "P3": (16, 60), "P10": (18, 70)}
    return [stressed_visit(study, code, *change, **options) for code, change in people.items()]


def change_person(study, code, **changes):
    study.save_participant(study.participant(code).model_copy(update=changes))


def work_out(study):
    """Fills the cache in this process, which spares a test the start of others."""
    for path in study.sessions():
        session_figures(path, None, unwatched)
