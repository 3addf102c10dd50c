"""PhysioNet's WFDB records: a `.hea` header with its signal files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import wfdb

from study.clock import in_local_zone
from study.errors import StresslabError
from study.formats.source import (
    BATCH_SAMPLES,
    Batch,
    NotARecordingError,
    Overrides,
    Source,
    damaged,
    labelled,
    unique,
)
from study.text import decoded, read_bytes, reading

_LARGEST_HEADER_BYTES = 10_000_000


class WfdbSource(Source):
    format = "WFDB"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        named = {file: _named_in(file) for file in files if file.suffix.lower() == ".hea"}
        owner = {part: header for header, parts in named.items() for part in parts}
        groups: dict[Path, list[Path]] = {}
        for file in sorted(files, key=lambda file: file not in named):
            header = owner.get(file) or owner.get(file.with_suffix(".hea")) or file
            header = owner.get(header, header)  # a segment belongs to its record
            groups.setdefault(header.with_suffix(""), []).append(file)
        return [tuple(group) for group in groups.values()]

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        headers = [path for path in paths if path.suffix.lower() == ".hea"]
        segments = {part for header in headers for part in _named_in(header)}
        header = next((h for h in headers if h not in segments), paths[0].with_suffix(".hea"))
        if not header.is_file():
            raise NotARecordingError(
                f"{paths[0]} has no {header.name} beside it; a WFDB record needs its header."
            )
        parts = _named_in(header)
        parts += [file for part in parts if part.suffix == ".hea" for file in _named_in(part)]
        super().__init__([header, *dict.fromkeys(part for part in parts if part.is_file())])
        self._record = header.absolute().with_suffix("")
        with self._readable():
            whole = wfdb.rdheader(self._record)
            first = wfdb.read_record(
                self._record, layout="expanded", stop=1 if whole.sig_len else None
            )
            facts, self._per_frame = first.metadata, first.signals.samples_per_frame
            self._rates_hz = [float(facts.fs * count) for count in self._per_frame]
            self._frames = whole.sig_len or facts.n_frames
            keys = unique(about.name or "" for about in facts.signals)
            self._series = [
                labelled(
                    key,
                    about.name or "",
                    about.units or "",
                    rate_hz,
                    # The gain may differ from one segment to the next.
                    **({} if isinstance(whole, wfdb.MultiRecord) else _storage(whole, index)),
                )
                for index, (key, about, rate_hz) in enumerate(
                    zip(keys, facts.signals, self._rates_hz, strict=True)
                )
            ]
            if whole.base_date and whole.base_time is not None:
                self.started_at = in_local_zone(datetime.combine(whole.base_date, whole.base_time))
        self.understand(self._series, overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        wanted = [index for index, series in enumerate(self._series) if series.key in keys]
        step = max(1, 2 * BATCH_SAMPLES // sum(self._per_frame))
        for start in range(0, self._frames, step):
            stop, pieces = min(self._frames, start + step), {}
            part = {"start": start, "stop": stop} if self._frames > step else {}
            with self._readable():
                # The expanded layout keeps each signal at its own full rate.
                record = wfdb.read_record(self._record, layout="expanded", channels=wanted, **part)
            for index, values in zip(wanted, record.signals.values, strict=True):
                series, first = self._series[index], start * self._per_frame[index]
                times_s = (
                    np.arange(first, first + len(values), dtype=np.float64) / self._rates_hz[index]
                )
                whole = series.dtype != np.float64
                pieces[series.key] = times_s, np.rint(values / series.scale) if whole else values
            yield stop / self._frames, pieces

    @contextmanager
    def _readable(self) -> Iterator[None]:
        with reading(self.files[0]):
            try:
                yield
            except FileNotFoundError as error:
                raise StresslabError(
                    f"{Path(error.filename).name} is missing beside {self.files[0]}; a WFDB record"
                    " needs its header and its signal files in one folder."
                ) from error
            except (ValueError, LookupError, TypeError, ArithmeticError, RuntimeError) as error:
                raise damaged(self.files[0], "WFDB record", error) from error


def _storage(header: Any, index: int) -> dict[str, Any]:
    """Counts from the baseline, which is itself a whole number."""
    bits = {"80": 8, "212": 12, "310": 10, "311": 10, "16": 16, "24": 24}.get(header.fmt[index], 32)
    largest = 2 ** (bits - 1) + abs(header.baseline[index])
    dtype = np.int16 if largest <= 2**15 else np.int32 if largest <= 2**31 else np.float64
    return {} if dtype is np.float64 else {"scale": 1 / header.adc_gain[index], "dtype": dtype}


def _named_in(header: Path) -> list[Path]:
    """A header's signal files, or the headers of its segments."""
    try:
        lines = decoded(read_bytes(header, _LARGEST_HEADER_BYTES)).splitlines()
    except StresslabError:
        return []  # opening the record says why
    names = [words[0] for line in lines if (words := line.split()) and words[0][0] != "#"]
    ending = ".hea" if names and "/" in names[0] else ""
    return [header.parent / f"{Path(name).name}{ending}" for name in names[1:] if len(name) < 200]
