"""Rest between tasks: a least time, then until the body or the supervisor says so, or a cap."""

from typing import Self

from pydantic import model_validator

from protocol.kinds.base import FileName, Seconds, StepSpec, Words, check_longest
from protocol.prompts import SETTLED, TIMEOUT, Action, Display, Message, Prompt, Script
from protocol.run import Run
from study.events import Condition
from study.stimuli import MediaKind

_ENDINGS = {SETTLED: "settled", TIMEOUT: "cap", "done": "supervisor"}


class Recovery(StepSpec):
    seconds: Seconds = 180
    longest_seconds: Seconds | None = None
    until_settled: bool = False
    picture: FileName = ""  # shown in place of the words
    title: Words = "Recovery"
    say: Words = "Thank you. Please sit back, stay still and rest."
    instruction: Words = "Please sit still and rest."
    condition: Condition = "rest"
    starts_at_once: bool = True

    @model_validator(mode="after")
    def _has_a_cap(self) -> Self:
        check_longest(self.seconds, self.longest_seconds)
        if self.until_settled and not self._may_go_on:
            raise ValueError("until_settled needs a cap; make longest_seconds more than seconds")
        return self

    @property
    def _may_go_on(self) -> bool:
        return (self.longest_seconds or 0) > self.seconds

    def stimuli(self) -> dict[str, MediaKind]:
        return {self.picture: "picture"} if self.picture else {}

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        display: Display = Message("Rest", self.instruction)
        if self.picture:
            display = yield from run.media(self, self.picture, "picture")
        started_s = run.start(self, self.seconds, until_settled=self.until_settled)
        hint, seen = self.hint or "Wait quietly.", bool(self.picture)
        yield Prompt(display, self.say, hint, until_s=started_s + self.seconds, needs_screen=seen)
        if self.longest_seconds and self._may_go_on:
            run.ends_s = started_s + self.longest_seconds
            reply = yield Prompt(
                display,
                hint="It goes on by itself once the body has settled, or at the time limit."
                if self.until_settled
                else "Go on when the heart rate is back near its baseline, or wait for the timer.",
                actions=(Action("done", "Go on anyway" if self.until_settled else "Go on"),),
                until_s=run.ends_s,
                needs_screen=seen,
                waits_for_body=self.until_settled,
                usual_s=max(2, 60 - self.seconds) if self.until_settled else 2,
            )
            if self.until_settled:
                run.log("recovery_end", step=self.name, by=_ENDINGS[reply.action])
