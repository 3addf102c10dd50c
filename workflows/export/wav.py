"""The voice as it was stored, in a WAV file for each step."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from study.events import EXCLUDED
from study.formats.source import AUDIO, unique
from study.progress import Progress, nth_part
from study.session.corrected import CorrectedSession
from study.signals import SIMULATED, Floats, Span, Stream
from study.text import file_name
from workflows.export.log_tables import STARTED_AT, WHICH_STEP, WHO, which_step
from workflows.export.samples import Survey, blocks, columns_of, filled, on_rows, survey
from workflows.export.tables import Column, Row, Table, write_csv, write_dictionary
from workflows.export.visits import Job, Visit

_FULL_SCALE = 2**15
_LARGEST_WAV_BYTES = 4_000_000_000

SOUNDS = Table(
    "sounds",
    "A row for each sound file.",
    WHO
    | STARTED_AT
    | WHICH_STEP
    | {
        "file": Column("Its name"),
        "start_s": Column("When its first sample was recorded, from the session’s start", "s"),
        "end_s": Column("When its last sample was recorded", "s"),
        "missing_s": Column("Silence that stands for sound which was not stored", "s"),
    },
)


class _Part(NamedTuple):
    ending: str  # of its file’s name
    step: Row
    span: Span


def write(job: Job, progress: Progress) -> list[Visit]:
    found = dict(job.each(_write_visit, progress))
    write_csv(job.folder, SOUNDS, (row for rows in found.values() for row in rows))
    write_dictionary(job.folder, [SOUNDS])
    return [visit for visit, rows in found.items() if rows]


def write_sound(path: Path, stream: Stream, found: Survey, frames: Iterable[Floats]) -> int:
    """In 16 bits where that loses nothing, and else as it is. Returns the number of frames."""
    as_stored = stream.scale == 1 / _FULL_SCALE and found.fits_16_bits(stream)
    floating = ("FLOAT", 4) if found.single_precision else ("DOUBLE", 8)
    subtype, sample_bytes = ("PCM_16", 2) if as_stored else floating
    channels = len(stream.axes) or 1
    size = (found.last_s - found.first_s) * found.rate_hz * channels * sample_bytes
    kind = "WAV" if size < _LARGEST_WAV_BYTES else "RF64"
    rate_hz = round(stream.rate_hz or 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with soundfile.SoundFile(path, "w", rate_hz, channels, subtype, format=kind) as file:
            if stream.origin != "measured":
                file.comment = stream.origin
            for block in frames:
                file.write((block * _FULL_SCALE).astype(np.int16) if as_stored else block)
            return int(file.frames)
    except soundfile.SoundFileError as error:
        raise OSError(0, str(error)) from error


def _write_visit(visit: Visit, folder: Path, progress: Progress) -> list[Row]:
    with visit.open() as session:
        sounds = [
            (name, outside.removeprefix(AUDIO), part)
            for name, (outside, stream) in visit.streams(session).items()
            if stream.channel == AUDIO
            for part in _parts(session)
        ]
        stems = unique(file_name(visit.stem + part.ending + device) for _, device, part in sounds)
        rows: list[Row] = []
        for done, (name, _, part) in enumerate(sounds):
            if not (found := survey(blocks(session, name, part.span))).count:
                continue
            within = nth_part(progress, done, len(sounds))
            signals = blocks(session, name, part.span, within)
            placed = on_rows(signals, found.first_s, found.rate_hz, on_grid=found.on_grid)
            file = f"sub-{visit.person.code}/{stems[done]}{SIMULATED * visit.simulated}.wav"
            frames = filled(((at, columns_of(signal)) for at, signal in placed), 0.0)
            missing = (
                write_sound(folder / file, session.streams()[name], found, frames) - found.count
            )
            times = {
                "start_s": found.first_s,
                "end_s": found.last_s,
                "started_at": visit.started_at,
            }
            about = {"file": file, "missing_s": missing / found.rate_hz}
            rows.append({**visit.who, **part.step, **times, **about})
        return rows


def _parts(session: CorrectedSession) -> list[_Part]:
    if not session.steps():
        return [_Part("", {}, (-math.inf, math.inf))]
    return [
        _Part(
            f"_{step.name}" + f"-{step.attempt}" * (step.attempt > 1),
            which_step(number, step),
            (step.start_s, math.inf if step.end_s is None else step.end_s),
        )
        for number, step in enumerate(session.steps(), start=1)
        if step.outcome != EXCLUDED
    ]
