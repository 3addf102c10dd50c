"""Correcting one recording's turns. Each change is saved at once, and can be undone."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from acquisition.sounds import RATE_HZ, Sound
from study.annotation.project import Project
from study.annotation.records import BY_HAND, SHORTEST_TURN_S, Track, Turn, new_id
from study.annotation.trace import on_frame
from study.audio import resampled
from study.errors import StresslabError
from workflows.annotation.cutting import held_if_over, new_turn

_Change = tuple[Sequence[Turn], Sequence[Turn]]  # before and after
_LEAST_S = SHORTEST_TURN_S - 1e-6


class TurnEditor:
    """Each change returns the turn that it leaves to look at."""

    def __init__(self, project: Project, track: Track, earlier: Self | None = None) -> None:
        """An earlier editor's undo goes on, unless something else has changed the turns since."""
        self._project, self.track = project, track
        self.turns: list[Turn] = project.turns(track.id)
        earlier = earlier if earlier and set(earlier.turns) == set(self.turns) else None
        self._undoable: list[_Change] = earlier._undoable if earlier else []
        self._redoable: list[_Change] = earlier._redoable if earlier else []

    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker))

    def sound(self, channel: int, start_s: float, end_s: float) -> Sound:
        files = self._project.files_of(self.track.id)
        starts_s = np.arange(start_s, end_s, 5).tolist()
        blocks = (files.clip(channel, t, min(t + 5, end_s)).samples for t in starts_s)
        yield from resampled(blocks, files.clip(channel, 0, 0).rate_hz, RATE_HZ)

    def add(self, start_s: float, end_s: float, channel: int) -> Turn:
        return self._change([], [new_turn(self.track, *self._fitted(start_s, end_s), channel)])

    def move(self, turn: Turn, start_s: float, end_s: float) -> Turn:
        moved = self._recut(turn, start_s, end_s)
        return turn if moved[2:4] == turn[2:4] else self._change([turn], [moved])

    def split(self, turn: Turn, time_s: float) -> Turn:
        time_s = on_frame(time_s)
        if min(time_s - turn.start_s, turn.end_s - time_s) < _LEAST_S:
            raise StresslabError("Click inside a turn, where it should be split.")
        halves = self._recut(turn, turn.start_s, time_s), self._recut(turn, time_s, turn.end_s)
        return self._change([turn], [halves[0], halves[1]._replace(text="")])

    def merge_with_next(self, turn: Turn) -> Turn:
        later = self.turns[self.turns.index(turn) + 1 :]
        if (other := next((t for t in later if t.channel == turn.channel), None)) is None:
            raise StresslabError("This is the last turn, so there is none to merge it with.")
        if turn.dropped or other.dropped:
            raise StresslabError("One of the two turns is dropped; keep it first.")
        merged = self._recut(turn, turn.start_s, max(turn.end_s, other.end_s))._replace(
            speaker=turn.speaker or other.speaker,
            text=f"{turn.text} {other.text}".strip(),
        )
        return self._change([turn, other], [merged])

    def drop_or_keep(self, turn: Turn) -> Turn:
        return self._change([turn], [turn._replace(dropped=not turn.dropped)])

    def release_or_hold(self, turn: Turn) -> Turn:
        return self._change([turn], [turn._replace(withheld=not turn.withheld)])

    def name_speaker(self, turn: Turn, name: str, everywhere: bool = False) -> Turn:
        alike = [t for t in self.turns if everywhere and t.speaker == turn.speaker and t != turn]
        named = [*alike, turn]
        return self._change(named, [t._replace(speaker=" ".join(name.split())) for t in named])

    def undo(self) -> Turn | None:
        return self._step(self._undoable, self._redoable, "undo")

    def redo(self) -> Turn | None:
        return self._step(self._redoable, self._undoable, "redo")

    def _step(self, source: list[_Change], opposite: list[_Change], verb: str) -> Turn | None:
        if not source:
            raise StresslabError(f"There is nothing to {verb}.")
        before, after = source[-1]
        self._apply(after, before)
        opposite.append(source.pop()[::-1])
        return before[0] if before else None

    def _change(self, before: Sequence[Turn], after: Sequence[Turn]) -> Turn:
        held, known = [t for t in self.turns if t.withheld], {turn.id for turn in before}
        after = [turn if turn.id in known else held_if_over(turn, held) for turn in after]
        after = [turn._replace(source=BY_HAND) for turn in after]
        self._apply(before, after)
        self._undoable.append((before, after))
        self._redoable.clear()
        return after[-1]

    def _apply(self, before: Sequence[Turn], after: Sequence[Turn]) -> None:
        changed = {turn.id for turn in before}
        if any(map(self._project.is_locked, changed - {turn.id for turn in after})):
            raise StresslabError(
                "This turn has been rated or is out in a pack, so its times are fixed. Drop it"
                " and draw a new one."
            )
        self._project.save(retired_turns=before, turns=after)
        others = [turn for turn in self.turns if turn.id not in changed]
        self.turns = sorted([*others, *after], key=lambda turn: turn.start_s)

    def _recut(self, turn: Turn, start_s: float, end_s: float) -> Turn:
        start_s, end_s = self._fitted(start_s, end_s, kept=(turn.start_s, turn.end_s))
        # A review covers only what was heard in it.
        unheard = self.track.personal and (start_s < turn.start_s or end_s > turn.end_s)
        withheld = bool(turn.withheld or unheard)
        return turn._replace(id=new_id(), start_s=start_s, end_s=end_s, withheld=withheld)

    def _fitted(self, *times_s: float, kept: Sequence[float] = ()) -> tuple[float, float]:
        start_s, end_s = sorted(
            t if t in kept else min(max(0.0, on_frame(t)), self.track.length_s) for t in times_s
        )
        if end_s - start_s < _LEAST_S:
            raise StresslabError(f"A turn must last at least {SHORTEST_TURN_S:g} s.")
        return start_s, end_s
