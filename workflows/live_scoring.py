"""The scorer: a process that follows the session file and sends its scores to the recorder."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from acquisition.hosting import serve
from acquisition.link import Finish, RecorderLink
from processing.baselines import WINDOW_S
from processing.body_scoring import score_times
from processing.borrowing import borrow_baseline
from processing.features import voice
from processing.features.body import channels_for
from processing.learning.model import Estimator
from processing.model_set import ModelSet
from processing.reasons import Reason, VoiceUnavailableError
from processing.scoring import TURN, Scorer
from processing.settling import CHECK_EVERY_S, STEADY_WINDOWS, steadiness
from processing.vitals import vitals_at
from study.errors import StresslabError
from study.events import Event, step_under_way
from study.field import BORROWED_BASELINE, LINK_DELAY_S, BorrowedBaseline
from study.live import LiveSession
from study.scores import Score, Verdict, Vitals
from study.session.corrected import CorrectedSession
from study.session.reader import Session
from study.session.writer import Row
from study.signals import summary_channels
from workflows.score import model_event, model_for

# A score waits this long for packets that are on their way, before it is given without them.
_PATIENCE_S = 2.5
_VITALS_EVERY_S = 1.0
_ALWAYS_READ = "ecg", "rr", "bvp", "eda", "temp", "acc"
_RECORDER_WITHIN_S = 60.0
_BY_BASELINE = "", Reason.NO_BASELINE, Reason.POOR_BASELINE  # a score's reasons that depend on one
_BATCH_S = 0.5  # when far behind, scores go out as they are made
_AHEAD = threading.Lock()  # one at a time, so that a score that is due never queues behind many


def run_scorer(arguments: Sequence[str]) -> bool:
    """Ends with the session, or when the recorder goes; the conductor then starts another."""
    live = LiveSession(*map(Path, arguments))
    # The session may have been discarded before this had loaded.
    with suppress(StresslabError, FileNotFoundError), closing(RecorderLink(live, "scorer")) as link:
        deadline = time.monotonic() + _RECORDER_WITHIN_S
        while link.status is None and live.is_open and time.monotonic() < deadline:
            link.receive(wait_s=0.1)
        if link.status and _follow(live, link):
            link.send(Finish())
    return True


def _follow(live: LiveSession, link: RecorderLink) -> bool:
    """Whether it scored to the session's end."""
    ticket, final = live.ticket(), False
    with Session(live.path) as session:
        kept = any(event.kind == "model" for event in session.events())
        models = model_for(session, None if kept else ticket.model_file)
        if not kept:
            lender = ticket.baseline_from and live.destination.with_name(ticket.baseline_from)
            link.save([model_event(models), *([_borrowing(lender, models)] if lender else [])])
        if session.header.team:  # loading it at the first message would hold up everyone's scores
            with suppress(StresslabError):
                voice.functional_names()
        while link.connected and link.unsaved and ticket.baseline_from:
            link.receive(wait_s=1)
        follower, is_listening = LiveScorer(session, models), False
        while link.connected and link.status and not final:
            link.receive(wait_s=0 if is_listening else 1)
            status = link.status
            final = status.final
            while rows := follower.update(status.saved_until_s, final=final):
                link.save(rows)
            is_listening = follower.listen_ahead(status.saved_until_s)
    return final


def _borrowing(lender: Path, models: ModelSet) -> Event:
    """One that can no longer be read lends nothing, which shows as a poor baseline."""
    borrowed = BorrowedBaseline(lender.name, [], {}, {})
    with suppress(StresslabError), CorrectedSession(lender) as earlier:
        borrowed = borrow_baseline(earlier.as_live(), models.voice.embedding)
    return Event(0, BORROWED_BASELINE, asdict(borrowed))


