"""Examples from a `labels.csv`: a row for each phase of a recording, or for each clip of speech."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from processing.baselines import WINDOW_S
from processing.features.body import SUPPORTED
from processing.features.voice import functional_names
from processing.speech import RATE_HZ
from processing.voice_scoring import baseline_of, measured
from study.audio import open_audio_file, resampled
from study.errors import StresslabError
from study.exchange.sheet import read_sheet
from study.exchange.tiers import FormatError
from study.formats import AUDIO_SUFFIXES, open_recording
from study.formats.cells import CellError, numbers, seconds
from study.formats.channels import Label
from study.signals import Floats, Samples, Span
from workflows.training.phases import Found, Phase, Resting, examples_in, resting_in

# By role, the headings that may stand for it. The first that a table has is taken.
_HEADINGS = {
    "file": ("file", "filename", "recording", "path"),
    "person": ("subject", "participant", "speaker", "person"),
    "task": ("phase", "task", "step", "condition", "label"),
    "start": ("start",),
    "end": ("end",),
    "label": ("stress", "arousalclassderived", "arousal", "selfreport"),
}
_WORDS = {
    "high": "1",
    "yes": "1",
    "true": "1",
    "stress": "1",
    "low": "0",
    "no": "0",
    "false": "0",
    "rest": "0",
}
_RESTING = re.compile("neutral|baseline|rest|sitting")
_LONGEST_CLIP_S = 30
BASELINE_CLIPS = 4

Row = tuple[Path, Phase]  # a clip's phase has no length, and one with no label has NaN


def read_labels(
    path: Path, label_column: str = "", ends: Span | None = None
) -> tuple[list[Row], str]:
    """The rows, and what their labels are."""
    try:
        return _rows(path, *read_sheet(path), label_column, ends)
    except (FormatError, CellError) as error:
        line = error.row if isinstance(error, CellError) else error.line
        raise StresslabError(f"In {path}{f', line {line}' if line else ''}, {error}.") from error


def tasks_for(rows: Sequence[Row]) -> list[Callable[[], Found]]:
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
    tasks: list[Callable[[], Found]] = [partial(_from_clips, own) for own in speakers.values()]
    return tasks + [partial(_from_recordings, own) for own in recordings.values()]


def clip_sound(path: Path) -> Samples:
    audio = open_audio_file(path)
    if audio.length_s > 120:
        raise StresslabError(f"{path} is too long for one utterance; give its start_s and end_s.")
    mixed = (block.mean(axis=1) for block in audio.blocks())
    return np.concatenate(list(resampled(mixed, audio.rate_hz, RATE_HZ)))


def split_baseline(clips: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """A speaker's first four neutral clips, and their other clips that have a label."""
    resting = [clip for clip in clips if _RESTING.match(clip[1].task)][:BASELINE_CLIPS]
    return resting, [clip for clip in clips if clip not in resting and not np.isnan(clip[1].label)]


def _from_clips(clips: Sequence[Row]) -> Found:
    resting, others = split_baseline(clips)
    baseline, found = baseline_of([measured(clip_sound(path)) for path, _ in resting]), Found()
    for path, phase in others:
        values = measured(clip_sound(path))[0]
        values = np.full(len(functional_names()), np.nan) if values is None else values
        found.voice.append(phase.example(path, 0, values, baseline))
    return found


def _from_recordings(rows: Sequence[Row]) -> Found:
    """One person's. A recording with no rest in it borrows the baseline of their first that has."""
    by_file, found = defaultdict(list), Found()
    for path, phase in sorted(rows, key=lambda row: row[1].stretches[0]):
        by_file[path].append(phase)
    borrowed: Resting = np.full(len(SUPPORTED), np.nan), None
    baselines = {path: _take_baseline(path, phases) for path, phases in by_file.items()}
    for index, path in enumerate(sorted(by_file, key=lambda path: baselines[path] is None)):
        with open_recording(path) as recording:
            if (last := by_file[path][-1]).stretches[0][1] > recording.end_s() + WINDOW_S:
                raise StresslabError(
                    f"{last.task} runs on long after {path} ends; check its times."
                )
            resting = resting_in(recording, span) if (span := baselines[path]) else borrowed
            borrowed = borrowed if index else resting
            labelled = [phase for phase in by_file[path] if not np.isnan(phase.label)]
            found.extend(examples_in(recording, labelled, resting))
    return found


