"""What a step's script can see and do while it runs."""

import random
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from protocol.language import Language
from protocol.prompts import (
    ANSWER,
    Action,
    Asking,
    Checklist,
    Media,
    Message,
    Prompt,
    Reply,
    Scale,
    Script,
)
from study.clock import Clock
from study.errors import StresslabError
from study.events import Event
from study.stimuli import MediaKind, StimulusFile

if TYPE_CHECKING:
    from protocol.kinds.base import StepSpec

SCALES = {
    "stress": Scale("stress", "How stressed did you feel just now?", "Not at all", "Extremely"),
    "pain": Scale("pain", "How painful was the cold water?", "No pain", "Worst pain imaginable"),
    "exertion": Scale("exertion", "How hard did your body work?", "No effort", "Greatest effort"),
}
SCREENING_WORDS = "Before the next task, please tell me if any of these applies to you."


class Run:
    """One session's state. Scripts schedule on `now_s`; the log uses the session's own clock."""

    def __init__(self, clock: Clock, on_event: Callable[[Event], None], seed: int) -> None:
        self._clock, self._on_event = clock, on_event
        self.seed = seed
        self.random = random.Random(seed)
        self.one_screen = False
        self.keyed_stroop = self.photodiode_patch = False
        self.language = Language()
        self.stimuli: Mapping[str, StimulusFile] = {}
        # With no way to look for a missing file, as in a preview, the step runs without it.
        self.find_stimulus: Callable[[str, MediaKind], StimulusFile] | None = None

        self.paused_at_s: float | None = None
        self.paused_total_s = 0.0
        self.due_s: float | None = None  # when the last timed prompt was meant to end
        self.running: StepSpec | None = None
        self.started_s = 0.0
        self.began_at_s = 0.0  # the same start as it really fell, on the session's clock
        self.ends_s: float | None = None
        self.attempts: dict[str, int] = {}
        self.outcomes: dict[str, str] = {}
        self.summary: dict[str, object] = {}

        self.age: int | None = None
        self.cleared: set[str] = set()  # health questions that were answered with no
        self.ruled_out: set[str] = set()  # kinds of step
        self.hand_in_s: float | None = None
        self.hand_out_s: float | None = None
        self.spent: set[str] = set()  # steps that must not be done again

    def now_s(self) -> float:
        frozen_s = self._clock.now_s() if self.paused_at_s is None else self.paused_at_s
        return frozen_s - self.paused_total_s

    def log(self, kind: str, /, **details: object) -> None:
        self.log_at(self._clock.now_s(), kind, **details)

    def log_at(self, time_s: float, kind: str, /, **details: object) -> None:
        self._on_event(Event(time_s, kind, details))

    def start(self, step: StepSpec, seconds: float | None, **details: object) -> float:
        """Begin the labelled part of a step, and return its start on the protocol's clock.

        One that follows a timed step starts when that was due to end, so lateness never adds up.
        """
        self.started_s = self.now_s() if self.due_s is None else self.due_s
        self.ends_s = None if seconds is None else self.started_s + seconds
        self.running, self.summary = step, {}
        self.attempts[step.name] = self.attempts.get(step.name, 0) + 1
        self.began_at_s = self._clock.now_s()
        self.log_at(
            self.began_at_s,
            "step_start",
            **step.model_dump(include={"name", "title", "kind", "condition", "baseline"}),
            microphone=step.microphone,
            attempt=self.attempts[step.name],
            scheduled_s=self.started_s + self.paused_total_s,
            **{"score_voice": step.score_voice} | details,
        )
        return self.started_s

    def end(self, outcome: str = "completed") -> None:
        if step := self.running:
            self.running = self.ends_s = None
            self.outcomes[step.name] = outcome
            self.log("step_end", name=step.name, outcome=outcome, **self.summary)

    def leave_out(self, step: StepSpec, outcome: str) -> None:
        """Note that a step never began."""
        self.outcomes.setdefault(step.name, outcome)
        self.log("step_left_out", name=step.name, outcome=outcome)

    def brief(self, step: StepSpec, label: str = "Start", hint: str = "") -> Script:
        """Wait while the supervisor reads out the step's words."""
        if not step.starts_at_once:
            yield Prompt(
                Message(step.title, step.instruction),
                say=step.say,
                hint=hint or step.hint,
                actions=(Action("start", label),),
                usual_s=3 + len(step.say.split()) / 3,
            )

    def screen(self, step: StepSpec) -> Generator[Prompt, Reply, bool]:
        """Whether the step may go ahead. A question is asked once, and a yes is final."""
        questions = tuple(q for q in step.health_questions() if q not in self.cleared)
        if questions and step.kind not in self.ruled_out:
            reply = yield Prompt(
                Message("A few health questions"),
                say=SCREENING_WORDS,
                actions=(Action("screened", "Go on"),),
                form=Checklist(questions),
                usual_s=3 * len(questions),
            )
            self.note_screening(step, passed=reply.value is False)
            # Which condition it was is health data that the study has no use for.
            self.log("screening", step=step.name, passed=reply.value is False)
        if ruled_out := bool(step.health_questions()) and step.kind in self.ruled_out:
            self.leave_out(step, "screened_out")
        return not ruled_out

    def note_screening(self, step: StepSpec, *, passed: bool) -> None:
        if passed:
            self.cleared.update(step.health_questions())
        else:
            self.ruled_out.add(step.kind)

    def introduce(self, step: StepSpec) -> Script:
        """The instruction of a step that has no briefing, for the participant to go on from."""
        if step.starts_at_once and (step.instruction or step.say):
            display = Message(step.title, step.instruction, continues=True)
            hint = "They go on with the space bar."
            yield Prompt(display, step.say, hint, needs_screen=True, usual_s=5)

    def media(
        self, step: StepSpec, name: str, kind: MediaKind, dial: Scale | None = None
    ) -> Generator[Prompt, Reply, Media]:
        """A file that has gone since the start is looked for again at each Resume."""
        while self.find_stimulus and name not in self.stimuli:
            try:
                self.stimuli = {**self.stimuli, name: self.find_stimulus(name, kind)}
            except StresslabError as error:
                yield Prompt(failure=f"{error}.", until_s=self.now_s())
        showing = f"{step.name} {self.attempts.get(step.name, 0)}"
        return Media(kind, name, self.stimuli.get(name), showing, dial)

    def wording(self, display: Asking) -> list[str]:
        return list(map(self.language, display.texts()))

    def rate(self, scale_name: str) -> Script:
        say = "Please answer the question on the screen."
        yield from self.ask(SCALES[scale_name], "rating", {"scale": scale_name}, say)

    def ask(
        self,
        display: Asking,
        event: str,
        facts: Mapping[str, object],
        say: str = "",
        actions: tuple[Action, ...] = (),
    ) -> Script:
        """The answer is logged however the question ends, and as missing if there is none."""
        asked_s, reply = self.now_s(), None
        try:
            hint = "Look away while they answer."
            own = replace(display)  # by its identity, a screen tells a pause from a new asking
            reply = yield Prompt(own, say, hint, actions=actions, needs_screen=True, usual_s=6)
        finally:
            answered = reply is not None and reply.action == ANSWER
            value = reply.value if reply and answered else None
            why_missing = "declined" if answered else "skipped" if reply else "cut_off"
            self.log(
                event,
                **facts,
                value=value,
                why_missing=why_missing if value is None else None,
                wording=self.wording(display),
                latency_s=round(self.now_s() - asked_s, 3),
            )