class LiveScorer:
    """Keeps a session's scores equal to what scoring it afresh would give."""

    def __init__(self, session: Session, models: ModelSet) -> None:
        self._session = session = session.as_live()
        self._scorer = Scorer(session, models)
        read = channels_for(models.body.features) if isinstance(models.body, Estimator) else []
        self._channels = {*_ALWAYS_READ, *(channel for need in read for channel in need)}
        self._given: dict[float, Score] = {score.time_s: score for score in session.scores()}
        self._sound_until_s = 0.0  # no row has arrived that could change a score up to here
        self._vitals_s = self._steadiness_s = -math.inf
        self._chunks_seen = self._events_seen = 0
        self._is_linked = session.header.is_linked
        # In the field a step is logged whole, and changes no score before its end.
        self._telling = "step_end" if session.header.team else "step_"
        if self._given:  # a scorer before this one got this far, but may have missed late data
            self._note_arrivals()
            self._vitals_s = max(self._given) - WINDOW_S
            arrived_s = session.earliest_arrived_since(session.last_scored_s() - WINDOW_S)
            self._sound_until_s = min([arrived_s, *self._unheeded_baselines_s()])

    def update(self, now_s: float, *, final: bool = False) -> list[Row]:
        """New scores, those that late data has changed, and the vitals. Empty once caught up."""
        self._note_arrivals()
        rows: list[Row] = []
        ready_s, send_at = self._ready_s(now_s), time.monotonic() + _BATCH_S
        for time_s in score_times(self._sound_until_s, now_s if final else ready_s):
            score, self._sound_until_s = self._scorer.score_at(time_s), time_s
            if self._given.get(time_s) != score:
                self._given[time_s] = score
                rows += [score, *self._vitals(time_s)]
            if rows and time.monotonic() > send_at:
                return rows
        return [
            *rows,
            *self._steadiness(now_s),
            *self._vitals(ready_s if self._is_linked else now_s),
        ]

    def listen_ahead(self, now_s: float) -> bool:
        """Between a team's scores, measures an utterance of a voice message. Whether it did."""
        has_messages = self._session.header.team and not self._session.has_open_microphone()
        if not has_messages or TURN.locked() or not _AHEAD.acquire(blocking=False):
            return False
        try:
            return self._scorer.voice.measure_next(now_s - WINDOW_S, now_s)
        except VoiceUnavailableError:  # the next score says so
            return False
        finally:
            _AHEAD.release()

    def _unheeded_baselines_s(self) -> Iterator[float]:
        """Just before the end of each that was logged only after the scores that follow it."""
        telling = [s for _, s in sorted(self._given.items()) if s.reason in _BY_BASELINE]
        for step in self._session.steps():
            if step.baseline == "silent" and step.end_s:
                after = next((score for score in telling if score.time_s >= step.end_s), None)
                if after and after != self._scorer.score_at(after.time_s):
                    yield step.end_s - 1e-3

    def _note_arrivals(self) -> None:
        self._chunks_seen, earliest_s = self._session.arrivals_after(self._chunks_seen)
        events = list(self._session.events())
        # A step that ends exactly at a score's time counts for it, whereas a sample there does not.
        steps_s = [
            e.time_s - 1e-3 for e in events[self._events_seen :] if e.kind.startswith(self._telling)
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
        patience_s = _PATIENCE_S + LINK_DELAY_S * self._is_linked
        ends_s = [session.extent(name)[1] for name in names]
        newest_s = max(ends_s, default=now_s)
        # A stream that has stopped is not waited for while others go on.
        arrived_s = min((s for s in ends_s if s > newest_s - 2 * patience_s), default=now_s)
        return min(now_s, max(arrived_s, now_s - patience_s))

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
        with TURN:
            baseline = self._scorer.body.baseline_at(time_s)
            baseline_bpm = round(baseline.heart_rate_bpm(), 1) if baseline else None
            vitals = vitals_at(self._session, time_s, baseline_bpm)
        if self._scorer.voice_advice:
            vitals.verdicts["voice"] = Verdict("waiting", "No score", self._scorer.voice_advice)
        return [vitals]


if __name__ == "__main__":
    serve(run_scorer)