def _take_baseline(path: Path, phases: list[Phase]) -> Span | None:
    """The first minute of the first rest, which is cut from its phase so that it is not judged."""
    for before, after in itertools.pairwise(phases):
        if after.stretches[0][0] < before.stretches[0][1] - 1:
            raise StresslabError(
                f"{before.task} and {after.task} of {path} overlap; correct their times."
            )
    rests = [p for p in phases if _RESTING.match(p.task)] or [p for p in phases if p.label == 0]
    if not rests:
        return None
    start_s, end_s = rests[0].stretches[0]
    spare_s = end_s - start_s - WINDOW_S
    until_s = start_s + min(WINDOW_S, spare_s if spare_s >= 45 else end_s - start_s)
    phases[phases.index(rests[0])] = replace(rests[0], stretches=[(until_s, end_s)])
    return start_s, until_s


def _rows(
    path: Path, cells: pd.DataFrame, decimal_comma: bool, label_column: str, ends: Span | None
) -> tuple[list[Row], str]:
    wanted = _HEADINGS | ({"label": (Label.parse(label_column).name,)} if label_column else {})
    for line in cells.index[:100]:
        headings = {
            (h := Label.parse(str(text))).name: (c, h)
            for c, text in cells.loc[line].dropna().items()
        }
        places = {
            role: next((headings[n] for n in names if n in headings), None)
            for role, names in wanted.items()
        }
        if places["file"]:
            break
    columns = {
        role: (cells.loc[line + 1 :, place[0]], place[1]) for role, place in places.items() if place
    }
    needed = {"file": "file", "person": "subject", "label": label_column or "stress"}
    needed |= {"start": "start_s", "end": "end_s"} if {"start", "end"} & set(columns) else {}
    for role in (role for role in needed if role not in columns):
        raise FormatError(f"there is no {needed[role]} column; add one")
    files, people = (_words(*columns[role], needed=True) for role in ("file", "person"))
    tasks = _words(*columns["task"]) if "task" in columns else [""] * len(files)
    labels, about = _labels(*columns["label"], decimal_comma, ends)
    spans = np.zeros((len(files), 2))
    if "start" in columns:
        spans = np.transpose(
            [seconds(*columns[r], decimal_comma=decimal_comma) for r in ("start", "end")]
        )
        for bad in columns["start"][0].index[
            ~((spans[:, 0] >= 0) & (spans[:, 0] < spans[:, 1]) & (spans[:, 1] < 3e6))
        ]:
            raise FormatError("the phase does not have a start before its end; correct it", bad)
    return [
        (
            path.parent / file.replace("\\", "/"),
            Phase(person.casefold(), task.casefold(), label, [(span[0], span[1])]),
        )
        for file, person, task, label, span in zip(
            files, people, tasks, labels.tolist(), spans.tolist(), strict=True
        )
    ], about


def _words(cells: pd.Series, heading: Label, *, needed: bool = False) -> list[str]:
    for line in cells.index[cells.isna()] if needed else ():
        raise FormatError(f"{heading.text} is empty; fill it in or remove the row", line)
    return [word.strip() for word in cells.fillna("")]


def _labels(
    cells: pd.Series, heading: Label, decimal_comma: bool, ends: Span | None
) -> tuple[Floats, str]:
    named = cells.map(lambda cell: _WORDS.get(cell.strip().lower(), cell), na_action="ignore")
    values = numbers(named, heading, decimal_comma=decimal_comma)
    if not len(known := values[~np.isnan(values)]):
        raise FormatError(f"the column {heading.text} is empty; fill it in, or name another")
    low, high = ends or _usual_range(known, heading)
    shares = (values - low) / (high - low)
    for line in cells.index[(shares < 0) | (shares > 1)]:
        raise FormatError(
            f"{heading.text} is not from {low:g} to {high:g}; correct or empty it", line
        )
    return shares, f"the labels in {heading.text} ({low:g} to {high:g})"


def _usual_range(values: Floats, heading: Label) -> Span:
    """By most of the labels, so that a code for a missing value is refused and not believed."""
    if set(values.tolist()) == {1, 2}:
        return 1, 2
    most = np.percentile(values, 90, method="lower" if len(values) > 10 else "higher")
    if 1 < most <= 10 and values.max() <= 7:
        raise FormatError(
            f"{heading.text} could run to 5, 7 or 10; give its range, or put it on 0 to 100"
        )
    return 0, next((top for top in (1, 10) if most <= top), 100)
