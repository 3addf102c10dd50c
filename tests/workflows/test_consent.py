import pytest

from study.errors import StresslabError
from study.participant import Participant
from study.session.reader import Session
from tests.sessions import consenting
from tests.workflows.conducting import conducting, logged, polling_until
from workflows.claiming import claim_session
from workflows.deviations import coverage, deviations

STORY = 'kind="timed", seconds=20, microphone=true, starts_at_once=true'


def test_nobody_is_measured_without_consent_and_a_refused_microphone_is_not_opened(study):
    with pytest.raises(StresslabError, match="No consent is noted for P01"):
        claim_session(study, Participant(code="P01"), ["polar-h10"])
    with pytest.raises(StresslabError, match="has not agreed"):
        claim_session(study, consenting("P01", ["voice"]), ["polar-h10"])
    assert study.codes() == []
    live = claim_session(study, consenting("P01", ["physiology"]), ["microphone", "polar-h10"])
    assert live.ticket().header.devices == ["polar-h10"]


def test_refusing_voice_allows_a_session_and_physiology_can_be_withdrawn_in_it(study):
    person = consenting("P01", ["physiology"])
    with conducting(study, STORY, person=person) as (_, recording):
        recording.clock.time_s = 5
        recording.sync_clock()
        polling_until(recording, lambda: recording.saved_until_s == 5)
        study.save_participant(person.changing([], ["physiology"]))
        polling_until(recording, lambda: logged(recording.path, "consent"))
        recording.clock.time_s = 10
    with Session(recording.path) as session:
        assert not {"audio", "mic_level"} & set(session.streams())
        assert session.extent("ecg")[1] == pytest.approx(5, abs=0.1)
        assert "audio" not in coverage(session)[0][1]
        assert [d.reason for d in deviations(session)] == ["Consent changed to: nothing"]
