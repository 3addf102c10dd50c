from study.answers import answers_of, standing
from study.session.corrected import CorrectedSession
from study.session.corrections import ExcludedAttempt, log_correction
from tests.answering import asking
from tests.sessions import saved_session, step_events
from tests.signals import intervals_of


def test_the_last_answer_given_stands_for_the_attempt_that_it_followed(study):
    events = [
        *step_events("film", 0, 1),
        *asking("labels", 1, ("emotion", "Joy", ["film", "never_ran"])),
        *asking("labels", 2, ("emotion", "Fear", ["film"]), attempt=2),
        *asking("labels", 3, ("emotion", None, ["film"]), attempt=3),
        *step_events("film", 4, 5, attempt=2),
        *asking("labels", 5, ("emotion", "Joy", ["film"]), attempt=4),
    ]
    path = saved_session(study, "P1", intervals_of([800] * 9), events=events)

    def standing_after(*excluded):
        for step, attempt in excluded:
            log_correction(path, ExcludedAttempt(step=step, attempt=attempt))
        with CorrectedSession(path) as session:
            return {number: a.value for (number, _), a in standing(answers_of(session)).items()}

    assert standing_after() == {1: "Fear", 5: "Joy"}
    assert standing_after(("film", 2)) == {1: "Fear"}
    assert standing_after(("labels", 2)) == {1: "Joy"}
