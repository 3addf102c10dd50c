"""Running a protocol: one prompt at a time, on a clock that it is given."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from typing import Literal

from protocol.definition import Protocol
from protocol.kinds.base import StepSpec
from protocol.kinds.cold_water import TAKE_HAND_OUT, TEST_ALARM
from protocol.prompts import (
    ANSWER,
    DIAL,
    SETTLED,
    SHOWN,
    SKIP_THE_REST,
    TIMEOUT,
    Action,
    Asking,
    Choice,
    Media,
    Message,
    Prompt,
    Reply,
    Scale,
    Script,
)
from protocol.rejoin import Standing, restore
from protocol.run import Run
from study.clock import Clock
from study.errors import StresslabError
from study.events import Event

# The supervisor's own pause, a note being typed, or the one screen being passed across.
PauseReason = Literal["supervisor", "note", "handover"]

_SKIP = "skip"
# A step that comes later than this was held up, and gets its full time instead of catching up.
_LATEST_CATCH_UP_S = 1.0


class Engine:
    """Commands that cannot be obeyed raise StresslabError with the reason, and change nothing."""

    def __init__(
        self,
        protocol: Protocol,
        clock: Clock,
        on_event: Callable[[Event], None],
        seed: int,
        emergency_instructions: str = "",
    ) -> None:
        self.protocol = protocol
        self.run = Run(clock, on_event, seed)
        self._clock = clock
        self._emergency_instructions = emergency_instructions
        self._queue = deque(protocol.steps)
        self.step: StepSpec | None = None
        self._last_step: StepSpec | None = None
        self._step_has_run = False
        self._paused_by: set[PauseReason] = set()
        self._interrupted = False
        self._ending: str | None = None
        self.begun = self.finished = self.muted = self._had_emergency = False
        self._script = self._check_signals()
        self.prompt = next(self._script)

    @property
    def paused_by(self) -> frozenset[PauseReason]:
        return frozenset(self._paused_by)

    @property
    def untouched(self) -> bool:
        """Nothing has happened yet that would be worth keeping."""
        return not (self.begun or self._had_emergency)

    def seconds_left(self) -> float | None:
        ends_s = self.run.ends_s
        return None if ends_s is None else max(0.0, ends_s - self.run.now_s())

    def tick(self) -> None:
        """Call this often: it ends the prompts whose time is up."""
        while not self._paused_by and (due_s := self.prompt.until_s) is not None:
            if (late_s := self.run.now_s() - due_s) < -1e-9:
                return
            self._reply(TIMEOUT, due_s=due_s if late_s < _LATEST_CATCH_UP_S else None)

    def act(self, action: str, value: object = None) -> None:
        """The supervisor takes one of the prompt's actions. One that is past its time is lost."""
        if action == SKIP_THE_REST.name and SKIP_THE_REST in self.prompt.actions:
            self.skip(whole_step=True)
        elif self._is_current() and any(offered.name == action for offered in self.prompt.actions):
            self._reply(action, value)
        elif action == "hand_out" and self.prompt.mood == "alarm":
            self._reply(action)

    def answer(self, value: object = None) -> None:
        """The participant answers."""
        display = self.prompt.display
        between_trials = self.prompt.usual_s is None or self.prompt.wants_onset
        if self.prompt.takes_participant_keys and not between_trials and self._is_current():
            if isinstance(display, Scale | Choice) and value not in (None, *display.options):
                raise ValueError(f"{value!r} is not an answer to {display.name}")
            self._reply(ANSWER, value)

    def turn_dial(self, value: float) -> None:
        display = self.prompt.display
        if isinstance(display, Media) and display.dial and self.run.running and self._is_current():
            self._reply(DIAL, round(value, 1))

    def body_settled(self) -> None:
        if self.prompt.waits_for_body and self._is_current():
            self._reply(SETTLED)

    def stimulus_failed(self, message: str) -> None:
        """It waits for the supervisor, who can mend the cause and resume, or skip it."""
        failing = self.prompt.failure or isinstance(self.prompt.display, Media)
        if failing and "supervisor" not in self._paused_by:
            self.run.log("stimulus_failed", message=message)
            self.pause()

    def shown(self) -> None:
        """The participant's screen has just put the current display up."""
        if self.prompt.wants_onset and not self._paused_by:
            self._reply(SHOWN)

    def pause(self, reason: PauseReason = "supervisor") -> None:
        if self.run.hand_in_s is not None:
            raise StresslabError("An immersion cannot be paused. Take the hand out instead.")
        if self.step is None:
            raise StresslabError("No step is running, so there is nothing to pause.")
        if not self._paused_by:
            self.run.paused_at_s, self._interrupted = self._clock.now_s(), True
            self.run.log("pause", reason=reason)
        self._paused_by.add(reason)

    def resume(self, reason: PauseReason = "supervisor") -> None:
        self._paused_by.discard(reason)
        if not self._paused_by and self.run.paused_at_s is not None:
            self.run.paused_total_s += self._clock.now_s() - self.run.paused_at_s
            self.run.paused_at_s = None
            self.run.log("resume")

    def skip(self, *, whole_step: bool = False) -> None:
        """End the step, which is still rated if it has begun; at a question, skip only that."""
        if (step := self.step) is None:
            raise StresslabError("There is no step to skip.")
        self._unpause()
        self.run.log("skip", step=step.name)
        if self.run.hand_in_s is not None:
            self._ask_for_hand_out()
        elif self.run.running and (whole_step or not isinstance(self.prompt.display, Asking)):
            self._interrupt("skipped")
            if not self._switch_to(self._rate(step.ratings), step, has_run=True):
                self._next_step()
        elif self._step_has_run:
            self._reply(_SKIP)
        else:
            self.run.leave_out(step, "skipped")
            self._interrupt("skipped")
            self._next_step()

    def repeat(self, step: StepSpec | None = None) -> None:
        """Do a step again: by default the one under way or, between steps, the one before."""
        step = step or (self.step if self._step_has_run else self._last_step)
        if step is None or not (step.name in self.run.outcomes or step is self.run.running):
            raise StresslabError("Only a step that has begun can be repeated.")
        if self.run.hand_in_s is not None or step.name in self.run.spent:
            raise StresslabError("An immersion cannot be repeated. An early removal counts too.")
        if self.prompt.mood == "emergency":
            raise StresslabError("Deal with the emergency first.")
        self.run.log("repeat", step=step.name)
        unfinished = self.step if self.run.running or not self._step_has_run else None
        self._interrupt("repeated")
        self._queue.extendleft([step] if unfinished in (None, step) else [unfinished, step])
        self._next_step()

    def stop(self) -> None:
        """A hand in the water must be confirmed out first; its alarm stays armed till then."""
        if self.prompt.mood == "debrief":
            return
        self.run.log("stop")
        self._queue.clear()
        self._ending = self._ending or "stopped"
        if self.run.hand_in_s is not None:
            self._ask_for_hand_out()
        else:
            self._interrupt("stopped")
            self._next_step()

    def rejoin(self, events: Sequence[Event]) -> None:
        """Go on from this log: at the start of the step that was cut off, but never into water."""
        standing = restore(self.run, self.protocol, events)
        self.run.log("rejoin")
        self.begun, self.muted, self._ending = True, standing.muted, standing.ending
        self.finished = any(event.kind == "session_end" for event in events)
        self._queue, self._last_step = deque(standing.remaining), standing.last
        if not self._switch_to(self._pick_up(standing), None):
            self._next_step()

    def emergency(self) -> None:
        if self.prompt.mood == "emergency" or self.finished:
            return
        self._had_emergency = True
        self.run.log("adverse_event", step=self.step and self.step.name)
        step, immersed = self.step, self.run.hand_in_s is not None
        # Without its baseline the session would have no scores, so that is offered again too.
        if step and (not self._step_has_run or (step.baseline and self.run.running)):
            self._queue.appendleft(step)
        if immersed:
            self.run.ruled_out.add("cold_water")
        self._interrupt("emergency")
        self._switch_to(self._handle_emergency(immersed), None)

    def mark(self) -> None:
        self.run.log("marker")

    def note(self, text: str, about_s: float) -> None:
        """`about_s` is the session time at which the supervisor began to write it."""
        self.run.log("note", text=text, about_s=about_s)

    def set_muted(self, muted: bool) -> None:
        self.muted = muted
        self.run.log("mute" if muted else "unmute")

    def _ask_for_hand_out(self) -> None:
        if self.prompt is not TAKE_HAND_OUT:
            self._reply(_SKIP)

    def _is_current(self) -> bool:
        prompt = self.prompt
        self.tick()
        return self.prompt is prompt and not self._paused_by

    def _reply(self, action: str, value: object = None, due_s: float | None = None) -> None:
        self.run.due_s = due_s
        reply = Reply(action, value, self.run.now_s(), self._interrupted)
        self._interrupted = False
        try:
            self._put_up(self._script.send(reply))
        except StopIteration:
            if self.finished:
                self.prompt = Prompt(Message("Thank you"), mood="debrief")
            else:
                self.run.end("failed")  # a step is still running only if its script has crashed
                self._next_step()
        self._step_has_run |= self.run.running is not None

    def _next_step(self) -> None:
        while self._queue:
            step = self._queue.popleft()
            self.begun = True
            if self._switch_to(self._perform(step), step):
                return
        self._switch_to(self._debrief(), None)

    def _switch_to(self, script: Script, step: StepSpec | None, *, has_run: bool = False) -> bool:
        """False if the script has nothing to ask."""
        if self.step and self.step.name in self.run.outcomes:
            self._last_step = self.step
        self.step, self._script, self._interrupted = step, script, False
        if prompt := next(script, None):
            self._put_up(prompt)
        self._step_has_run = has_run or self.run.running is not None
        return prompt is not None

    def _put_up(self, prompt: Prompt) -> None:
        self.prompt = prompt
        if prompt.failure:
            self.stimulus_failed(prompt.failure)

    def _interrupt(self, outcome: str) -> None:
        self._script.close()
        self.run.end(outcome)
        self._unpause()
        self.run.due_s = self.run.ends_s = None

    def _unpause(self) -> None:
        for reason in self.paused_by:
            self.resume(reason)

    def _check_signals(self, label: str = "Start the protocol") -> Script:
        start = Action("start", label)
        prompt = Prompt(
            Message("One moment" if self.begun else "Welcome", "Please sit comfortably."),
            actions=(start, TEST_ALARM) if self._has_alarm() else (start,),
            mood="check",
            usual_s=0,
        )
        while (yield prompt).action == TEST_ALARM.name:
            self.run.log("alarm_test")

    def _pick_up(self, standing: Standing) -> Script:
        if standing.hand_in_water:
            self.run.hand_in_s = self.run.now_s()
            try:
                yield TAKE_HAND_OUT
            finally:  # nobody logged when it really came out
                self.run.hand_in_s, self.run.hand_out_s = None, self.run.now_s()
                self.run.log("hand_out", immersed_s=None, early=None)
        if standing.in_emergency:
            yield from self._handle_emergency(immersed=False)
        if not self._ending:
            yield from self._check_signals("Rejoin the protocol")
            self.step, self._step_has_run = standing.last, True
            yield from self._rate(standing.unrated)

    def _has_alarm(self) -> bool:
        return any(step.kind == "cold_water" for step in self.protocol.steps)

    def _perform(self, step: StepSpec) -> Script:
        attempts = self.run.attempts.get(step.name, 0)
        # Its own stream of chance, so that a skip or a repeat elsewhere does not change its order.
        self.run.random = random.Random(f"{self.run.seed} {step.name} {attempts}")
        yield from step.script(self.run)
        self.run.end()
        if self.run.attempts.get(step.name, 0) > attempts:
            yield from self._rate(step.ratings)

    def _rate(self, scales: Sequence[str]) -> Script:
        for scale in scales:
            yield from self.run.rate(scale)

    def _handle_emergency(self, immersed: bool) -> Script:
        request = "Take your hand out of the water." if immersed else "Please stop and sit down."
        reply = yield Prompt(
            Message("We are stopping here", request),
            hint=self._emergency_instructions,
            actions=(
                Action("end", "End the session"),
                Action("go_on", "All is well: go on", "other"),
            ),
            mood="emergency",
        )
        self.run.log("emergency_over", went_on=reply.action == "go_on")
        if reply.action == "end":
            self._queue.clear()
            self._ending = "emergency"
        elif not self.begun and not self._ending:
            yield from self._check_signals()

    def _debrief(self) -> Script:
        self.run.log("debrief")
        yield Prompt(
            Message("Thank you", "That was the last task."),
            say=self.protocol.debrief,
            hint="Stay until they feel well. Then finish, and take the sensor off.",
            actions=(Action("finish", "Finish and save"),),
            mood="debrief",
            usual_s=20,
        )
        self.finished = True
        self.run.log("session_end", outcome=self._ending or "completed")
