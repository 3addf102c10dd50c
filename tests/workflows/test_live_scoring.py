from datetime import datetime

from acquisition.sensor import Situation
from acquisition.sensors import open_sensors
from processing.model_set import load_models
from study.session.reader import Session
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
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
