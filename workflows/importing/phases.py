"""The steps and ratings that a `labels.csv` gives to the recordings that it names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from processing.baselines import RESTING, WINDOW_S
from study.errors import StresslabError
from study.events import Condition, Event
from study.formats.source import unique
from study.signals import Span

LABELS_NAME = "labels.csv"
_SEXES = {"f": "female", "m": "male"}


@dataclass(frozen=True)
class Phase:
    file: Path
    person: str
    sex: str | None
    title: str
    span: Span  # (0, 0) for the whole recording
    condition: Condition
    label: float | None
    rating: int | None


def read_phases(path: Path, rating_ends: Span | None) -> dict[str, list[Phase]]:
    """By `key_of` their file, in order of time."""
    from study.labels import AROUSAL, PERSON, SELF_REPORT, STRESS, LabelsTable  # it brings pandas

    table = LabelsTable(path)
    labels = ratings = np.full(len(table.files), np.nan)
    says_condition = False
    if table.has(SELF_REPORT):
        ratings = table.shares(SELF_REPORT, rating_ends).values
    if table.has(STRESS):
        stress = table.shares(STRESS, None if table.has(SELF_REPORT) else rating_ends)
        # On a wider scale than 0 to 1, it is what someone said and not what the task was.
        if stress.ends[1] > 2 and not table.has(SELF_REPORT):
            ratings = stress.values
        else:
            labels, says_condition = stress.values, True
    elif table.has(AROUSAL):
        labels = table.shares(AROUSAL).values
    people = table.people() if table.has(PERSON) else table.words(PERSON)
    by_file = defaultdict(list)
    rows = table.files, people, table.words(["sex"]), table.tasks, table.spans, labels, ratings
    for file, person, sex, title, span, label, rating in zip(*rows, strict=True):
        by_file[key_of(file)].append(
            Phase(
                file,
                person,
                _SEXES.get(sex[:1].lower()),
                title or "Phase",
                span,
                _condition(title, label if says_condition else None),
                None if math.isnan(label) else float(label),
                None if math.isnan(rating) else round(100 * rating),
            )
        )
    return {key: sorted(own, key=lambda phase: phase.span) for key, own in by_file.items()}


def key_of(file: Path) -> str:
    return str(file.resolve()).casefold()


def step_events(phases: Sequence[Phase], length_s: float, *, spoken: bool) -> Iterator[Event]:
    """The first rest is the baseline."""
    rests = [p for p in phases if RESTING.match(p.title)] or [p for p in phases if p.label == 0]
    names = (
        re.sub(r"\W+", "-", phase.title.lower())[:36].strip("-") or "phase" for phase in phases
    )
    for phase, name in zip(phases, unique(names, "{}-{}"), strict=True):
        start_s, end_s = phase.span[0], phase.span[1] or length_s
        if end_s > length_s + WINDOW_S:
            raise StresslabError(
                f"{phase.title} runs to {end_s:.0f} s, but {phase.file.name} ends at"
                f" {length_s:.0f} s; check its times and the file’s rate."
            )
        facts = {"name": name, "title": phase.title, "kind": "imported", "label": phase.label}
        is_baseline = bool(rests) and phase is rests[0]
        facts |= {"condition": phase.condition, "baseline": "silent" if is_baseline else None}
        yield Event(start_s, "step_start", facts | {"microphone": spoken})
        yield Event(end_s, "step_end", {"name": name, "outcome": "completed"})
        if phase.rating is not None:
            yield Event(end_s, "rating", {"step": name, "scale": "stress", "value": phase.rating})


def _condition(title: str, stress: float | None) -> Condition:
    if stress is None:
        return "rest" if RESTING.match(title) else "neutral"
    if math.isnan(stress):
        return "exercise"
    return "rest" if stress == 0 else "stress" if stress > 0.5 else "neutral"
