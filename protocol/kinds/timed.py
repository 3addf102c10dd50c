"""Steps that only take time: resting, speaking, reading aloud, listening to music."""

from protocol.kinds.base import Seconds, StepSpec, Words
from protocol.prompts import Action, Message, Prompt, Script
from protocol.run import Run


class Timed(StepSpec):
    seconds: Seconds
    passage: Words = ""  # text to read aloud
    music: bool = False
    may_end_early: bool = False

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        started_s = run.start(self, self.seconds, music=self.music)
        yield Prompt(
            Message(self.title, self.passage or self.instruction),
            say=self.say if self.starts_at_once else "",
            hint=self.hint or "Wait quietly. The step ends by itself.",
            actions=(Action("done", "They have finished"),) if self.may_end_early else (),
            until_s=started_s + self.seconds,
            needs_screen=bool(self.passage),
        )
