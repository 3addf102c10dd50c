"""One file's ratings, cut to their turns, to be saved together or not at all."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from study.annotation.entries import Entry, now_ms, undoing
from study.annotation.project import Project
from study.annotation.records import Annotator, Job, Track, Turn, new_id, new_job
from study.annotation.trace import TAIL_S, Trace, frame_count
from study.errors import StresslabError
from study.exchange.tiers import UNNAMED_SPEAKER
from workflows.annotation.cutting import new_turn
from workflows.annotation.naming import key_of
from workflows.annotation.placing import Placer
from workflows.wording import counted, listed

_ONE_TRACE = "one trace"  # the source of a turn that is only as long as its longest trace


class RatingBatch:
    def __init__(self, project: Project, placer: Placer, path: Path) -> None:
        self._project, self._placer, self._path = project, placer, path
        self._annotators = {a.name.casefold(): a for a in project.annotators()}
        self._tracks: dict[str, Track] = {}
        self._turns: dict[str, list[Turn]] = {}
        self._standing: dict[str, dict[str, list[Entry]]] = defaultdict(dict)  # by turn and job
        self._raters: dict[str, Annotator] = {}
        self._new_turns: dict[str, Turn] = {}
        self._jobs: list[Job] = []
        self._entries: list[Entry] = []
        self._left_out: dict[str, int] = defaultdict(int)

    def add(self, track: Track, rater: str, role: str, trace: Trace) -> None:
        annotator = self._annotators.setdefault(rater.casefold(), Annotator(rater, active=False))
        self._raters[annotator.name] = annotator
        for turn in self._turns_of(track, role):
            part, count = trace.part(turn.start_s, turn.end_s + TAIL_S), frame_count(turn.length_s)
            if np.isnan(frames := part.frames(count)).all():
                continue
            job, standing = new_job(annotator.id, turn.id, -1), self._standing[turn.id]
            earlier = standing.get(job.id, [])
            alike = {other for other, entries in standing.items() if _holds(entries, frames)}
            if any(entry.kind != "imported" for entry in earlier):
                self._left_out["rated here already"] += 1
            elif job.id in alike:
                self._left_out["imported before"] += 1
                self._placer.claims.setdefault(job.id, self._path)
            elif alike and len(set(frames[~np.isnan(frames)])) > 3:
                self._left_out["a copy of another rater’s"] += 1
            elif (other := self._placer.claims.get(job.id, self._path)) != self._path:
                raise StresslabError(
                    f"{other} and {self._path} both hold {rater}’s rating of {track.name}; name"
                    " each file for its rater."
                )
            else:
                entry = Entry(new_id(), job.id, now_ms(earlier), "imported", trace=part)
                self._entries += [*undoing(earlier), entry]
                self._jobs.append(job)

    def save(self) -> str:
        """Returns what was done."""
        self._project.save(
            tracks=list(self._tracks.values()),
            turns=list(self._new_turns.values()),
            annotators=list(self._raters.values()),
            jobs=self._jobs,
            entries=self._entries,
        )
        self._placer.claims |= {job.id: self._path for job in self._jobs}
        for track in self._tracks.values():
            self._placer.names.note(track)
        where = listed([track.name for track in self._tracks.values()], 3)
        left_out = "".join(f"; {count:,} {why}" for why, count in self._left_out.items())
        who = listed(list(self._raters))
        return f"{counted(len(self._jobs), 'rating')} of {where} by {who}{left_out}"

    def _turns_of(self, track: Track, role: str) -> list[Turn]:
        """Those of the speaker that the trace is for."""
        if track.id not in self._turns:
            self._turns[track.id] = self._project.turns(track.id)
            jobs = {job.id: job.turn for job in self._project.jobs_on(track.id)}
            for job, entries in self._project.log.standing_by_job(list(jobs)).items():
                self._standing[jobs[job]][job] = entries
        turns, earlier = self._turns[track.id], self._tracks.get(track.id, track)
        self._tracks[track.id] = track = max(track, earlier, key=lambda t: t.length_s)
        role = "" if role == UNNAMED_SPEAKER else role
        speakers = {name for name in {t.speaker for t in turns} if key_of(name) == key_of(role)}
        own = [turn for turn in turns if turn.speaker in speakers]
        if all(turn.source == _ONE_TRACE for turn in turns) and not (turns and track.channels):
            whole = own[0] if own else new_turn(track, 0.0, track.length_s)
            whole = whole._replace(end_s=track.length_s, speaker=role, source=_ONE_TRACE)
            turns[:] = [*(turn for turn in turns if turn.id != whole.id), whole]
            self._new_turns[whole.id] = whole
            return [whole]
        several = len(self._placer.roles - {"", UNNAMED_SPEAKER}) > 1 or track.channels > 1
        if role and not own and several and key_of(role) not in map(key_of, track.stem.split(".")):
            raise StresslabError(
                f"{self._path} rates the {role}, and no speaker of {track.name} is called that;"
                " name its speakers in Prepare."
            )
        return own if own and (role or len(self._placer.roles) > 1) else turns


def _holds(entries: list[Entry], frames: np.ndarray) -> bool:
    trace = entries[-1].trace if entries[-1].kind == "imported" else None
    return bool(trace and np.allclose(trace.frames(len(frames)), frames, equal_nan=True))
