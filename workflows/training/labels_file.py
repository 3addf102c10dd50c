"""Examples from a `labels.csv`: a row for each phase of a recording, or for each clip of speech."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from processing.baselines import RESTING, WINDOW_S, first_part
from processing.features.body import SUPPORTED
from processing.features.voice import utterance_names
from processing.speech import RATE_HZ
from processing.voice_scoring import baseline_of, measured
from study.audio import open_audio_file
from study.errors import StresslabError
from study.formats import AUDIO_SUFFIXES, open_recording
from study.labels import AROUSAL, SELF_REPORT, STRESS, LabelsTable
from study.signals import Samples, Span
from workflows.training.phases import Found, Phase, Resting, Wanted, examples_in, resting_in

_LONGEST_CLIP_S = 30
BASELINE_CLIPS = 4

Row = tuple[Path, Phase]  # a clip's phase has no length, and one with no label has NaN


def read_labels(
    path: Path, label_column: str = "", ends: Span | None = None
) -> tuple[list[Row], str]:
    """The rows, and what their labels are."""
    table = LabelsTable(path)
    people = table.people()
    names = [label_column] if label_column else (*STRESS, *AROUSAL, *SELF_REPORT)
    labels, heading, (low, high) = table.shares(names, ends)
    rows = zip(table.files, people, table.tasks, labels.tolist(), table.spans, strict=True)
    return [
        (file, Phase(person.casefold(), task.casefold(), label, [span]))
        for file, person, task, label, span in rows
    ], f"the labels in {heading} ({low:g} to {high:g})"


def tasks_for(rows: Sequence[Row], wanted: Wanted) -> list[Callable[[], Found]]:
    recordings, speakers = (defaultdict[str, list[Row]](list) for _ in range(2))
    uses = Counter(path for path, _ in rows)
    for path, phase in rows:
        is_sound, end_s = path.suffix.lower() in AUDIO_SUFFIXES, phase.stretches[0][1]
        if not (is_sound or end_s):
            raise StresslabError(
                f"{path.name} is not a clip of speech; give its start_s and end_s."
            )
        is_clip = is_sound and uses[path] == 1 and end_s <= _LONGEST_CLIP_S
        (speakers if is_clip or not end_s else recordings)[phase.person].append((path, phase))
    tasks: list[Callable[[], Found]] = [
        partial(_from_clips, own, wanted) for own in speakers.values()
    ]
    return tasks + [partial(_from_recordings, own, wanted) for own in recordings.values()]


def clip_sound(path: Path) -> Samples:
    audio = open_audio_file(path)
    if audio.length_s > 120:
        raise StresslabError(f"{path} is too long for one utterance; give its start_s and end_s.")
    return np.concatenate(list(audio.mono(RATE_HZ)))


def split_baseline(clips: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """A speaker's first four neutral clips, and their other clips that have a label."""
    resting = [clip for clip in clips if RESTING.match(clip[1].task)][:BASELINE_CLIPS]
    return resting, [clip for clip in clips if clip not in resting and not np.isnan(clip[1].label)]


def _from_clips(clips: Sequence[Row], wanted: Wanted) -> Found:
    resting, others = split_baseline(clips)
    baseline = baseline_of([measured(clip_sound(path), wanted.embedding) for path, _ in resting])
    found = Found()
    for path, phase in others:
        values = measured(clip_sound(path), wanted.embedding)[0]
        values = (
            np.full(len(utterance_names(wanted.embedding)), np.nan) if values is None else values
        )
        found.voice.append(phase.example(path, 0, values, baseline))
    return found


def _from_recordings(rows: Sequence[Row], wanted: Wanted) -> Found:
    """One person's. A recording with no rest in it borrows the baseline of their first that has."""
    by_file, found = defaultdict(list), Found()
    for path, phase in sorted(rows, key=lambda row: row[1].stretches[0]):
        by_file[path].append(phase)
    borrowed: Resting = np.full(len(SUPPORTED), np.nan), None
    baselines = {
        path: _take_baseline(phases, wanted.baseline_s) for path, phases in by_file.items()
    }
    for index, path in enumerate(sorted(by_file, key=lambda path: baselines[path] is None)):
        with open_recording(path) as recording:
            if (last := by_file[path][-1]).stretches[0][1] > recording.end_s() + WINDOW_S:
                raise StresslabError(
                    f"{last.task} runs on long after {path} ends; check its times."
                )
            resting = resting_in(recording, span, wanted) if (span := baselines[path]) else borrowed
            borrowed = borrowed if index else resting
            labelled = [phase for phase in by_file[path] if not np.isnan(phase.label)]
            found.extend(examples_in(recording, labelled, resting, wanted))
    return found


def _take_baseline(phases: list[Phase], length_s: float) -> Span | None:
    """The start of the first rest, which is cut from its phase so that it is not judged."""
    rests = [p for p in phases if RESTING.match(p.task)] or [p for p in phases if p.label == 0]
    if not rests:
        return None
    start_s, until_s = first_part(*rests[0].stretches[0], length_s)
    end_s = rests[0].stretches[0][1]
    phases[phases.index(rests[0])] = replace(rests[0], stretches=[(until_s, end_s)])
    return start_s, until_s
