"""EDF+, a file for each visit, with the steps, ratings and answers as annotations.

EDF has one regular grid and no missing value. So each place takes the nearest sample, which keeps a
drifting clock in step with the annotations, and a gap lies below every value and is annotated.
"""

import math
import re
import unicodedata
from collections.abc import Iterator
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from study.formats.source import OTHER, unique
from study.progress import Progress, nth_part, part_of
from study.session.corrected import CorrectedSession
from study.signals import SIMULATED, Floats, Mask, Signal, Span, Stream
from workflows.export.log_tables import event_rows, rating_rows
from workflows.export.samples import BLOCK_VALUES, Survey, blocks, columns_of, survey
from workflows.export.visits import Job, Visit

GAP, _HIGHEST = -32768, 32767
_IRREGULAR_HZ = 10  # beat intervals become a staircase at this rate
_MOST_FILE_VALUES = 50_000_000  # edfio holds a file in memory, so a longer one goes out in parts
_YEARS = range(1985, 2085)  # all that the header can hold


def write(job: Job, progress: Progress) -> list[Visit]:
    return [visit for visit, wrote in job.each(_write_visit, progress) if wrote]


def _write_visit(visit: Visit, folder: Path, progress: Progress) -> bool:
    with visit.open() as session:
        outside = visit.streams(session)
        surveys = {name: s for name in outside if (s := survey(blocks(session, name))).count}
        if not surveys:
            return False
        streams = [outside[name][1] for name in surveys]
        record_s = _record_s([stream.rate_hz or _IRREGULAR_HZ for stream in streams])
        sizes = [math.ceil((s.rate_hz or _IRREGULAR_HZ) * record_s - 1e-6) for s in streams]
        record_values = sum(n * max(1, len(s.axes)) for n, s in zip(sizes, streams, strict=True))
        last_s = max(session.end_s(), *(found.last_s for found in surveys.values()))
        total_s = record_s * max(1, math.ceil(last_s / record_s - 1e-9))
        part_s = record_s * max(1, _MOST_FILE_VALUES // record_values)
        for start_s in range(0, total_s, part_s):
            end_s, signals = min(total_s, start_s + part_s), []
            marks = list(_marks(visit, session))
            within = part_of(progress, start_s / total_s, end_s / total_s)
            for done, ((name, found), size) in enumerate(zip(surveys.items(), sizes, strict=True)):
                rate_hz, (label, stream) = Fraction(size, record_s), outside[name]
                count = int((end_s - start_s) * rate_hz)
                signals += (axes := _blank_signals(label, stream, found, rate_hz, count))
                share = nth_part(within, done, len(sizes))
                _fill(axes, session, name, start_s, _exponent(found), share)
                marks += [
                    (start_s + from_s, start_s + until_s, f"BAD_gap {label}")
                    for from_s, until_s in _gaps(axes[0])
                ]
            part = f"_part-{start_s // part_s + 1}" * (total_s > part_s)
            path = folder / f"{visit.stem}{part}{SIMULATED * visit.simulated}.edf"
            _save(path, visit, signals, marks, (start_s, end_s), record_s)
    return True


def _record_s(rates_hz: list[float]) -> int:
    """The shortest that holds a whole number of each signal's samples."""
    whole = (s for s in range(1, 61) if all(abs(hz * s - round(hz * s)) < 1e-6 for hz in rates_hz))
    return next(whole, 1)


def _exponent(found: Survey) -> int:
    """The header gives a range eight letters, so very large or small values change their unit."""
    peak = max(-found.low, found.high) or 1
    return 0 if 0.01 <= peak < 1e6 else 3 * math.floor(math.log10(peak) / 3)


def _blank_signals(
    name: str, stream: Stream, found: Survey, rate_hz: Any, count: int
) -> list[edfio.EdfSignal]:
    exponent = _exponent(found)
    low, high = found.low / 10.0**exponent, found.high / 10.0**exponent
    margin = max((high - low) / 50, 0.001)  # which keeps every value well clear of a gap's
    ends = math.floor(1e3 * (low - margin)) / 1e3, math.ceil(1e3 * high) / 1e3
    label = name.removeprefix(f"{OTHER}@")
    return [
        edfio.EdfSignal.from_digital(
            np.full(count, GAP, np.int16),
            rate_hz,  # a fraction, since edfio wants every signal's length to be exactly the same
            label=_ascii(label, 14) + f"_{_ascii(axis, 1)}" * bool(axis),
            transducer_type=_ascii(f"{stream.origin} {name} in {stream.unit or 'no unit'}", 80),
            physical_dimension=_ascii(f"e{exponent} " * bool(exponent) + stream.unit, 8),
            physical_range=ends,
        )
        for axis in stream.axes or [""]
    ]


def _fill(
    axes: list[edfio.EdfSignal],
    session: CorrectedSession,
    name: str,
    start_s: float,
    exponent: int,
    progress: Progress,
) -> None:
    (low, high), count = axes[0].physical_range, len(axes[0].digital)
    rate_hz, reach_s = float(axes[0].sampling_frequency), session.streams()[name].longest_step_s
    for first in range(0, count, BLOCK_VALUES):
        progress(first / count)
        grid_s = start_s + np.arange(first, min(count, first + BLOCK_VALUES)) / rate_hz
        if len(signal := session.read(name, grid_s[0] - reach_s, grid_s[-1] + reach_s)):
            values, known = _at(signal, grid_s)
            shares = (values / 10.0**exponent - low) / (high - low)
            digital = np.rint(GAP + shares * (_HIGHEST - GAP)).clip(GAP + 1, _HIGHEST)
            for axis, column in zip(axes, digital.T, strict=True):
                axis.digital[first : first + len(grid_s)] = np.where(known, column, GAP)


def _at(signal: Signal, grid_s: Floats) -> tuple[Floats, Mask]:
    """The nearest sample, or the beat interval that is under way; and whether there is one."""
    stream, edges_s = signal.stream, np.r_[-np.inf, signal.times_s, np.inf]
    after = signal.times_s.searchsorted(grid_s)
    since_s, until_s = grid_s - edges_s[after], edges_s[after + 1] - grid_s
    unbroken, columns = since_s + until_s <= stream.longest_step_s, columns_of(signal)
    if stream.channel == "rr":
        values = columns[after.clip(max=len(signal) - 1)]
        # Half an interval more than its own length means that a beat is missing before it.
        follows = since_s + until_s < 1.5 * values[:, 0] / 1000
        return values, follows | (until_s < values[:, 0] / 1000)
    near = np.minimum(since_s, until_s) <= (stream.period_s or 1 / _IRREGULAR_HZ) / 2
    return columns[after - (since_s < until_s)], unbroken | near


def _gaps(signal: edfio.EdfSignal) -> list[Span]:
    edges = np.flatnonzero(np.diff(signal.digital == GAP, prepend=False, append=False))
    return [(a, b) for a, b in (edges / float(signal.sampling_frequency)).reshape(-1, 2).tolist()]


def _marks(visit: Visit, session: CorrectedSession) -> Iterator[tuple[float, float, str]]:
    for step in session.steps():
        remarks = [f"attempt {step.attempt}"] * (step.attempt > 1)
        remarks += [step.outcome or "unfinished"] * (step.outcome != "completed")
        text = step.name + f" ({', '.join(remarks)})" * bool(remarks)
        yield step.start_s, session.end_s() if step.end_s is None else step.end_s, text
    for row in rating_rows(visit, session):
        value = "skipped" if row["value"] is None else row["value"]
        yield row["time_s"], row["time_s"], f"rating of {row['step']}: {row['scale']} {value}"
    for answer in visit.answers:
        text = f"answer in {answer.step}: {answer.question} {answer.shown}"
        yield answer.time_s, answer.time_s, text
    for row in event_rows(visit, session):
        text = ": ".join(filter(None, map(row.get, ("event", "text", "file", "ended_by"))))
        yield row["time_s"], row.get("end_s") or row["time_s"], text


def _save(
    path: Path,
    visit: Visit,
    signals: list[edfio.EdfSignal],
    marks: list[tuple[float, float, str]],
    span: Span,
    record_s: int,
) -> None:
    annotations = [
        edfio.EdfAnnotation(
            round(max(from_s, span[0]) - span[0], 4),
            round(min(until_s, span[1]) - max(from_s, span[0]), 4) or None,
            re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text)[:120],  # some of these end an annotation
        )
        for from_s, until_s, text in marks
        if from_s <= span[1] and until_s >= span[0]
    ]
    for signal, label in zip(signals, unique((s.label for s in signals), "{:.12}-{}"), strict=True):
        signal.label = label
    began = visit.started_at and visit.started_at + timedelta(seconds=span[0])
    began = began if began and began.year in _YEARS else None
    about = edfio.Recording(
        startdate=began.date() if began else None,
        equipment_code="Stresslab",
        additional=["SIMULATED"] * visit.simulated,
    )
    edfio.Edf(
        signals,
        patient=edfio.Patient(code=visit.person.code),
        recording=about,
        starttime=began.time() if began else None,
        data_record_duration=record_s,
        annotations=annotations,
    ).write(path)


def _ascii(text: str, length: int) -> str:
    spelt = text.replace("µ", "u").replace("μ", "u").replace("°", "deg")
    return re.sub("[^ -~]", "", unicodedata.normalize("NFKD", spelt))[:length].strip()
