"""European Data Format: EDF, EDF+ and their 24-bit kin, BDF.

edfio reads the header. It would map or load the whole file, so the records are read here.
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import edfio
import numpy as np
from numpy.typing import NDArray

from study.clock import in_local_zone
from study.formats.source import (
    BATCH_SAMPLES,
    Batch,
    Overrides,
    Series,
    Source,
    damaged,
    labelled,
    unique,
)
from study.signals import Floats
from study.text import reading

_ANNOTATIONS = (b"EDF Annotations", b"BDF Annotations")
_ONSET = rb"([+-]\d{1,12}(?:\.\d*)?)"
_TEXTS = re.compile(_ONSET + rb"(?:\x15[\d.]*)?\x14+([^\x00\x14][^\x00]*)")


class EdfSource(Source):
    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        try:
            with reading(paths[0]), warnings.catch_warnings(action="ignore"):
                edf = self._read_header(paths[0])
                keys = unique(signal.label for signal in edf.signals)
                placed = zip(edf.signals, self._places, strict=True)
                self._signals = dict(zip(keys, placed, strict=True))
                self._onsets_s = self._read_annotations(edf)
                found = [self._series(key) for key in keys]
                with suppress(ValueError):  # the date was anonymised
                    self.started_at = in_local_zone(datetime.combine(edf.startdate, edf.starttime))
        except (ValueError, LookupError, ArithmeticError, UnboundLocalError) as error:
            raise damaged(paths[0], "EDF file", error) from error
        self.understand(found, overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        for first, records in self._records():
            stop, pieces = first + len(records), {}
            for key in keys:
                signal, place = self._signals[key]
                count, rate_hz = signal.samples_per_data_record, signal.sampling_frequency
                if self._onsets_s is None:
                    times_s = np.arange(first * count, stop * count, dtype=np.float64) / rate_hz
                else:
                    onsets_s = self._onsets_s[first:stop, np.newaxis]
                    times_s = (onsets_s + np.arange(count) / rate_hz).ravel()
                samples = self._integers(records[:, place])
                gain, offset = _calibration(signal)
                pieces[key] = times_s, (samples + offset) * gain if offset else samples
            yield stop / self._count, pieces

    def _read_header(self, path: Path) -> Any:
        with path.open("rb") as file:
            head = file.read(256)
            count = max(0, int(head[252:]))
            head += file.read(256 * count)
            self.format, self._width = ("BDF", 3) if head[0] == 255 else ("EDF", 2)
            labels = [head[256 + 16 * i :][:16].strip() for i in range(count)]
            sizes = [self._width * int(head[256 + 216 * count + 8 * i :][:8]) for i in range(count)]
            self._head_bytes, self._record_bytes = len(head), sum(sizes)
            self._count = (path.stat().st_size - len(head)) // max(1, self._record_bytes)
            if min(sizes, default=0) <= 0 or not self._count:
                raise ValueError("it has no whole record of samples")
            start = head + file.read(self._record_bytes)
        ends = np.cumsum(sizes)
        places = [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]
        self._places = [p for p, n in zip(places, labels, strict=True) if n not in _ANNOTATIONS]
        self._text_places = [place for place in places if place not in self._places]
        if self._count < (stated := int(head[236:244])):
            self.note(f"{path} was cut short: it has {self._count} of its {stated} records.")
        read = edfio.read_bdf if self.format == "BDF" else edfio.read_edf
        return read(start, header_encoding="latin-1")

    def _read_annotations(self, edf: Any) -> Floats | None:
        """Gives when each record starts, if the recording has breaks."""
        broken, onsets_s = edf.reserved.startswith(("EDF+D", "BDF+D")), list[float]()
        for _, records in self._records() if self._text_places else ():
            timed = records[:, self._text_places[0]]
            onsets_s += map(_onset_s, timed if broken else timed[: 0 if onsets_s else 1])
            for place in self._text_places:
                for onset, texts in _TEXTS.findall(records[:, place].tobytes()):
                    for text in filter(None, texts.decode(errors="replace").split("\x14")):
                        self.mark(round(float(onset) - onsets_s[0], 9), text)
        self.events.sort(key=lambda event: event.time_s)
        if not (broken and onsets_s):
            return None
        if (np.diff(onsets_s) < edf.data_record_duration - 1e-6).any():
            raise ValueError("its records overlap in time")
        return np.asarray(np.subtract(onsets_s, onsets_s[0]), np.float64)

    def _series(self, key: str) -> Series:
        signal, _ = self._signals[key]
        facts = key, signal.label, signal.physical_dimension, signal.sampling_frequency
        gain, offset = _calibration(signal)
        if offset:
            return labelled(*facts)
        dtype = np.int16 if self._width == 2 else np.int32
        return labelled(*facts, scale=gain, dtype=dtype)

    def _records(self) -> Iterator[tuple[int, NDArray[np.uint8]]]:
        """The index of a batch's first record, and its bytes with a row for each record."""
        size, step = self._record_bytes, max(1, 2 * BATCH_SAMPLES // self._record_bytes)
        with reading(self.files[0]), self.files[0].open("rb") as file:
            file.seek(self._head_bytes)
            for first in range(0, self._count, step):
                wanted = size * min(step, self._count - first)
                if len(content := file.read(wanted)) < wanted:
                    raise EOFError("it shrank while it was being read")
                yield first, np.frombuffer(content, np.uint8).reshape(-1, size)

    def _integers(self, content: NDArray[np.uint8]) -> NDArray[Any]:
        if self._width == 2:
            return content.flatten().view("<i2")
        return np.asarray(np.pad(content.reshape(-1, 3), ((0, 0), (1, 0))).view("<i4") >> 8).ravel()


def _calibration(signal: Any) -> tuple[float, float]:
    """A value is (sample + offset) × gain."""
    physical = signal.physical_max - signal.physical_min
    digital = signal.digital_max - signal.digital_min
    if not physical or not digital:
        return 1.0, 0.0  # uncalibrated, as a trigger channel often is
    gain = physical / digital
    return gain, round(signal.physical_max / gain - signal.digital_max, 8)


def _onset_s(annotations: NDArray[np.uint8]) -> float:
    if not (onset := re.match(_ONSET, annotations.tobytes())):
        raise ValueError("a record has no time")
    return float(onset[1])
