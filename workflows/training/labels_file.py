"""Examples from a `labels.csv`: a row for each phase of a recording, or for each clip of speech."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from processing.baselines import WINDOW_S
from processing.features.voice import functional_names
from processing.speech import RATE_HZ
from processing.voice_scoring import baseline_of, measured
from study.audio import open_audio_file, resampled
from study.errors import StresslabError
from study.exchange.sheet import read_sheet
from study.exchange.tiers import FormatError
from study.formats import open_recording
from study.formats.cells import CellError, numbers, seconds
from study.formats.channels import Label
from study.signals import Floats, Samples
from workflows.training.phases import Found, Phase, examples_in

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
_RESTING_TASKS = ("neutral", "baseline", "rest")
BASELINE_CLIPS = 4

Row = tuple[Path, Phase]  # a clip's phase has no length, and one with no label has NaN


def read_labels(path: Path, label_column: str = "") -> tuple[list[Row], str]:
    """The rows, and what their labels are."""
    try:
        return _rows(path, *read_sheet(path), label_column)
    except (FormatError, CellError) as error:
        line = error.row if isinstance(error, CellError) else error.line
        raise StresslabError(f"In {path}{f', line {line}' if line else ''}, {error}.") from error


def tasks_for(rows: Sequence[Row]) -> list[Callable[[], Found]]:
    recordings, speakers = defaultdict(list), defaultdict(list)
    for path, phase in rows:
        if phase.stretches[0][1]:
            recordings[path].append(phase)
        else:
            speakers[phase.person].append((path, phase))
    tasks: list[Callable[[], Found]] = [partial(_from_clips, own) for own in speakers.values()]
    return tasks + [partial(_from_recording, *entry) for entry in recordings.items()]


def clip_sound(path: Path) -> Samples:
    audio = open_audio_file(path)
    if audio.length_s > 120:
        raise StresslabError(f"{path} is too long for one utterance; give its start_s and end_s.")
    mixed = (block.mean(axis=1) for block in audio.blocks())
    return np.concatenate(list(resampled(mixed, audio.rate_hz, RATE_HZ)))


def split_baseline(clips: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """A speaker's first four neutral clips, and their other clips that have a label."""
    resting = [clip for clip in clips if clip[1].task in _RESTING_TASKS][:BASELINE_CLIPS]
    return resting, [clip for clip in clips if clip not in resting and not np.isnan(clip[1].label)]


def _from_clips(clips: Sequence[Row]) -> Found:
    resting, others = split_baseline(clips)
    baseline, found = baseline_of([measured(clip_sound(path)) for path, _ in resting]), Found()
    for path, phase in others:
        values = measured(clip_sound(path))[0]
        values = np.full(len(functional_names()), np.nan) if values is None else values
        found.voice.append(phase.example(path, 0, values, baseline))
    return found


def _from_recording(path: Path, phases: list[Phase]) -> Found:
    """The baseline, which is not judged, is the first phase's first minute, whatever its label."""
    phases = sorted(phases, key=lambda phase: phase.stretches[0])
    start_s, end_s = phases[0].stretches[0]
    spare_s = end_s - start_s - WINDOW_S
    baseline = start_s, start_s + min(WINDOW_S, spare_s if spare_s >= 45 else end_s - start_s)
    for before, after in itertools.pairwise(phases):
        if after.stretches[0][0] < before.stretches[0][1] - 1:
            raise StresslabError(
                f"The phases {before.task} and {after.task} of {path} overlap; correct their times."
            )
    phases[0] = replace(phases[0], stretches=[(baseline[1], end_s)])
    with open_recording(path) as recording:
        if phases[-1].stretches[0][0] > recording.end_s():
            raise StresslabError(
                f"{phases[-1].task} begins after {path} ends; check the labels’ times."
            )
        return examples_in(recording, [p for p in phases if not np.isnan(p.label)], baseline)


def _rows(
    path: Path, cells: pd.DataFrame, decimal_comma: bool, label_column: str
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
    labels, about = _labels(*columns["label"], decimal_comma)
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


def _labels(cells: pd.Series, heading: Label, decimal_comma: bool) -> tuple[Floats, str]:
    named = cells.map(lambda cell: _WORDS.get(cell.strip().lower(), cell), na_action="ignore")
    values = numbers(named, heading, decimal_comma=decimal_comma)
    for line in cells.index[(values < 0) | (values > 100)]:
        raise FormatError(f"{heading.text} is not from 0 to 100; correct or empty it", line)
    top = next(top for top in (1, 10, 100) if not (values > top).any())
    return values / top, f"the labels in {heading.text} (0 to {top})"
