"""Taking turns from another tool's labels."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from study.annotation.project import Project
from study.annotation.records import Track, Turn
from study.exchange.tiers import UNNAMED_SPEAKER, Label, LabelTier
from workflows.annotation.cutting import (
    channel_name,
    held_if_over,
    new_turn,
    on_their_channels,
    picture_of,
)
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.placing import Placer
from workflows.wording import counted, listed

_SAME_TURN = 0.5  # a label that shares this much of its time with a turn is that turn, corrected
_SAME_SPEECH = 0.7  # tiers that share this much of their time are words and phrases, not speakers


def add_turns(
    project: Project, placer: Placer, path: Path, tiers: Sequence[LabelTier]
) -> list[str]:
    """They replace the detected turns, this file's earlier ones, and any that they correct."""
    by_media = _chosen(path, tiers, placer)
    tracks, turns, retired, said = [], [], [], []
    for chosen in by_media.values():
        labels = [label for tier in chosen for label in tier.labels if label.end_s > label.start_s]
        end_s = max(label.end_s for label in labels)
        track = placer.track_for(path, chosen[0], end_s, alone=len(by_media) == 1)
        existing = project.turns(track.id)
        settled = {job.turn for job in project.jobs_on(track.id) if job.settled}
        taken, replaced = _joined(_turns(project, track, labels, path.name), existing, settled)
        kept = {turn.id for turn in taken} | settled
        stale = (t for t in existing if t.source in ("", path.name) or t.id in replaced)
        retired += [turn for turn in stale if turn.id not in kept]
        tracks.append(track)
        turns += taken
        source = f", from {listed([tier.name for tier in chosen])}" * (len(tiers) > len(by_media))
        said.append(f"{path.name}: {counted(len(taken), 'turn')} for {track.name}{source}.")
    project.save(tracks=tracks, retired_turns=retired, turns=turns)
    for track in tracks:
        placer.names.note(track)
    return said or [f"{path.name} holds no turns."]


def _chosen(path: Path, tiers: Sequence[LabelTier], placer: Placer) -> dict[str, list[LabelTier]]:
    hints, by_media = placer.hints, defaultdict(list)
    usable = [t for t in tiers if any(label.end_s > label.start_s for label in t.labels)]
    for tier in usable:
        if len(usable) == 1 or (hints.wants(tier.name) if hints.only else not tier.dependent):
            by_media[tier.media].append(tier)
    names = listed(list(dict.fromkeys(tier.name for tier in usable)))
    if usable and not by_media and len({tier.name for tier in usable}) > 1:
        raise HintNeededError(f"{path} has no tier called {hints.only}; choose from {names}.")
    for chosen in by_media.values() if not hints.only else ():
        if _say_the_same(chosen):
            raise HintNeededError(
                f"The tiers of {path} ({names}) cover the same speech; say which holds the turns."
            )
    return by_media


def _say_the_same(tiers: Sequence[LabelTier]) -> bool:
    end_s = max(label.end_s for tier in tiers for label in tier.labels)
    times_s = np.linspace(0, end_s, 5000)
    covered = []
    for tier in tiers:
        starts_s, ends_s = np.sort([label[:2] for label in tier.labels], axis=0).T
        covered.append(starts_s.searchsorted(times_s) > ends_s.searchsorted(times_s))
    pairs = itertools.combinations(covered, 2)
    return any((one & other).sum() > _SAME_SPEECH * (one | other).sum() for one, other in pairs)


def _turns(project: Project, track: Track, labels: Sequence[Label], source: str) -> list[Turn]:
    own_words = re.compile(rf"turn|{re.escape(project.plan().brief.scale.name)} -?[\d.]+")
    turns = [
        new_turn(track, max(0.0, label.start_s), label.end_s)._replace(
            speaker=track.participant if label.speaker in ("", UNNAMED_SPEAKER) else label.speaker,
            text="" if own_words.fullmatch(label.text) else label.text,  # as an export wrote them
            source=source,
        )
        for label in labels
        if label.start_s < track.length_s
    ]
    if track.channels < 2:
        return turns
    placed = on_their_channels(turns, picture_of(project, track).peaks)
    return [turn._replace(speaker=turn.speaker or channel_name(turn.channel)) for turn in placed]


def _joined(
    incoming: Sequence[Turn], existing: Sequence[Turn], settled: set[str]
) -> tuple[list[Turn], set[str]]:
    """The turns to save, and the ids of those that they stand for or correct."""
    starts_s, ends_s = np.array([turn[2:4] for turn in existing]).reshape(-1, 2).T
    free, held = np.ones(len(existing), bool), [turn for turn in existing if turn.withheld]
    speakers = np.array([turn.speaker for turn in existing], object)
    named_here = np.isin(speakers, list({turn.speaker for turn in incoming} - {""}))
    taken = []
    for turn in incoming:
        shared_s = np.minimum(ends_s, turn.end_s) - np.maximum(starts_s, turn.start_s)
        alike = shared_s / (np.maximum(ends_s, turn.end_s) - np.minimum(starts_s, turn.start_s))
        unnamed = (speakers == "") | (turn.speaker == "") | (~named_here & (alike > 0.999))
        alike *= free & (unnamed | (speakers == turn.speaker))
        if alike.max(initial=0) > _SAME_TURN:
            old, free[alike.argmax()] = existing[alike.argmax()], False
            same_times = max(abs(old.start_s - turn.start_s), abs(old.end_s - turn.end_s)) < 0.002
            if same_times or old.id in settled:
                words = turn.speaker or old.speaker, turn.text or old.text
                taken.append(
                    old._replace(speaker=words[0], text=words[1], source=old.source or turn.source)
                )
                continue
            turn = turn._replace(dropped=old.dropped)
        taken.append(held_if_over(turn, held))
    return taken, {turn.id for turn, is_free in zip(existing, free, strict=True) if not is_free}
