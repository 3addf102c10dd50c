"""The scorer: a process that follows the session file and sends its scores to the recorder."""

import math
import sys
import time
from contextlib import suppress
from pathlib import Path

from acquisition.link import Finish, RecorderLink
from processing.baselines import WINDOW_S
from processing.body_scoring import score_times
from processing.features.body import channels_for
from processing.learning.model import Estimator
from processing.model_set import ModelSet
from processing.scoring import Scorer
from processing.settling import CHECK_EVERY_S, STEADY_WINDOWS, steadiness
from processing.vitals import vitals_at
from study.errors import StresslabError
from study.events import Event, step_under_way
from study.live import LiveSession
from study.scores import Score, Verdict, Vitals
from study.session.reader import Session
from study.session.writer import Row
from study.signals import summary_channels
from workflows.score import model_event, model_for

# A score waits this long for packets that are on their way, before it is given without them.
_PATIENCE_S = 2.5
_VITALS_EVERY_S = 1.0
_ALWAYS_READ = "ecg", "rr", "bvp", "eda", "temp", "acc"
_RECORDER_WITHIN_S = 60.0


def run_scorer(live: LiveSession) -> None:
    """Ends with the session, or when the recorder goes; the conductor then starts another."""
    link, deadline = RecorderLink(live, "scorer"), time.monotonic() + _RECORDER_WITHIN_S
    while link.status is None and live.is_open and time.monotonic() < deadline:
        link.receive(wait_s=0.1)
    if link.status is None:
        return
    with Session(live.path) as session:
        kept = any(event.kind == "model" for event in session.events())
        model = model_for(session, None if kept else live.ticket().model_file)
        if not kept:
            link.save([model_event(model)])
        follower, final = LiveScorer(session, model), False
        while link.connected and not final:
            link.receive(wait_s=0.1)
            status = link.status
            final = status.final
            while rows := follower.update(status.saved_until_s, final=final):
                link.save(rows)
    if final:
        link.send(Finish())
    link.close()


class LiveScorer:
    """Keeps a session's scores equal to what scoring it afresh would give."""

    _BATCH = 60  # when far behind, scores go out as they are made

    def __init__(self, session: Session, models: ModelSet) -> None:
        self._session = session = session.as_live()
        self._scorer = Scorer(session, models)
        read = channels_for(models.body.features) if isinstance(models.body, Estimator) else []
        self._channels = {*_ALWAYS_READ, *(channel for need in read for channel in need)}
        self._given: dict[float, Score] = {score.time_s: score for score in session.scores()}
        self._sound_until_s = 0.0  # no row has arrived that could change a score up to here
        self._vitals_s = self._steadiness_s = -math.inf
        self._chunks_seen = self._events_seen = 0
        if self._given:  # a scorer before this one got this far
            self._note_arrivals()
            self._sound_until_s = self._vitals_s = max(self._given) - WINDOW_S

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
        return [*rows, *self._steadiness(now_s), *self._vitals(now_s)]

    def _note_arrivals(self) -> None:
        self._chunks_seen, earliest_s = self._session.arrivals_after(self._chunks_seen)
        events = list(self._session.events())
        # A step that ends exactly at a score's time counts for it, whereas a sample there does not.
        steps_s = [
            e.time_s - 1e-3 for e in events[self._events_seen :] if e.kind.startswith("step_")
        ]
        self._events_seen = len(events)
        for part, channels in (
            (self._scorer.body, self._channels),
            (self._scorer.voice, {"audio"}),
        ):
            if changed_s := steps_s + [earliest_s[name] for name in channels & earliest_s.keys()]:
                part.forget_after(min(changed_s))
                self._sound_until_s = min(self._sound_until_s, *changed_s)

    def _ready_s(self, now_s: float) -> float:
        session = self._session
        step = step_under_way(session.steps())
        speaking = step.spoken if step else not session.guided
        names = session.streams().keys() & self._channels.union(["audio"] * speaking)
        names -= set(summary_channels(session.streams()))  # they may be slow to come
        arrived_s = min((session.extent(name)[1] for name in names), default=now_s)
        return min(now_s, max(arrived_s, now_s - _PATIENCE_S))

    def _steadiness(self, now_s: float) -> list[Row]:
        """For the last whole window of a rest that waits for the body."""
        if not ((step := step_under_way(self._session.steps())) and step.until_settled):
            return []
        start_s = step.stretches(now_s)[-1][0]
        time_s = start_s + (self._ready_s(now_s) - start_s) // CHECK_EVERY_S * CHECK_EVERY_S
        if time_s <= max(start_s, self._steadiness_s):
            return []
        self._steadiness_s, found = time_s, steadiness(self._session, start_s, time_s)
        details = {
            "of": [step.name, step.attempt],
            "windows": found.windows,
            "needed": STEADY_WINDOWS,
        }
        return [Event(time_s, "steadiness", details | {"settled": found.settled})]

    def _vitals(self, time_s: float) -> list[Vitals]:
        if time_s < self._vitals_s + _VITALS_EVERY_S:
            return []
        self._vitals_s = time_s
        baseline = self._scorer.body.baseline_at(time_s)
        baseline_bpm = round(baseline.heart_rate_bpm(), 1) if baseline else None
        vitals = vitals_at(self._session, time_s, baseline_bpm)
        if self._scorer.voice_advice:
            vitals.verdicts["voice"] = Verdict("waiting", "No score", self._scorer.voice_advice)
        return [vitals]


if __name__ == "__main__":
    with suppress(
        StresslabError, FileNotFoundError
    ):  # the session was discarded before this had loaded
        run_scorer(LiveSession(*map(Path, sys.argv[1:])))
