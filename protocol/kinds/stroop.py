"""The Stroop task: a colour check, practice, then trials against a deadline that adapts."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from protocol.kinds.base import Seconds, StepSpec
from protocol.kinds.stroop_trials import PALETTES, Deadline, trials
from protocol.kinds.subtraction import MARKS
from protocol.prompts import ANSWER, SHOWN, TIMEOUT, Ink, Message, Prompt, Reply, Script, Stimulus
from protocol.run import Run
from study.events import Condition

_GAP_S = 0.5
_DRAWING_S = 0.04  # a word is asked for this early, so that neither drawing nor a frame delays it
_MARKING_S = 0.6  # the supervisor's key comes this much later than the word that it marks


class Stroop(StepSpec):
    seconds: Seconds = 180
    practice_trials: Annotated[int, Field(ge=0, le=100)] = 12
    condition: Condition = "stress"
    microphone: bool = True

    def script(self, run: Run) -> Script:
        yield from run.brief(self, "Start the colour check")
        for palette, inks in PALETTES.items():
            task = _Task(run, inks)
            passed = yield from task.colour_check()
            run.log("colour_check", palette=palette, passed=passed, mode=task.mode)
            if passed:
                break
        else:
            run.leave_out(self, "failed_colour_check")
            return
        order = trials(inks, run.random)
        if self.practice_trials:
            text = "Answer with the colour of the ink, not the word. First, a short practice."
            yield from task.explain("Practice", text)
        for _ in range(self.practice_trials):
            yield from task.trial(*next(order), Deadline(), practice=True)
        yield from task.explain("The test", "Be as fast and as accurate as you can.")

        spoken = self.score_voice and not task.keyed
        task.ends_s = (
            run.start(self, self.seconds, mode=task.mode, score_voice=spoken) + self.seconds
        )
        deadline, count, hits = Deadline(), 0, 0
        while run.now_s() < task.ends_s:
            if (hit := (yield from task.trial(*next(order), deadline))) is not None:
                deadline.record(hit)
                count, hits = count + 1, hits + hit
                run.summary = {"trials": count, "right": hits}


@dataclass
class _Task:
    run: Run
    inks: tuple[Ink, ...]
    ends_s: float = math.inf
    _keys_explained: bool = field(default=False, init=False)
    _next_onset_s: float | None = field(default=None, init=False)

    @property
    def keyed(self) -> bool:
        """With one screen the supervisor cannot see the answers, so the participant keys them."""
        return self.run.keyed_stroop or self.run.one_screen

    @property
    def mode(self) -> str:
        return "keyed" if self.keyed else "spoken"

    def explain(self, title: str, text: str) -> Script:
        self._keys_explained, self._next_onset_s = self.keyed, None
        how = "Answer with the number keys." if self.keyed else "Say your answer aloud."
        display = Message(title, f"{text}\n{how}", continues=True, keys=self._keys())
        hint = "They go on with the space bar."
        yield Prompt(display, say=display.text, hint=hint, needs_screen=True, usual_s=4)

    def colour_check(self) -> Generator[Prompt, Reply, bool]:
        """Each ink as a plain patch. One slip is forgiven, by showing that patch again last."""
        yield from self.explain("Colour check", "Which colour is each square?")
        patches = self.run.random.sample(self.inks, len(self.inks))
        for ink in patches:
            reply = yield self._asking("", ink, until_s=None)
            if not self._is_right(reply, ink):
                if len(patches) > len(self.inks):
                    return False
                patches.append(ink)
        return True

    def trial(
        self, word: str, ink: Ink, deadline: Deadline, *, practice: bool = False
    ) -> Generator[Prompt, Reply, bool | None]:
        """Whether it was a hit; None if a pause or the end of the step cut it short."""
        if self.keyed and not self._keys_explained:
            yield from self.explain("Carry on", "Answer with the colour of the ink, not the word.")
        asking, mode = self._asking(word, ink, self.ends_s), self.mode
        at_s, self._next_onset_s = self._next_onset_s, None
        shown = yield replace(asking, wants_onset=True, onset_at_s=at_s)
        if shown.action != SHOWN:
            return None
        paused_s, due_s = self.run.paused_total_s, shown.time_s + deadline.seconds
        reply, hit = None, None
        try:
            reply = yield replace(asking, until_s=min(due_s, self.ends_s))
            if reply.action == TIMEOUT and mode == "spoken" and not reply.interrupted:
                until_s = min(due_s + _MARKING_S, self.ends_s)
                reply = yield replace(asking, display=Stimulus("+"), until_s=until_s)
            if not (reply.interrupted or (reply.action == TIMEOUT and due_s > self.ends_s)):
                hit = self._is_right(reply, ink)
        finally:
            answered = reply is not None and reply.action != TIMEOUT
            self.run.log(
                "stroop_trial",
                word=word,
                ink=ink.name,
                practice=practice,
                mode=mode,
                scheduled_s=None if at_s is None else at_s + paused_s,
                onset_s=shown.time_s + paused_s,
                deadline_s=round(deadline.seconds, 3),
                answer=reply.value if reply else None,
                right=hit,
                latency_s=round(reply.time_s - shown.time_s, 4) if reply and answered else None,
            )
        feedback = "+" if hit is not False else "Wrong" if answered else "Too slow"
        self._next_onset_s = next_s = reply.time_s + _GAP_S
        yield Prompt(
            Stimulus(feedback, keys=self._keys()),
            hint=asking.hint,
            until_s=next_s - _DRAWING_S if next_s < self.ends_s else self.ends_s,
            needs_screen=True,
        )
        return hit

    def _keys(self) -> tuple[Ink, ...]:
        return self.inks if self.keyed else ()

    def _asking(self, word: str, ink: Ink, until_s: float | None) -> Prompt:
        return Prompt(
            Stimulus(word, ink, self._keys()),
            hint="They answer by key." if self.keyed else "Mark each answer as they say it.",
            expected=ink.name,
            actions=() if self.keyed else MARKS,
            until_s=None if until_s == math.inf else until_s,
            needs_screen=True,
            usual_s=0.9,
        )

    @staticmethod
    def _is_right(reply: Reply, ink: Ink) -> bool:
        return reply.value == ink.name if reply.action == ANSWER else reply.action == "right"
