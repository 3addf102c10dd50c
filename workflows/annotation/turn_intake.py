"""Taking turns from another tool's labels."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from study.annotation.project import Project
from study.annotation.records import Track, Turn
from study.annotation.track_files import COLUMN_S
from study.exchange.tiers import UNNAMED_SPEAKER, Label, LabelTier
from workflows.annotation.cutting import new_turn, picture_of
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.placing import Placer
from workflows.wording import counted, listed

_SAME_SPEECH = 0.7  # tiers that share this much of their time are words and phrases, not speakers


def add_turns(
    project: Project, placer: Placer, path: Path, tiers: Sequence[LabelTier]
) -> list[str]:
    """They replace the turns that were found automatically and that nobody has touched."""
    by_media = _chosen(path, tiers, placer)
    tracks, turns, retired, said = [], [], [], []
    for chosen in by_media.values():
        labels = [label for tier in chosen for label in tier.labels if label.end_s > label.start_s]
        end_s = max(label.end_s for label in labels)
        track = placer.track_for(path, chosen[0], end_s, alone=len(by_media) == 1)
        existing = project.turns(track.id)
        taken = list(_turns(project, track, labels, existing))
        kept = {turn.id for turn in taken} | {
            j.turn for j in project.jobs_on(track.id) if j.settled
        }
        retired += [turn for turn in existing if not (turn.edited or turn.id in kept)]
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


def _turns(
    project: Project, track: Track, labels: Sequence[Label], existing: Sequence[Turn]
) -> Iterator[Turn]:
    """A label with the times of a turn that is here already stands for that turn."""
    by_times = defaultdict(list)
    for turn in reversed(existing):
        by_times[round(turn.start_s, 3), round(turn.end_s, 3)].append(turn)
    peaks = picture_of(project, track).peaks if track.channels > 1 else np.zeros((0, 1))
    for label in labels:
        if label.start_s >= track.length_s:
            continue
        loudness = peaks[int(label.start_s / COLUMN_S) : int(label.end_s / COLUMN_S) + 1].sum(
            axis=0
        )
        turn = new_turn(track, max(0.0, label.start_s), label.end_s, int(loudness.argmax()))
        if same := by_times[round(turn.start_s, 3), round(turn.end_s, 3)]:
            turn = same.pop()
        speaker = turn.speaker if label.speaker in ("", UNNAMED_SPEAKER) else label.speaker
        yield turn._replace(speaker=speaker, text=label.text or turn.text, edited=True)
