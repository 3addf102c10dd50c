import itertools
from dataclasses import replace
from datetime import datetime

from acquisition.sensor import Situation
from acquisition.sensors import open_sensors
from processing import voice_scoring
from processing.model_set import load_models
from processing.voice_scoring import measured
from study.field import MESSAGE, MESSAGES_DEVICE, whole_step
from study.scores import Score
from study.session.reader import Session
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from study.signals import Chunk, Stream
from workflows.field.demo import demo_players
from workflows.live_scoring import LiveScorer
from workflows.score import score_recording


def test_late_data_supersedes_the_scores_that_lacked_it(tmp_path):
    create_session(path := tmp_path / "a.session", Header("P01"), datetime.now().astimezone())
    writer, (vest,) = SessionWriter(path), open_sensors(["simulated:vest"], seed=0)
    with Session(path) as session:
        scorer = LiveScorer(session, load_models())

        def arrive(until_s):
            writer.append((c.stream.channel, c) for c in vest.chunks_until(until_s, Situation()))

        def score(now_s):
            while rows := scorer.update(now_s):
                writer.append(rows=rows)
            return session.scores()[-1]

        arrive(89.5)
        assert score(91).time_s == 85  # the packet with second 90 may be on its way
        assert (score(125).time_s, score(125).reason) == (120, "missing signal")
        arrive(125)
        assert score(125).stress is not None
        assert session.scores() == list(score_recording(session))
    writer.close()


def test_a_new_scorer_takes_up_late_data_that_the_last_one_had_not_got_to(tmp_path):
    create_session(path := tmp_path / "a.session", Header("P01"), datetime.now().astimezone())
    writer, (vest,) = SessionWriter(path), open_sensors(["simulated:vest"], seed=0)
    writer.append((c.stream.channel, c) for c in vest.chunks_until(70, Situation()))
    late = [replace(chunk, arrival_s=250) for chunk in vest.chunks_until(250, Situation())]
    for chunks in (late, []):
        with Session(path) as session:
            scorer = LiveScorer(session, load_models())
            while rows := scorer.update(250, final=True):
                writer.append(rows=rows)
        writer.append((chunk.stream.channel, chunk) for chunk in chunks)
    with Session(path) as session:
        assert session.scores() == list(score_recording(session))
    writer.close()


def test_a_new_scorer_takes_up_a_baseline_that_was_logged_late(tmp_path):
    path = tmp_path / "a.session"
    create_session(path, Header("P01", team="a"), datetime.now().astimezone())
    writer, (vest,) = SessionWriter(path), open_sensors(["simulated:vest"], seed=0)
    for until_s in range(5, 201, 5):
        writer.append((c.stream.channel, c) for c in vest.chunks_until(until_s, Situation()))
    for late in (whole_step("baseline", 0, 60, baseline="silent"), []):
        with Session(path) as session:
            scorer = LiveScorer(session, load_models())
            while rows := scorer.update(200, final=True):
                writer.append(rows=rows)
        writer.append(rows=late)
    with Session(path) as session:
        assert session.scores() == list(score_recording(session))
        assert session.scores()[13].stress is not None
    writer.close()


def test_no_score_waits_for_a_baseline_message_which_is_measured_between_scores(
    tmp_path, shared, monkeypatch
):
    path, message = tmp_path / "wearer.session", demo_players(shared / "data")[0].messages[0]
    create_session(path, Header("P01", team="a"), datetime.now().astimezone())
    end_s = len(message.samples) / message.rate_hz
    sound = Chunk(
        Stream("audio", MESSAGES_DEVICE, "full scale", message.rate_hz),
        message.samples,
        0,
        end_s,
        0,
    )
    writer, analysed = SessionWriter(path), []
    step = whole_step("message-1", 0, end_s, kind=MESSAGE, microphone=True, baseline="speaking")
    writer.append([("audio", sound)], step)
    writer.close()
    monkeypatch.setattr(voice_scoring, "measured", lambda *a: analysed.append(a) or measured(*a))
    with Session(path) as session:
        scorer = LiveScorer(session, load_models())
        rows = itertools.chain.from_iterable(iter(lambda: scorer.update(15, final=True), []))
        scores = [row for row in rows if isinstance(row, Score)]
        assert len(scores) == 3 and not analysed
        assert scorer.listen_ahead(15) and len(analysed) == 1
        while scorer.listen_ahead(15):
            pass
        assert len(analysed) == 4  # its sentences
