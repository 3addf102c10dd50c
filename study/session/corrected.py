"""A session as it may be used: with its corrections, and less what is no longer consented to."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from study.consent import permission_for
from study.documents import read_document
from study.errors import StresslabError
from study.events import EXCLUDED, Step
from study.participant import PARTICIPANT_FILE, Participant
from study.recording import SAME_BEAT_S, BeatFixes
from study.scores import Score
from study.session.corrections import (
    BeatFix,
    ExcludedStretch,
    RatingFix,
    StepFix,
    StepTimes,
    corrections_file,
    read_log,
)
from study.session.reader import Session
from study.signals import Signal, Span, Stream, heart_channels

_LONGEST_INTERVAL_S = 10.0


class CorrectedSession(Session):
    """Everything but the recorder and the console reads a session through this."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            self.reload()
        except StresslabError:
            self.close()
            raise

    def reload(self) -> None:
        """Take up the corrections and the consent as they are now."""
        about = self.path.with_name(PARTICIPANT_FILE)
        self.person = read_document(about, Participant) if about.exists() else None
        self._permissions = self.person.permissions if self.person else super().permissions()
        self.corrections = read_log(corrections_file(self.path)).standing()
        self._beat_fixes = _beat_fixes(
            [c for c in self.corrections.values() if isinstance(c, BeatFix)]
        )
        self._excluded = [c for c in self.corrections.values() if isinstance(c, ExcludedStretch)]
        self._step_fixes = [c for c in self.corrections.values() if isinstance(c, StepFix)]

    @property
    def is_as_recorded(self) -> bool:
        """Whether the scores and rates that were saved with it are whole, and still hold."""
        ends = (event for event in self.events() if event.kind == "recording_end")
        is_cut_short = any(end.details.get("scored") is False for end in ends)
        return not (self.corrections or self._hidden() or self.header.imported_as or is_cut_short)

    def as_live(self) -> Self:
        live = super().as_live()
        if heart := next(iter(heart_channels(self.streams())), None):
            times_s = (
                np.array([self.as_placed(heart, t) for t in part]) for part in self._beat_fixes
            )
            live._beat_fixes = BeatFixes(*times_s)
        return live

    def permissions(self) -> frozenset[str]:
        return self._permissions

    def streams(self) -> Mapping[str, Stream]:
        streams = super().streams().items()
        return {name: s for name, s in streams if permission_for(s.channel) in self._permissions}

    def beat_fixes(self) -> BeatFixes:
        return self._beat_fixes

    def excluded(self, name: str = "") -> list[Span]:
        """Of this stream or, with no name, of all. They are in order and do not overlap."""
        spans = [(c.start_s, c.end_s) for c in self._excluded if c.stream in ("", name)]
        if self._step_fixes:
            steps = (step for step in self.steps() if step.outcome == EXCLUDED)
            spans += [(step.start_s, step.end_s or self.end_s()) for step in steps]
        return _merged(spans)

    def read(self, name: str, start_s: float = -math.inf, end_s: float = math.inf) -> Signal:
        if (
            name == "rr"
            and any(map(len, self._beat_fixes))
            and heart_channels(self.streams()) == [name]
        ):
            wider = super().read(name, start_s - _LONGEST_INTERVAL_S, end_s + _LONGEST_INTERVAL_S)
            signal = _with_fixed_beats(wider, self._beat_fixes).between(start_s, end_s)
        else:
            signal = super().read(name, start_s, end_s)
        if not (spans := [s for s in self.excluded(name) if s[0] < end_s and s[1] > start_s]):
            return signal
        kept = np.searchsorted(np.ravel(spans), signal.times_s, side="right") % 2 == 0
        return Signal(signal.stream, signal.times_s[kept], signal.values[kept])

    def gaps(self, name: str) -> list[Span]:
        first_s, last_s = self.extent(name)
        inside = [(max(a, first_s), min(b, last_s)) for a, b in self.excluded(name)]
        return _merged(super().gaps(name) + [(a, b) for a, b in inside if a < b])

    def covered_s(self, name: str, start_s: float, end_s: float) -> float:
        edges_s = np.clip([start_s, *np.ravel(self.excluded(name)), end_s], start_s, end_s)
        kept = edges_s.reshape(-1, 2).tolist()
        return sum(Session.covered_s(self, name, a, b) for a, b in kept if a < b)

    def steps(self) -> list[Step]:
        steps = super().steps()
        for fix in self._step_fixes:
            key = fix.step, fix.attempt
            steps = [_fixed(s, fix) if (s.name, s.attempt) == key else s for s in steps]
        return steps

    def scores(self) -> list[Score]:
        return super().scores() if self.is_as_recorded else []

    def heart_rates(self) -> list[tuple[float, float]]:
        return super().heart_rates() if self.is_as_recorded else []

    def warnings(self) -> list[str]:
        return super().warnings() + [
            f"{self.header.participant} has not agreed to {what}, so it is left out."
            for what in self._hidden()
        ]

    def _hidden(self) -> list[str]:
        needed = {permission_for(stream.channel) for stream in super().streams().values()}
        return sorted(needed - self._permissions)


def _beat_fixes(fixes: list[BeatFix]) -> BeatFixes:
    added: list[float] = []
    removed = []
    for fix in fixes:
        added = [time_s for time_s in added if abs(time_s - fix.time_s) > SAME_BEAT_S]
        removed.append(fix.time_s)  # an added beat takes the place of one that was found there
        added += [fix.time_s] * (fix.kind == "beat_added")
    return BeatFixes(np.sort(added), np.sort(removed))


def _with_fixed_beats(rr: Signal, fixes: BeatFixes) -> Signal:
    """A removed beat joins two intervals, and an added one splits one."""
    if not len(rr):
        return rr
    kept = fixes.spares(rr.times_s)
    ends_s, lengths_ms = rr.times_s[kept], np.diff(rr.values.cumsum()[kept], prepend=0)
    for time_s in fixes.added_s:
        at = int(np.searchsorted(ends_s, time_s))
        if at < len(ends_s) and (after_ms := 1000 * (ends_s[at] - time_s)) < lengths_ms[at]:
            before_ms, lengths_ms[at] = lengths_ms[at] - after_ms, after_ms
            ends_s, lengths_ms = np.insert(ends_s, at, time_s), np.insert(lengths_ms, at, before_ms)
    return Signal(rr.stream, ends_s, lengths_ms)


def _fixed(step: Step, fix: StepFix) -> Step:
    if isinstance(fix, StepTimes):
        pauses = [(max(a, fix.start_s), min(b or fix.end_s, fix.end_s)) for a, b in step.pauses]
        inside: list[tuple[float, float | None]] = [(a, b) for a, b in pauses if a < b]
        return replace(step, start_s=fix.start_s, end_s=fix.end_s, pauses=inside)
    if isinstance(fix, RatingFix) and step.outcome != EXCLUDED:
        return replace(step, ratings=step.ratings | {fix.scale: fix.value})
    return replace(step, outcome=EXCLUDED, ratings={}, label=None)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start_s, end_s in sorted(spans):
        if merged and start_s <= merged[-1][1]:
            start_s, end_s = merged[-1][0], max(end_s, merged.pop()[1])
        merged.append((start_s, end_s))
    return merged
