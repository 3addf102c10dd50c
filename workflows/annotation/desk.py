"""An annotator at work: the turn before them, the take in progress, and what each key does."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from acquisition import sounds
from acquisition.playback import Player
from study.annotation.entries import Entry, Kind, Rating, now_ms, rating_from
from study.annotation.records import IDENTIFIES, new_id
from study.annotation.trace import FRAME_S, TAIL_S, Trace, frame_count
from study.annotation.track_files import Clip
from study.errors import StresslabError
from workflows.annotation.practice import practice_clip
from workflows.annotation.worklist import Worklist

FLAGS = ("No speech", "Several speakers", "Hard to hear", IDENTIFIES, "Other problem")
_RUN_UP_S = 1.5  # heard before a stretch that is rated again, or gone on with
_NO_CLIP = Clip(np.zeros(0, np.float32), sounds.RATE_HZ)

Stage = Literal["ready", "rating", "tail", "scoring", "silent", "finished"]


@dataclass
class _Take:
    times_s: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)

    def until(self, end_s: float) -> Trace | None:
        if end_s <= self.times_s[0]:
            return None
        return Trace.until(
            max(end_s, self.times_s[-1]), *map(np.array, (self.times_s, self.values))
        )


class Desk:
    """Call `follow` often while sound plays. All but the take in progress is on the disk."""

    def __init__(self, worklist: Worklist, player: Player) -> None:
        self._worklist, self._player, self._log = worklist, player, worklist.log
        self.scale = worklist.brief.scale
        self._practice = worklist.annotator.practice_job
        self._jobs = [self._practice] * (not worklist.practised_before) + worklist.jobs
        self._done = self._log.done_among(self._jobs)
        self._take: _Take | None = None
        self._played_from_s: float | None = None
        self.dial: float | None = None  # an overall score has no value until it is touched
        self._open_next()

    @property
    def practising(self) -> bool:
        return self.job == self._practice

    @property
    def progress(self) -> tuple[int, int]:
        """Turns done, and turns in all."""
        jobs = [job for job in self._jobs if job != self._practice]
        return len(self._done.intersection(jobs)), len(jobs)

    @property
    def playing(self) -> bool:
        return self._played_from_s is not None

    @property
    def position_s(self) -> float:
        """What is being heard or, in silence, where the next stretch would start."""
        if self._played_from_s is None:
            return self._cursor_s
        return self._played_from_s + self._player.played_s

    @property
    def stage(self) -> Stage:
        if self.job is None:
            return "finished"
        if self.clip is _NO_CLIP:
            return "silent"
        if self._take:
            return "tail" if self.position_s >= self.clip.length_s else "rating"
        return "scoring" if self._unrated_from_s is None else "ready"

    @property
    def can_confirm(self) -> bool:
        has_score = self.practising or self.dial is not None
        return self.stage == "tail" or (self.stage == "scoring" and has_score)

    def trace(self) -> Trace:
        """With the take in progress."""
        live = self._take.until(self.position_s) if self._take else None
        return live.over(self.rating.trace) if live else self.rating.trace

    def move_dial(self, value: float) -> None:
        self.dial = value = float(np.clip(value, self.scale.low, self.scale.high))
        if take := self._take:
            if (now_s := self.position_s) > take.times_s[-1]:
                take.times_s.append(now_s)
                take.values.append(value)
            else:
                take.values[-1] = value

    def resting_value(self) -> float:
        """Where a dial that has not been touched starts from: the middle, or the trace's mean."""
        frames = self.rating.trace.frames(frame_count(self.clip.length_s))
        return self.scale.at(0.5) if np.isnan(frames).all() else float(np.nanmean(frames))

    def play_or_pause(self) -> None:
        """Rates what is not yet rated. After that, it only replays."""
        if self.playing:
            self.stop()
        elif self.stage == "ready":
            self._start_take(self._unrated_from_s or 0.0)
        elif self.stage == "scoring":
            self._play(self._cursor_s, silence_s=0.15)

    def rate_again(self) -> None:
        """From the cursor, until it is stopped."""
        self.stop()
        if self.stage in ("ready", "scoring"):
            self._start_take(self._cursor_s)

    def seek(self, time_s: float) -> None:
        if self._take is None:
            self.stop()
            reach_s = self.clip.length_s - FRAME_S
            if self._unrated_from_s is not None:
                reach_s = self._unrated_from_s
            self._cursor_s = max(0.0, min(time_s, reach_s))

    def follow(self) -> None:
        if self.playing and not self._player.playing:
            self.stop()

    def stop(self) -> None:
        if not self.playing:
            return
        stopped_s, take = self.position_s, self._take
        self._silence()
        if take and (trace := take.until(stopped_s)):
            self._note("take", trace=trace)
        if self._unrated_from_s is None:
            self._cursor_s = stopped_s if not take and stopped_s < self.clip.length_s else 0.0

    def confirm(self) -> bool:
        """Give the dial's value as the overall score. True if that led on to the next turn."""
        if self.stage == "tail":
            self.stop()
        elif self.can_confirm:
            self._finish("score", score=None if self.practising else self.dial)
            return True
        return False

    def skip_practice(self) -> None:
        if self.practising:
            self._finish("score")

    def flag(self, reason: str) -> None:
        if self.job and not self.practising:
            self._finish("flag", text=reason)

    def undo(self) -> None:
        """The take in progress; or the last one; or, with none, the last turn's score or flag."""
        had_take = self._take is not None
        self._silence()
        if had_take:
            self._refresh()
            return
        earlier = self._jobs[: self._jobs.index(self.job) + 1] if self.job else self._jobs
        for job in reversed(earlier):
            if (entries := self._log.standing(job)) and entries[-1].kind != "imported":
                self._open(job)
                self._note("undo", text=entries[-1].id)
                self._done.discard(job)
                self.dial = self.dial if entries[-1].score is None else entries[-1].score
                return

    def _start_take(self, from_s: float) -> None:
        if self.dial is None:
            self.dial = float(self.rating.trace.at(np.array([from_s]))[0])
        self._take = _Take([from_s], [self.dial])
        self._play(max(0.0, from_s - _RUN_UP_S), TAIL_S)

    def _play(self, from_s: float, silence_s: float) -> None:
        self._player.play(sounds.clip(*self.clip, from_s, silence_s))
        self._played_from_s = from_s

    def _silence(self) -> None:
        self._player.stop()
        self._take = self._played_from_s = None

    def _finish(self, kind: Kind, score: float | None = None, text: str = "") -> None:
        assert self.job
        self._silence()
        self._note(kind, score, text)
        self._done.add(self.job)
        self._open_next()

    def _note(
        self, kind: Kind, score: float | None = None, text: str = "", trace: Trace | None = None
    ) -> None:
        assert self.job
        made_ms = now_ms(self._entries)
        try:
            self._log.add([Entry(new_id(), self.job, made_ms, kind, score, text, trace)])
        finally:
            self._refresh()

    def _open_next(self) -> None:
        """The study may have held a turn back, or cut it anew, since the list was made."""
        for job in [job for job in self._jobs if job not in self._done]:
            if job == self._practice or self._worklist.is_wanted(job):
                self._open(job)
                return
            self._jobs.remove(job)
        self._open(None)

    def _open(self, job: str | None) -> None:
        self.job, self.clip = job, _NO_CLIP
        with suppress(StresslabError):  # its message would name the study
            if job:
                self.clip = practice_clip() if self.practising else self._worklist.clip(job)
        self._refresh()

    def _refresh(self) -> None:
        self._entries = self._log.standing(self.job) if self.job else []
        self.rating: Rating = rating_from(self._entries)
        trace = self.rating.trace
        # Takes always join up, so the trace has no hole and only its end can fall short.
        rated_s = 0.0 if trace.is_empty else float(trace.times_s[-1])
        self._unrated_from_s = rated_s if rated_s < self.clip.length_s - FRAME_S / 2 else None
        self._cursor_s = self._unrated_from_s or 0.0
        self.dial = None
        if self._unrated_from_s is not None:
            self.dial = self.scale.at(0.5) if trace.is_empty else float(trace.values[-2])
