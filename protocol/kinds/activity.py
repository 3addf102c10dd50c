"""Physical tasks that end when they are done, such as the stairs."""

from protocol.kinds.base import Seconds, StepSpec
from protocol.prompts import Action, Message, Prompt, Script
from protocol.run import Run
from study.events import Condition


class Activity(StepSpec):
    usual_seconds: Seconds
    screening: list[str] = []
    out_of_range: bool = False  # the sensor's link is expected to drop
    condition: Condition = "exercise"

    def health_questions(self) -> list[str]:
        return self.screening

    def script(self, run: Run) -> Script:
        if not (yield from run.screen(self)):
            return
        yield from run.brief(self)
        run.start(self, None, out_of_range=self.out_of_range)
        yield Prompt(
            Message(self.title, self.instruction),
            say=self.say if self.starts_at_once else "",
            hint=self.hint,
            actions=(Action("done", "They have finished"),),
            usual_s=self.usual_seconds,
        )
