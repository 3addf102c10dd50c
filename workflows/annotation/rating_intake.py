"""Taking continuous ratings from another tool's traces."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from study.annotation.entries import Entry
from study.annotation.project import Project
from study.annotation.records import Annotator, Job, Scale, Track, Turn, new_id
from study.annotation.trace import TAIL_S, Trace, frame_count
from study.exchange.tiers import MERGED_RATERS, UNNAMED_ENDS, TraceTier
from workflows.annotation.cutting import new_turn
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.naming import words_of
from workflows.annotation.placing import Placer
from workflows.wording import counted, listed


def add_ratings(
    project: Project, placer: Placer, path: Path, tiers: Sequence[TraceTier]
) -> list[str]:
    """Each trace is cut to its recording's turns; a recording with none becomes one turn."""
    scale = project.plan().brief.scale
    tiers = [_as_nova_names_it(path, tier, scale) for tier in tiers]
    tiers = [t for t in tiers if t.rater not in MERGED_RATERS and not t.trace.is_empty]
    if not tiers:
        return [f"{path.name} holds no rater’s ratings."]
    if len(raters := list(dict.fromkeys(tier.rater for tier in tiers))) > 1:
        tiers = [tier for tier in tiers if placer.hints.wants(tier.rater)]
        if not tiers:
            raise HintNeededError(f"{path} has no such rater; choose from {listed(raters)}.")
    scale = _scale_for(project, path, tiers[0], placer)
    batch, alone = _Batch(project), len({tier.media for tier in tiers}) == 1
    for tier in tiers:
        trace = _on_scale(path, tier, scale, placer)
        last_rated_s = trace.times_s[np.flatnonzero(~np.isnan(trace.values))[-1] + 1]
        track = placer.track_for(path, tier, float(last_rated_s), alone=alone)
        batch.add(
            track,
            placer.rater_for(path, replace(tier, name=tier.name or scale.name), track),
            tier.speaker,
            trace,
        )
    about_scale = ""
    if scale != (brief := project.plan().brief).scale:
        project.change_plan(brief=brief.model_copy(update={"scale": scale}))
        about_scale = (
            f" The study now uses its scale: {scale.name}, {scale.low:g} to {scale.high:g}."
        )
    elif (ends := placer.hints.ends or tiers[0].ends) and ends != (scale.low, scale.high):
        about_scale = f" Its {ends[0]:g} to {ends[1]:g} became {scale.low:g} to {scale.high:g}."
    new = batch.save()
    for track in batch.tracks.values():
        placer.names.note(track)
    who, where = listed(list(batch.raters)), listed([t.name for t in batch.tracks.values()], 3)
    if not batch.entries:
        return [f"{path.name}: {who} rated no turn of {where} that they have not rated here."]
    known = f", of which {len(batch.entries) - new:,} came before" * (new < len(batch.entries))
    ratings = counted(len(batch.entries), "rating")
    return [f"{path.name}: {ratings} of {where} by {who}{known}.{about_scale}"]


def _as_nova_names_it(path: Path, tier: TraceTier, scale: Scale) -> TraceTier:
    """NOVA's CSV keeps scheme, role and annotator only in the file's name, with dots between."""
    parts = path.stem.split(".")
    if tier.rater or len(parts) != 3 or parts[0].casefold() != scale.name.casefold():
        return tier
    return replace(tier, name=parts[0], speaker=parts[1], rater=parts[2])


def _scale_for(project: Project, path: Path, tier: TraceTier, placer: Placer) -> Scale:
    """The project's; or the file's, if nobody has chosen one or begun to use it."""
    scale = project.plan().brief.scale
    ours, theirs = scale.name.casefold(), tier.name.casefold()
    differs = (tier.name and ours not in theirs) or tier.end_labels != UNNAMED_ENDS
    if tier.ends and differs and scale == Scale() and not project.scale_is_in_use():
        name, low_label, high_label = (w[:60] for w in (tier.name or "rating", *tier.end_labels))
        low, high = tier.ends
        if not project.jobs():
            return Scale(name=name, low=low, high=high, low_label=low_label, high_label=high_label)
    if not (placer.hints.ends or ours in theirs or theirs in ours):
        raise HintNeededError(
            f"{path} rates {tier.name}, and this study {scale.name}; if they are the same, give the"
            " file’s range."
        )
    return scale


