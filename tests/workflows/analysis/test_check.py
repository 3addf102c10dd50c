import pytest

from processing.learning.model import TrainedModel
from processing.model_set import load_models
from study.copying import fingerprint
from study.documents import write_document
from study.progress import unwatched
from study.session.corrections import ExcludedAttempt, log_correction
from tests.sessions import step_events
from tests.studies import change_person, stressed_people, stressed_visit, work_out
from workflows.analysis.check import HEART_RATE, PREDICTED, SELF_REPORT, check_of
from workflows.analysis.sample import sample_of
from workflows.eligibility import eligible_sessions


def sample(study):
    work_out(study)
    return sample_of(study, eligible_sessions(study, None, rehearsals=True), unwatched)


def changes(study, measure):
    (maths,) = check_of(sample(study)).tasks
    return sorted(maths.effects[measure].changes)


def test_a_task_that_worked_raises_all_three(study):
    stressed_people(study)
    (maths,) = check_of(sample(study)).tasks
    assert {effect.verdict for effect in maths.effects.values()} == {"raised"}
    assert maths.effects[SELF_REPORT].mean == 45
    assert maths.effects[HEART_RATE].mean == pytest.approx(14, abs=0.3)
    assert 40 < maths.effects[PREDICTED].mean < 75


def test_each_person_counts_once_by_their_last_attempt_that_stands(study):
    stressed_visit(study, "P1", rating=20)
    again = step_events("maths", 180, 184, 90, condition="stress", attempt=2)
    second = stressed_visit(study, "P1", rating=40, more=again)
    stressed_visit(study, "P2")
    change_person(study, "P2", excluded="asleep")
    assert changes(study, SELF_REPORT) == [(10 + 80) / 2]
    log_correction(second, ExcludedAttempt(step="maths", attempt=2))
    assert changes(study, SELF_REPORT) == [(10 + 30) / 2]


def test_simulated_sessions_count_only_when_there_is_nothing_else(study):
    stressed_visit(study, "P1", rating=99, rehearsal=True)
    assert check_of(sample(study)).simulated
    stressed_visit(study, "P2", rating=20)
    check = check_of(sample(study))
    assert (check.simulated, check.simulated_left_out) == (False, 1)
    assert changes(study, SELF_REPORT) == [10]


@pytest.mark.parametrize(
    "file",
    ["ecg-subtraction/e00.edf", "rr-maths-exercise/g24.csv", "voice-arousal/audio/03a01Nc.flac"],
)
def test_someone_whom_the_shipped_models_saw_gets_no_prediction(study, shared, file):
    stressed_visit(study, "P1", fingerprint=fingerprint([shared / "data" / file]))
    stressed_visit(study, "P1")
    stressed_visit(study, "03")  # a code that the voice's card has too
    assert (len(changes(study, PREDICTED)), len(changes(study, HEART_RATE))) == (1, 2)
    assert "left out for 1 participant" in check_of(sample(study)).about_predictions[-1]


@pytest.mark.parametrize(("people", "used"), [(["Q1"], True), (["Q1", "p1"], False)])
def test_the_live_model_judges_only_strangers(study, people, used):
    stressed_visit(study, "P1")
    voice = load_models().voice
    voice.card = voice.card.model_copy(update={"people": people, "fingerprints": []})
    write_document(study.models_folder / "own.model", TrainedModel(voice=voice))
    study.settings.live_model = "own.model"
    found = sample(study)
    assert (found.own_model, found.models.voice.card.people == people) == (used, used)
