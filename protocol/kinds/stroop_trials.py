"""The Stroop's inks, its order of trials and its moving deadline."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from protocol.prompts import Ink

_BLUE, _YELLOW = Ink("blue", "#3d8bff"), Ink("yellow", "#ffe01a")
PALETTES = {
    "standard": (Ink("red", "#ff3b30"), Ink("green", "#1fc74d"), _BLUE, _YELLOW),
    "without red and green": (_BLUE, _YELLOW, Ink("white", "#ffffff")),
}

FIRST_DEADLINE_S = 2.0
_SHORTEST_S, _LONGEST_S = 0.5, 3.0


def trials(inks: tuple[Ink, ...], chance: random.Random) -> Iterator[tuple[str, Ink]]:
    """Word and ink. Nine of every twelve disagree, and no ink comes twice in a row."""
    last = None
    while True:
        for congruent in chance.sample([True] * 3 + [False] * 9, 12):
            last = chance.choice([ink for ink in inks if ink != last])
            word = last if congruent else chance.choice([ink for ink in inks if ink != last])
            yield word.name, last


@dataclass
class Deadline:
    """A tenth shorter after three hits in a row, a tenth longer after three misses."""

    seconds: float = FIRST_DEADLINE_S
    _streak: int = 0

    def record(self, hit: bool) -> None:
        self._streak = max(self._streak, 0) + 1 if hit else min(self._streak, 0) - 1
        if abs(self._streak) == 3:
            self.seconds = min(_LONGEST_S, max(_SHORTEST_S, self.seconds * (0.9 if hit else 1.1)))
            self._streak = 0