def _on_scale(path: Path, tier: TraceTier, scale: Scale, placer: Placer) -> Trace:
    values = tier.trace.values
    least, greatest = np.nanmin(values), np.nanmax(values)
    ends = placer.hints.ends or tier.ends
    low, high = ends or (scale.low, scale.high)
    slack = 0.01 * abs(high - low)
    outside = least < min(low, high) - slack or greatest > max(low, high) + slack
    # Ratings from 0 to 1, or 1 to 9, also fit between 0 and 100.
    too_small = not ends and 0 < max(-least, greatest) <= scale.width / 10
    if outside or too_small:
        stated = (
            f"its range of {low:g} to {high:g}" if ends else f"this study’s {low:g} to {high:g}"
        )
        raise HintNeededError(
            f"The ratings in {path} run from {least:g} to {greatest:g}, which does not suit"
            f" {stated}; give the range that they were made on."
        )
    if (low, high) != (scale.low, scale.high):
        values = scale.low + (values - low) * (scale.width / (high - low))
    return replace(tier.trace, values=values.clip(scale.low, scale.high))


class _Batch:
    """One file's ratings, which are saved together or not at all."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._annotators = {a.name.casefold(): a for a in project.annotators()}
        self._turns: dict[str, list[Turn]] = {}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._new_turns: list[Turn] = []
        self._new_jobs: list[Job] = []
        self.tracks: dict[str, Track] = {}
        self.raters: dict[str, Annotator] = {}
        self.entries: list[Entry] = []

    def add(self, track: Track, rater: str, speaker: str, trace: Trace) -> None:
        annotator = self._annotators.setdefault(rater.casefold(), Annotator(rater, active=False))
        self.raters[annotator.name] = annotator
        turns = self._turns_of(track)
        roles = {name for name in {t.speaker for t in turns} if words_of(name) == words_of(speaker)}
        for turn in [turn for turn in turns if speaker and turn.speaker in roles] or turns:
            part = trace.part(turn.start_s, turn.end_s + TAIL_S)
            if np.isnan(part.frames(frame_count(turn.length_s))).all():
                continue
            if (job := self._jobs.get((annotator.id, turn.id))) is None:
                job = self._jobs[annotator.id, turn.id] = Job(new_id(), annotator.id, turn.id, -1)
                self._new_jobs.append(job)
            elif job.begun and self._project.log.standing(job.id)[0].kind != "imported":
                continue  # what was rated here is kept
            content = job.id.encode() + part.times_s.tobytes() + part.values.tobytes()
            token, now_ms = hashlib.sha256(content).hexdigest()[:16], time.time_ns() // 10**6
            self.entries.append(Entry(token, job.id, now_ms, "imported", trace=part))

    def save(self) -> int:
        return self._project.save(
            tracks=list(self.tracks.values()),
            turns=self._new_turns,
            annotators=list(self.raters.values()),
            jobs=self._new_jobs,
            entries=self.entries,
        )

    def _turns_of(self, track: Track) -> list[Turn]:
        if track.id not in self._turns:
            self._turns[track.id] = self._project.turns(track.id)
            jobs = self._project.jobs_on(track.id)
            self._jobs |= {(job.annotator, job.turn): job for job in jobs if not job.repeat}
        turns = self._turns[track.id]
        earlier = self.tracks.get(track.id, track)
        self.tracks[track.id] = track = max(track, earlier, key=lambda t: t.length_s)
        # With no sound to say how long it is, that one turn is as long as its longest trace.
        if not turns or (len(turns) == 1 and not (track.channels or turns[0].edited)):
            whole = turns.pop() if turns else new_turn(track, 0.0, track.length_s)
            turns.append(whole._replace(end_s=track.length_s))
            self._new_turns += turns
        return turns
