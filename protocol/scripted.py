"""A scripted supervisor and participant, who can play any protocol with no window."""

import math
import random
from collections.abc import Callable, Iterator, Mapping

from protocol.definition import Protocol
from protocol.engine import Engine
from protocol.prompts import (
    Checklist,
    Choice,
    Media,
    Prompt,
    Scale,
    Stimulus,
    Temperature,
    Typing,
    Water,
)
from study.clock import ManualClock
from study.stimuli import StimulusFile

_USUAL_RATINGS = {"rest": 12, "neutral": 22, "stress": 66, "exercise": 35}
_SLIP_CHANCE = 0.08


class ScriptedPeople:
    def __init__(self, engine: Engine, clock: ManualClock, seed: int) -> None:
        self._engine, self._clock = engine, clock
        self._random = random.Random(seed)

    def play(self, pass_time: Callable[[float], None] | None = None) -> None:
        while not self._engine.finished:
            self.take_turn(pass_time)

    def take_turn(self, pass_time: Callable[[float], None] | None = None) -> None:
        """Wait as people would, and reply. `pass_time` must move the clock to the time given."""
        engine, prompt = self._engine, self._engine.prompt
        pass_time = pass_time or self._jump
        if prompt.wants_onset:
            if prompt.onset_at_s is not None:
                pass_time(self._clock.time_s + max(0, prompt.onset_at_s - engine.run.now_s()))
            engine.shown()
            return
        thinking_s = math.inf if prompt.usual_s is None else prompt.usual_s
        if isinstance(prompt.display, Media) and prompt.display.dial:
            thinking_s = 3
        left_s = math.inf if prompt.until_s is None else prompt.until_s - engine.run.now_s()
        waiting_s = max(0.0, min(thinking_s * self._random.uniform(0.7, 1.3), left_s))
        pass_time(self._clock.time_s + waiting_s)
        engine.tick()
        if engine.prompt is prompt and waiting_s < left_s:
            self._reply()

    def _jump(self, time_s: float) -> None:
        self._clock.time_s = time_s

    def _rating(self) -> int:
        usual = _USUAL_RATINGS[self._engine.step.condition if self._engine.step else "rest"]
        return min(100, max(0, round(self._random.gauss(usual, 8))))

    def _reply(self) -> None:
        engine, prompt = self._engine, self._engine.prompt
        # The colour check, which has no deadline, is always passed.
        slips = prompt.until_s is not None and self._random.random() < _SLIP_CHANCE
        match prompt.display, prompt.form:
            case Scale(), _:
                engine.answer(self._rating())
            case Media(dial=Scale()), _:
                engine.turn_dial(self._rating())
            case Choice(options=options), _:
                engine.answer(options[self._random.randrange(len(options))])
            case Typing(), _:
                engine.answer("A scripted answer")
            case Stimulus(keys=keys), _ if keys:
                engine.answer(next(k.name for k in keys if (k.name == prompt.expected) != slips))
            case _ if prompt.takes_participant_keys:
                engine.answer()
            case _, Checklist():
                engine.act(prompt.actions[0].name, False)
            case _, Temperature(target_c=target_c):
                engine.act(prompt.actions[0].name, Water(target_c, "left", True))
            case _ if prompt.expected:
                engine.act("wrong" if slips else "right")
            case _:
                engine.act(prompt.actions[0].name)


def usual_length_s(protocol: Protocol, stimuli: Mapping[str, StimulusFile] | None = None) -> float:
    """Start to finish, briefings, practice, ratings and debrief included: found by playing it."""
    engine = Engine(protocol, clock := ManualClock(), lambda _: None, seed=0)
    engine.run.stimuli = stimuli or {}
    ScriptedPeople(engine, clock, seed=0).play()
    return clock.time_s


def prompts_of(protocol: Protocol) -> Iterator[Prompt]:
    engine = Engine(protocol, clock := ManualClock(), lambda _: None, seed=0)
    people = ScriptedPeople(engine, clock, seed=0)
    while not engine.finished:
        yield engine.prompt
        people.take_turn()
