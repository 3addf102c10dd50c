"""Writing a finished session in one go, from samples that were recorded elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from study.events import Event
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from study.signals import Chunk, Floats, Stream


def write_session(
    path: Path,
    header: Header,
    anchor: datetime,
    streams: Mapping[str, Stream],
    blocks: Iterable[tuple[str, Floats, NDArray[Any]]],
    events_for: Callable[[float], Sequence[Event]],
) -> None:
    """Each block is a stream's name, times and raw samples. `events_for` is given their length."""
    create_session(path, header, anchor)
    end_s = 0.0
    with closing(SessionWriter(path, draft=True)) as writer:
        for name, times_s, samples in blocks:
            if len(times_s):
                writer.append((name, chunk) for chunk in _chunks(streams[name], times_s, samples))
                end_s = max(end_s, float(times_s[-1]) + streams[name].period_s)
        events = events_for(end_s)
        last_s = max([end_s, *(event.time_s for event in events)])
        writer.append(rows=[*events, Event(last_s, "recording_end")])


def _chunks(stream: Stream, times_s: Floats, samples: NDArray[Any]) -> Iterator[Chunk]:
    """A chunk's samples are evenly spread, so it ends wherever their spacing jumps."""
    steps_s = np.diff(times_s)
    uneven = np.abs(steps_s - stream.period_s) > stream.period_s / 4
    cuts = np.flatnonzero(uneven) + 1 if stream.rate_hz else np.arange(1, len(times_s))
    for first, stop in pairwise([0, *cuts.tolist(), len(times_s)]):
        first_s, last_s = float(times_s[first]), float(times_s[stop - 1])
        yield Chunk(stream, samples[first:stop], first_s, last_s, last_s)
