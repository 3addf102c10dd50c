"""A question on the screen, answered aloud."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from protocol.kinds.base import Seconds, StepSpec, Words, check_longest
from protocol.prompts import TIMEOUT, Action, Message, Prompt, Script
from protocol.run import Run


class Spoken(StepSpec):
    question: Annotated[Words, Field(min_length=1)]
    seconds: Seconds = 5  # at least
    longest_seconds: Seconds = 90
    title: Words = "Spoken answer"
    instruction: Words = "Please answer aloud."
    microphone: bool = True
    starts_at_once: bool = True

    @model_validator(mode="after")
    def _has_time_for_its_least(self) -> Self:
        check_longest(self.seconds, self.longest_seconds)
        return self

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        started_s = run.start(self, self.longest_seconds)
        asking = Prompt(
            Message(self.question, self.instruction),
            say=self.say if self.starts_at_once else "",
            hint=self.hint or "They answer aloud, and go on by themselves.",
            until_s=started_s + self.seconds,
            needs_screen=True,
        )
        if (yield asking).action == TIMEOUT and self.longest_seconds > self.seconds:
            yield replace(
                asking,
                display=Message(self.question, self.instruction, continues=True),
                actions=(Action("done", "They have finished"),),
                until_s=run.ends_s,
                usual_s=12,
            )
