"""Rest between tasks: a least time, then until the supervisor sees the heart settle, or a cap."""

from protocol.kinds.base import Seconds, StepSpec
from protocol.prompts import Action, Message, Prompt, Script
from protocol.run import Run
from study.events import Condition


class Recovery(StepSpec):
    seconds: Seconds = 180
    longest_seconds: Seconds | None = None
    title: str = "Recovery"
    say: str = "Thank you. Please sit back, stay still and rest."
    instruction: str = "Please sit still and rest."
    condition: Condition = "rest"
    starts_at_once: bool = True

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        started_s = run.start(self, self.seconds)
        display = Message("Rest", self.instruction)
        hint = self.hint or "Wait quietly."
        yield Prompt(display, say=self.say, hint=hint, until_s=started_s + self.seconds)
        if self.longest_seconds and self.longest_seconds > self.seconds:
            run.ends_s = started_s + self.longest_seconds
            yield Prompt(
                display,
                hint="Go on when the heart rate is back near its baseline, or wait for the timer.",
                actions=(Action("done", "Go on"),),
                until_s=run.ends_s,
                usual_s=2,
            )
