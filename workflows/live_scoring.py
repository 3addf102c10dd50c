"""The scorer: a process that follows the session file and sends its scores to the recorder."""

import math
import signal
from multiprocessing.connection import Connection
from pathlib import Path

from acquisition.link import RecorderLink
from processing.heart_model import HeartModel, load_model
from processing.scoring import SCORED_CHANNELS, Scorer, score_times
from processing.vitals import vitals_at
from study.events import Event
from study.scores import Score, Vitals
from study.session.reader import Session
from study.session.writer import Row

# A score waits this long for packets that are on their way, before it is given without them.
_PATIENCE_S = 2.5
_VITALS_EVERY_S = 1.0


def run_scorer(path: Path, recorder: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    link, model = RecorderLink(recorder), load_model()
    while not (link.saved or link.hung_up):
        link.receive(wait_s=1)
    if link.saved is None:
        return
    link.save([Event(0, "model", model.model_dump())])
    with Session(path) as session:
        follower, final = LiveScorer(session, model), False
        while not (final or link.hung_up):
            link.receive(wait_s=0.1)
            saved = link.saved
            final = saved.final
            while rows := follower.update(saved.time_s, final=final):
                link.save(rows)
    while link.unsaved and not link.hung_up:
        link.receive(wait_s=1)


class LiveScorer:
    """Keeps a session's scores equal to what scoring it afresh would give."""

    _BATCH = 60  # when far behind, scores go out as they are made

    def __init__(self, session: Session, model: HeartModel) -> None:
        self._session = session
        self._scorer = Scorer(session, model)
        self._given: dict[float, Score] = {score.time_s: score for score in session.scores()}
        self._sound_until_s = 0.0  # no row has arrived that could change a score up to here
        self._vitals_s = -math.inf
        self._chunks_seen = self._events_seen = 0

    def update(self, now_s: float, *, final: bool = False) -> list[Row]:
        """New scores, those that late data has changed, and the vitals. Empty once caught up."""
        self._note_arrivals()
        rows: list[Row] = []
        for time_s in score_times(self._sound_until_s, now_s if final else self._ready_s(now_s)):
            score, self._sound_until_s = self._scorer.score_at(time_s), time_s
            if self._given.get(time_s) != score:
                self._given[time_s] = score
                rows += [score, *self._vitals(time_s)]
            if len(rows) >= self._BATCH:
                return rows
        return rows + self._vitals(now_s)

    def _note_arrivals(self) -> None:
        self._chunks_seen, earliest_s = self._session.arrivals_after(self._chunks_seen)
        events = list(self._session.events())
        changed_s = [earliest_s[name] for name in SCORED_CHANNELS if name in earliest_s]
        # A step that ends exactly at a score's time counts for it, whereas a sample there does not.
        changed_s += [
            e.time_s - 1e-3 for e in events[self._events_seen :] if e.kind.startswith("step_")
        ]
        self._events_seen = len(events)
        if changed_s:
            self._scorer.forget_after(min(changed_s))
            self._sound_until_s = min(self._sound_until_s, min(changed_s))

    def _ready_s(self, now_s: float) -> float:
        names = [name for name in SCORED_CHANNELS if name in self._session.streams()]
        arrived_s = min((self._session.extent(name)[1] for name in names), default=now_s)
        return min(now_s, max(arrived_s, now_s - _PATIENCE_S))

    def _vitals(self, time_s: float) -> list[Vitals]:
        if time_s < self._vitals_s + _VITALS_EVERY_S:
            return []
        self._vitals_s = time_s
        baseline = self._scorer.baseline_at(time_s)
        baseline_bpm = round(baseline.heart_rate_bpm(), 1) if baseline else None
        return [vitals_at(self._session, time_s, baseline_bpm)]
