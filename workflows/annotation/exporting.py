"""Writing a project out for other tools. A new format is one function and one line in the table."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from study.annotation.project import Project
from study.annotation.records import Scale
from study.annotation.trace import FRAME_S, Trace, frame_count
from study.copying import filling
from study.documents import check_empty, saving_in
from study.errors import StresslabError
from study.exchange import audacity, elan, nova, rttm, textgrid
from study.exchange.tiers import MERGED_RATERS, UNNAMED_SPEAKER, Label, LabelTier, TraceTier
from study.handouts import note_handout
from study.progress import Progress, unwatched, watched
from study.signals import Floats
from study.text import file_name
from workflows.annotation.results import Results, TurnResult, results_of
from workflows.annotation.tidy import TABLES, write_table
from workflows.annotation.usable import usable_for

# Is given the path of a recording's file or folder, without an ending, and that recording's turns.
_TrackWriter = Callable[[Path, Sequence[TurnResult], Scale], None]


def _labels(turns: Sequence[TurnResult], scale: Scale) -> LabelTier:
    labels = []
    for result in turns:
        turn, merged = result.turn, result.merged
        text = f"{scale.name} {scale.show(merged.score)}" if merged else ""
        labels.append(Label(turn.start_s, turn.end_s, turn.speaker, turn.text or text))
    return LabelTier("turns", labels, turns[0].track.name, length_s=turns[0].track.length_s)


def _traces(turns: Sequence[TurnResult], scale: Scale) -> Iterator[TraceTier]:
    """Over the whole recording, for each speaker and rater, and NaN between their turns."""
    count = frame_count(turns[0].track.length_s)
    parts: dict[tuple[str, str], list[tuple[float, Floats]]] = defaultdict(list)
    for result in turns:
        if (rated := result.rated) and (merged := result.merged):
            names = [*rated.raters, *MERGED_RATERS]
            for name, row in zip(
                names, [*rated.traces, merged.plain, merged.corrected], strict=True
            ):
                key = result.turn.speaker or UNNAMED_SPEAKER, name
                parts[key].append((result.turn.start_s, row[: rated.frame_count]))
    for (speaker, rater), pieces in parts.items():
        frames = np.full(count, np.nan)
        for start_s, values in pieces:
            place = frames[round(start_s / FRAME_S) :][: len(values)]
            place[:] = values[: len(place)].round(6)
        ends = scale.low, scale.high
        yield TraceTier(scale.name, Trace.of_frames(frames), rater, ends, speaker=speaker)


def _nova_folder(
    write_labels: Callable[[Path, LabelTier], None],
    write_trace: Callable[[Path, TraceTier], None],
    suffix: str,
) -> _TrackWriter:
    def write(folder: Path, turns: Sequence[TurnResult], scale: Scale) -> None:
        folder.mkdir()
        write_labels(folder / f"turns{suffix}", _labels(turns, scale))
        taken: set[str] = set()
        for tier in _traces(turns, scale):
            parts = (part.replace(".", "_") for part in (tier.name, tier.speaker, tier.rater))
            name = _unused_name(".".join(parts), taken)
            write_trace(folder / f"{name}{suffix}", tier)

    return write


def _nova_pairs(*, binary: bool) -> _TrackWriter:
    writers = partial(nova.write_labels, binary=binary), partial(nova.write_trace, binary=binary)
    return _nova_folder(*writers, ".annotation")


def _label_file(write_labels: Callable[[Path, LabelTier], None], suffix: str) -> _TrackWriter:
    return lambda path, turns, scale: write_labels(Path(f"{path}{suffix}"), _labels(turns, scale))


FORMATS: dict[str, tuple[str, _TrackWriter | None]] = {
    "csv": ("Tidy CSV tables", None),
    "nova": ("NOVA, as text", _nova_pairs(binary=False)),
    "nova-binary": ("NOVA, binary", _nova_pairs(binary=True)),
    "nova-csv": ("NOVA’s CSV", _nova_folder(nova.write_labels_csv, nova.write_trace_csv, ".csv")),
    "textgrid": ("Praat TextGrid", _label_file(textgrid.write, ".TextGrid")),
    "elan": ("ELAN", _label_file(elan.write, ".eaf")),
    "audacity": ("Audacity labels", _label_file(audacity.write, ".txt")),
    "rttm": ("RTTM", _label_file(rttm.write, ".rttm")),
}


def export(
    project: Project,
    folder: Path,
    kind: str,
    progress: Progress = unwatched,
    *,
    in_house: bool = False,
) -> Results:
    """Into a new or empty folder, which appears whole or not at all. It holds no sound."""
    if kind not in FORMATS:
        raise StresslabError(f"There is no format called {kind}; choose from {', '.join(FORMATS)}.")
    check_empty(folder)
    if not (results := results_of(project)).turns:
        raise StresslabError("There are no turns to export; add recordings first.")
    usable = usable_for(project, results, "voice" if in_house else "sharing")
    results = replace(results, turns=usable, left_out=len(results.turns) - len(usable))
    if not usable:
        raise StresslabError(f"There are no turns to export. {results.notes()[0]}")
    owners = project.owners_of([result.turn for result in usable])
    with saving_in(folder), filling(folder) as draft:
        _write(results, draft, FORMATS[kind][1], progress)
        codes = {person.code for people in owners for person in people}
        note_handout(project.study_folder, "Export of ratings", folder, codes)
    return results


def _write(results: Results, folder: Path, write: _TrackWriter | None, progress: Progress) -> None:
    if write is None:
        for name, rows_of in watched(TABLES.items(), progress):
            with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                write_table(file, rows_of(results))
        return
    by_track, taken = defaultdict(list), set[str]()
    for result in results.turns:
        by_track[result.track].append(result)
    for track, turns in watched(by_track.items(), progress):
        write(folder / _unused_name(track.name, taken), turns, results.scale)


def _unused_name(name: str, taken: set[str]) -> str:
    """One that no other file has, even on a disk that ignores letter case."""
    name = file_name(name)
    while name.casefold() in taken:
        name += "_"
    taken.add(name.casefold())
    return name
