import numpy as np

from study.session.linked import LinkedSession
from tests import voices
from tests.sessions import consenting
from tests.teams import EPOCH_S, watching
from workflows.field.players import Message, Player
from workflows.field.standing import standing_of, unheard_warning


def beats(first_s, seconds):
    values = np.resize([980, 1020, 990, 1010], seconds).tolist()
    return {"channel": "rr", "unit": "ms", "first_s": EPOCH_S + first_s, "values": values}


def test_only_the_first_minute_of_a_backlog_is_the_voice_s_baseline(study, shared):
    speech, *_ = voices.joined(shared, "03", most=2)
    messages = [Message(start_s, speech[:32_000], 16_000) for start_s in (8, 40, 70, 140)]
    with watching(study) as team:
        (phone,) = team.add("P01", baseline_s=60)
        team.go_to(200)
        for number, parcel in enumerate(Player(None, messages=messages).parcels(EPOCH_S)):
            phone.put(number, "voice", parcel.body, query=parcel.query)
    with LinkedSession(phone.path) as session:
        assert [round(s.start_s) for s in session.steps() if s.baseline == "speaking"] == [8, 40]


def test_a_tile_shows_nothing_withdrawn_and_a_microphone_hides_no_dead_sensor(study):
    with watching(study) as team:
        phone, absent = team.add("P01", "P02", baseline_s=60)
        wearer = phone.wearer
        team.go_to(131)
        phone.put(0, "samples", {"blocks": [beats(1, 130)]})
        team.until(lambda: (score := standing_of(wearer).score) and score.stress is not None)
        assert "from P02." in unheard_warning(team.watch.active())

        def shown_with(*permissions):
            study.save_participant(consenting("P01", permissions))
            team.until(lambda: wearer.monitor.permissions == set(permissions))
            return standing_of(wearer)

        voice_only = shown_with("voice")
        assert (voice_only.score.stress, voice_only.heart_rate_bpm) == (None, None)
        assert "withdrawn" in voice_only.about
        assert shown_with().signal.summary == "No consent"
        assert shown_with("physiology", "voice").score.stress is not None

        team.go_to(160)
        sound = {"channel": "audio", "unit": "1", "rate_hz": 8000, "first_s": EPOCH_S + 159}
        assert phone.put(1, "samples", {"blocks": [sound | {"values": [0.1] * 8000}]})[0] == 201
        team.until(lambda: "audio" in wearer.monitor.session.streams())
        assert standing_of(wearer).is_silent
        absent.wearer.note("Never came in reach")
        team.until(lambda: any(e.kind == "note" for e in absent.wearer.monitor.session.events()))
    assert absent.path.exists()


def test_a_stream_may_begin_while_a_tile_is_being_worked_out(study, monkeypatch):
    with watching(study) as team:
        (phone,) = team.add("P01")
        team.go_to(20)
        phone.put(0, "samples", {"blocks": [beats(1, 10)]})
        session, answers = phone.wearer.monitor.session, [{}]
        streams = session.streams
        monkeypatch.setattr(session, "streams", lambda: answers.pop() if answers else streams())
        assert standing_of(phone.wearer).signal.summary == "No sensor yet"
        assert standing_of(phone.wearer).since_data_s is not None
