"""A stream a block at a time, and its place on the regular grid that other formats demand."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from study.progress import Progress, unwatched
from study.recording import Recording
from study.signals import Floats, Indices, Signal, Span, Stream

BLOCK_VALUES = 250_000
ON_TIME_S = 1e-6  # a sample this close to its place on a grid is on it
_ALL_TIME = -math.inf, math.inf
_LONGEST_BLOCK_S = 3600.0
_MARGIN_S = 0.01  # read on both sides, so that rounding loses no sample that is just on an edge


@dataclass
class Survey:
    """What must be known of some samples before the first is written."""

    count: int = 0
    first_s: float = 0.0
    last_s: float = 0.0
    low: float = math.inf
    high: float = -math.inf
    whole_counts: bool = True  # each value is a whole number times the stream's scale
    single_precision: bool = True  # 32-bit floats hold each value exactly
    on_grid: bool = True  # of the stream's nominal rate
    rate_hz: float = 0.0  # the nominal one or, off its grid, what the clock made of it

    def fits_16_bits(self, stream: Stream) -> bool:
        ends = self.low / stream.scale, self.high / stream.scale
        return self.whole_counts and all(-(2**15) <= round(end) < 2**15 for end in ends)


def blocks(
    recording: Recording, name: str, span: Span = _ALL_TIME, progress: Progress = unwatched
) -> Iterator[Signal]:
    """Every sample once. None is empty."""
    stream, (first_s, last_s) = recording.streams()[name], recording.extent(name)
    start_s, end_s = max(span[0], first_s - _MARGIN_S), min(span[1], last_s + _MARGIN_S)
    values_per_s = (stream.rate_hz or 1) * max(1, len(stream.axes))
    count = max(
        0, math.ceil((end_s - start_s) / min(_LONGEST_BLOCK_S, BLOCK_VALUES / values_per_s))
    )
    edges_s = np.linspace(start_s, end_s, count + 1).tolist()
    for done, (from_s, until_s) in enumerate(pairwise(edges_s)):
        progress(done / count)
        wider = recording.read(name, from_s - _MARGIN_S, until_s + _MARGIN_S)
        if len(block := wider.between(from_s, until_s)):
            yield block


def survey(signals: Iterable[Signal]) -> Survey:
    found, steps, stepped_s = Survey(), 0, 0.0
    for signal in signals:
        stream, times_s, values = signal.stream, signal.times_s, signal.values
        steps_s = np.diff(times_s, prepend=found.last_s) if found.count else np.diff(times_s)
        if not found.count:
            found.first_s = float(times_s[0])
        found.count, found.last_s = found.count + len(signal), float(times_s[-1])
        found.low = min(found.low, float(values.min()))
        found.high = max(found.high, float(values.max()))
        counts = np.rint(values / stream.scale)
        found.whole_counts &= np.array_equal(counts * stream.scale, values)
        found.whole_counts &= bool(np.abs(counts).max() < 2**31)
        with np.errstate(over="ignore"):
            found.single_precision &= np.array_equal(values.astype(np.float32), values)
        if stream.rate_hz:
            places = (times_s - found.first_s) * stream.rate_hz
            found.on_grid &= bool(
                np.abs(places - np.rint(places)).max() * stream.period_s < ON_TIME_S
            )
            found.on_grid &= bool((steps_s > stream.period_s / 2).all())
            unbroken_s = steps_s[steps_s <= stream.longest_step_s]
            steps, stepped_s = steps + len(unbroken_s), stepped_s + float(unbroken_s.sum())
            drifts = not found.on_grid and stepped_s > 0
            found.rate_hz = float(f"{steps / stepped_s:.10g}") if drifts else stream.rate_hz
    return found


def on_rows(
    signals: Iterable[Signal], start_s: float, rate_hz: float, *, on_grid: bool
) -> Iterator[tuple[Indices, Signal]]:
    """Each sample gets a row of its own: the next one or, after a gap, the nearest that is free."""
    last_row, last_s = -1, -math.inf
    for signal in signals:
        rows = np.rint((signal.times_s - start_s) * rate_hz).astype(np.intp)
        if not on_grid:
            after_gap = np.diff(signal.times_s, prepend=last_s) > signal.stream.longest_step_s
            # A gap always leaves a row empty, so that no reader can take it for unbroken.
            soonest = last_row + np.cumsum(1 + after_gap) - (last_row < 0)
            rows = soonest + np.maximum.accumulate(np.maximum(rows - soonest, 0) * after_gap)
        last_row, last_s = int(rows[-1]), float(signal.times_s[-1])
        yield rows, signal


def filled(placed: Iterable[tuple[Indices, Floats]], filler: float) -> Iterator[Floats]:
    """Rows of shape (n, columns) from row 0 on, in short blocks however long a gap is."""
    done = 0
    for rows, values in placed:
        for first in range(done, done := int(rows[-1]) + 1, BLOCK_VALUES):
            block = np.full((min(BLOCK_VALUES, done - first), values.shape[1]), filler)
            part = slice(*rows.searchsorted((first, first + len(block))))
            block[rows[part] - first] = values[part]
            yield block


def columns_of(signal: Signal) -> Floats:
    return signal.values.reshape(len(signal), -1)
