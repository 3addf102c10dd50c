"""Conducting one wearer's session: it has no protocol but its baseline."""

import math

from study.errors import StresslabError
from study.events import Event
from study.field import BASELINE_BEGUN, whole_step
from study.session.reader import Session
from study.signals import MIC_LEVEL
from workflows.monitor import Monitor
from workflows.recording import RunningRecording

_LATE_SENSOR_S = 20.0  # a baseline that began this long before the body's signals starts again


class Wearer:
    def __init__(self, recording: RunningRecording) -> None:
        self.recording, self.ticket = recording, recording.ticket
        self.code = self.ticket.header.participant
        self.monitor: Monitor | None = None  # from the recorder's first word until the end
        self.problem = ""
        self._begun_s: list[float] = []
        self._baselines = self._streams_seen = 0
        self._is_taking_baseline = False

    @property
    def now_s(self) -> float:
        return self.recording.clock.now_s() if self.recording.clock else 0.0

    @property
    def baseline_left_s(self) -> float | None:
        """None unless one is being taken."""
        if not self._is_taking_baseline:
            return None
        return max(0.0, self._begun_s[-1] + self.ticket.baseline_s - self.now_s)

    def poll(self) -> bool:
        """Whether there may be anything new to show."""
        recording = self.recording
        recording.sync_clock()
        try:
            has_spoken = recording.poll()
            if recording.ended:
                self._close()
                self.problem = recording.ended.problem or ""
            elif has_spoken and not recording.finishing:
                self._follow()
        except StresslabError as error:
            self.problem = str(error)
            return True
        return has_spoken

    def begin_baseline(self, time_s: float | None = None) -> None:
        """One that is under way is dropped."""
        self._begun_s.append(self.now_s if time_s is None else time_s)
        self._is_taking_baseline = True
        self.recording.log(Event(self._begun_s[-1], BASELINE_BEGUN))

    def note(self, text: str) -> None:
        self.recording.log(Event(self.now_s, "note", {"text": text, "about_s": self.now_s}))

    def finish(self) -> None:
        """A session that holds nothing is not kept."""
        if self.recording.finishing or self.recording.ended:
            return
        session = self.monitor and self.monitor.session
        has_notes = session and any(event.kind == "note" for event in session.events())
        is_empty = bool(session and not (session.streams() or session.steps() or has_notes))
        if self.recording.clock:
            self.recording.log(Event(self.now_s, "session_end", {"outcome": "completed"}))
        self._close()
        self.recording.finish(discard=is_empty)

    def _follow(self) -> None:
        if self.monitor is None:
            self.monitor = Monitor(Session(self.recording.path))
            self._recall(self.monitor.session)
        self.monitor.refresh()
        if not self.ticket.baseline_from:
            self._begin_with_the_data(self.monitor.session)
        if self.baseline_left_s == 0:
            self._is_taking_baseline, self._baselines = False, self._baselines + 1
            start_s, end_s = self._begun_s[-1], self._begun_s[-1] + self.ticket.baseline_s
            facts = {"title": "Baseline", "kind": "rest", "condition": "rest", "baseline": "silent"}
            step = whole_step("baseline", start_s, end_s, None, attempt=self._baselines, **facts)
            self.recording.log(*step)

    def _recall(self, session: Session) -> None:
        self._begun_s = [e.time_s for e in session.events() if e.kind == BASELINE_BEGUN]
        taken_s = [step.start_s for step in session.steps() if step.baseline == "silent"]
        self._baselines = len(taken_s)
        self._is_taking_baseline = bool(self._begun_s) and self._begun_s[-1] not in taken_s

    def _begin_with_the_data(self, session: Session) -> None:
        if len(streams := session.streams()) == self._streams_seen:
            return
        self._streams_seen = len(streams)
        starts_s = {name: session.extent(name)[0] for name in streams}
        body_s = [s for name, s in starts_s.items() if not name.startswith(("audio", MIC_LEVEL))]
        first_s = min(body_s or starts_s.values(), default=-math.inf)
        if first_s > max(self._begun_s, default=-math.inf) + _LATE_SENSOR_S:
            self.begin_baseline(max(0.0, first_s))

    def _close(self) -> None:
        if self.monitor:
            self.monitor.session.close()
        self.monitor = None
