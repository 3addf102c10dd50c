from dataclasses import replace

import pytest

from processing.model_set import load_models
from processing.scoring import Scorer
from study.errors import StresslabError
from study.formats import open_recording
from study.session.corrected import CorrectedSession
from study.signals import Signal
from tests import voices
from tests.sessions import consenting, saved_session, step_events
from tests.signals import signal_of
from tests.teams import EPOCH_S, watching
from workflows.analysis.figures import figures_of
from workflows.erase import plan_erasure
from workflows.field.players import Message, Player
from workflows.field.standing import standing_of
from workflows.field.watch import Enlistment
from workflows.score import score_recording


def test_a_baseline_is_taken_with_the_first_data_borrowed_or_taken_again(study, shared):
    file = shared / "data/rr-maths-exercise/g12.csv"
    rr = (whole := open_recording(file)).read("rr", 0, 70)
    speech, calm_s, clips = voices.joined(shared, "03", most=8)
    sound = signal_of("audio", speech[: round(calm_s * 16_000)], 16_000)
    steps = step_events("rest", 0, 60, baseline="silent")
    steps += step_events("read", 60, 80, baseline="speaking", microphone=True)
    spoken = Signal(sound.stream, sound.times_s + 60, sound.values)
    earlier = saved_session(study, "P02", rr, spoken, events=steps, protocol_name="lab")
    fake = replace(rr, stream=replace(rr.stream, origin="simulated"))
    made_up = saved_session(study, "P03", fake)
    start_s, end_s, _ = next(clip for clip in clips if clip[2] in voices.AROUSED)
    shout = Message(20, speech[round(start_s * 16_000) : round(end_s * 16_000)], 16_000)

    with watching(study) as team:
        (fresh,) = team.add("P01", devices=[f"replay:{file}"], baseline_s=60)
        (lent,) = team.add("P02", devices=[f"replay:{file}"], baseline_from=earlier.name)
        with pytest.raises(StresslabError, match="simulated"):
            team.watch.claim(Enlistment(consenting("P03"), baseline_from=made_up.name))
        team.go_to(30)
        assert standing_of(fresh.wearer).about.startswith("Baseline: 0:30")
        (parcel,) = Player(None, messages=[shout]).parcels(EPOCH_S)
        assert lent.put(0, "voice", parcel.body, query=parcel.query)[1]["baseline"] is False
        team.go_to(130)
        fresh.wearer.begin_baseline()
        team.go_to(230)
        team.until(lambda: len(fresh.wearer.monitor.session.steps()) == 2)

    earlier.unlink()  # the session keeps what it borrowed
    reference = Scorer(whole, load_models(), (0, 60))
    with CorrectedSession(lent.path) as session:
        scores = {score.time_s: score for score in session.scores()}
        assert list(scores.values()) == list(score_recording(session))
        assert scores[25].modalities.keys() == {"voice"} and scores[25].stress > 50
        assert all(scores[t].stress == reference.score_at(t).stress for t in (100, 200))
    with CorrectedSession(fresh.path) as session:
        scores = {score.time_s: score for score in session.scores()}
        assert list(scores.values()) == list(score_recording(session))
        assert [(s.attempt, round(s.start_s)) for s in session.steps()] == [(1, 0), (2, 130)]
        assert scores[185].stress > 50 > scores[195].stress  # the task has become the baseline
    assert next(figures_of([lent.path])).coverage == {"rr": pytest.approx(1, abs=0.01)}
    assert "relay" in plan_erasure(study, "P02").still_to_recall()[0]
