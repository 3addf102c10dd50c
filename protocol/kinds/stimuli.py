"""A video, a sound or a picture, which the participant may rate on a dial as it goes."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from protocol.kinds.base import FileName, Name, Seconds, StepSpec, Words
from protocol.prompts import DIAL, Prompt, Scale, Script
from protocol.run import Run
from study.stimuli import MediaKind


class _Stimulus(StepSpec):
    shows: ClassVar[MediaKind]

    file: Annotated[FileName, Field(min_length=1)]
    dial: bool = False
    dial_name: Name = "dial"
    dial_question: Words = "How stressed do you feel right now?"
    dial_low: Words = "Not at all"
    dial_high: Words = "Extremely"
    starts_at_once: bool = True

    def stimuli(self) -> dict[str, MediaKind]:
        return {self.file: self.shows}

    def answers(self) -> list[tuple[str, str]]:
        return [(self.name, self.dial_name)] * self.dial

    def length_s(self, run: Run) -> float:
        raise NotImplementedError

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        yield from run.introduce(self)
        scale = Scale(self.dial_name, self.dial_question, self.dial_low, self.dial_high)
        media = yield from run.media(self, self.file, self.shows, scale if self.dial else None)
        hint = self.hint or "It ends by itself."
        yield Prompt(media, hint=hint, needs_screen=True, wants_onset=True)
        started_s = run.start(self, length_s := self.length_s(run))
        shown = {"file": self.file, "kind": self.shows, "length_s": round(length_s, 3)}
        run.log_at(run.began_at_s, "stimulus_onset", **shown)
        showing = Prompt(media, hint=hint, until_s=started_s + length_s, needs_screen=True)
        if self.dial:
            yield from self._rated(run, showing, scale)
        else:
            yield showing

    def _rated(self, run: Run, showing: Prompt, scale: Scale) -> Script:
        """The answer is the dial's mean over the time from its first movement on."""
        moves: list[tuple[float, object]] = []
        try:
            while (reply := (yield showing)).action == DIAL:
                moves.append((reply.time_s - run.started_s, reply.value))
                run.log(
                    "dial", question=scale.name, value=reply.value, media_s=round(moves[-1][0], 3)
                )
        finally:
            times_s, values = np.array(moves, float).reshape(-1, 2).T
            held_s = np.diff(times_s, append=run.now_s() - run.started_s) + 1e-9
            mean = round(float(np.average(values, weights=held_s)), 1) if moves else None
            facts = {"question": scale.name, "kind": "dial", "about": [self.name], "options": []}
            why_missing = None if moves else "untouched"
            run.log(
                "answer", value=mean, why_missing=why_missing, wording=run.wording(scale), **facts
            )


class _Clip(_Stimulus):
    usual_seconds: Seconds = 60  # for the total time, while the file is not there

    def length_s(self, run: Run) -> float:
        return found.length_s if (found := run.stimuli.get(self.file)) else self.usual_seconds


class Video(_Clip):
    shows = "video"
    title: Words = "Video"


class Audio(_Clip):
    shows = "audio"
    title: Words = "Sound"


class Picture(_Stimulus):
    shows = "picture"
    seconds: Seconds = 6
    title: Words = "Picture"

    def length_s(self, run: Run) -> float:
        return self.seconds
