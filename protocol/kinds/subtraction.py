"""Serial subtraction aloud, marked by the supervisor."""

from typing import Annotated

from pydantic import Field

from protocol.kinds.base import Seconds, StepSpec
from protocol.prompts import TIMEOUT, Action, Message, Prompt, Script
from protocol.run import Run
from study.events import Condition

MARKS = (Action("right", "Right", "right"), Action("wrong", "Wrong", "wrong"))


class Subtraction(StepSpec):
    seconds: Seconds = 300
    start: Annotated[int, Field(gt=1)] = 1324
    step: Annotated[int, Field(gt=0)] = 17
    condition: Condition = "stress"
    microphone: bool = True

    def script(self, run: Run) -> Script:
        turn = "Turn the laptop away from the participant: it will show the answers."
        yield from run.brief(self, hint=turn if run.one_screen else "")
        ends_s = run.start(self, self.seconds) + self.seconds
        number, streak, answers, restarts, longest = self.start, 0, 0, 0, 0
        say = "Begin now."
        # 1324 less 17s passes 17 without landing on it, so the series ends at the step or below.
        while number > self.step:
            run.summary = {"answers": answers, "restarts": restarts, "longest_run": longest}
            expected, asked_s = number - self.step, run.now_s()
            reply = yield Prompt(
                Message(self.title, self.instruction),
                say=say,
                hint=f"{streak} right in a row. Mark each answer as they say it.",
                expected=str(expected),
                actions=MARKS,
                until_s=ends_s,
                usual_s=3.5,
            )
            if reply.action == TIMEOUT:
                return
            right = reply.action == "right"
            latency_s = round(reply.time_s - asked_s, 3)
            run.log("subtraction_answer", expected=expected, right=right, latency_s=latency_s)
            number, streak = (expected, streak + 1) if right else (self.start, 0)
            answers, restarts, longest = answers + 1, restarts + (not right), max(longest, streak)
            say = "" if right else f"That is wrong. Start again from {self.start}."
        run.summary = {"answers": answers, "restarts": restarts, "longest_run": longest}
