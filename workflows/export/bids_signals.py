"""A session's signals in BIDS: regular ones as physio, beats as a table, sound as source data."""

import gzip
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from study.formats.bids_layout import MISSING, OFFSET_COLUMN, TIME_COLUMN, StreamFacts
from study.progress import Progress, part_of
from study.session.corrected import CorrectedSession
from study.signals import Floats, Indices, Signal, Stream
from workflows.export.bids_sidecars import described, write_json
from workflows.export.samples import Survey, blocks, columns_of, filled, on_rows, survey
from workflows.export.tables import Column
from workflows.export.wav import write_sound

_GZIP_LEVEL = 3
_BIDS_NAMES = {"ecg": "cardiac", "resp": "respiratory"}
_MEANINGS = {
    "ecg": "Electrocardiogram",
    "rr": "The interval between two heartbeats, at the time of the second",
    "resp": "Breathing",
    "acc": "Acceleration",
    "gyro": "Rotation rate",
    "mag": "Magnetic field",
    "quat": "Orientation, as a quaternion",
    "bvp": "Blood volume pulse",
    "eda": "Electrodermal activity",
    "temp": "Temperature",
    "emg": "Electromyogram",
    "hr": "Heart rate, as the device worked it out",
    "br": "Breathing rate, as the device worked it out",
    "mic_level": "The microphone’s peak level",
}
_OFFSET = Column(
    "The device’s clock drifts, and restarts after a gap. Add this to StartTime + row /"
    " SamplingFrequency for the sample’s exact time",
    "s",
)


class SignalWriter:
    """Each method returns the names of the files of samples that it wrote."""

    def __init__(
        self, session: CorrectedSession, name: str, outside: tuple[str, Stream], label: str
    ) -> None:
        self._session, self._name, self._label = session, name, label
        self._name_outside, self._stream = outside

    def write_table(self, stem: Path, task: dict[str, Any], progress: Progress) -> list[str]:
        stream = self._stream
        found = survey(blocks(self._session, self._name, progress=part_of(progress, 0, 0.1)))
        if not found.count:
            return []
        signals = blocks(self._session, self._name, progress=part_of(progress, 0.1, 1))
        columns = self._columns()
        if stream.rate_hz is None:
            base, ending, about = f"{stem}_acq-{self._label}_beh", ".tsv", task
            columns = {TIME_COLUMN: Column("When, from the session’s start", "s")} | columns
            with Path(base + ending).open("wb") as file:
                file.write("\t".join(columns).encode() + b"\n")
                _write_rows(file, (np.c_[s.times_s, self._values(s, found)] for s in signals))
        else:
            base, ending = f"{stem}_recording-{self._label}_physio", ".tsv.gz"
            columns |= {} if found.on_grid else {OFFSET_COLUMN: _OFFSET}
            about = task | {"SamplingFrequency": found.rate_hz, "StartTime": found.first_s}
            about |= {"Columns": list(columns), "PhysioType": "generic"}
            with (
                Path(base + ending).open("wb") as file,
                gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed,
            ):
                _write_rows(packed, filled(self._placed(signals, found), math.nan))
        write_json(Path(f"{base}.json"), about | described(columns) | self._facts(found))
        return [Path(base + ending).name]

    def write_sounds(self, stem: Path, progress: Progress) -> list[str]:
        """A file for each unbroken stretch, so that no silence is made up."""
        cuts_s = [sum(gap) / 2 for gap in self._session.gaps(self._name)]
        whole, names = survey(blocks(self._session, self._name)), list[str]()
        for done, span in enumerate(pairwise([-math.inf, *cuts_s, math.inf])):
            progress(done / (len(cuts_s) + 1))
            if (found := survey(blocks(self._session, self._name, span))).count:
                # They are one stream, so they are stored alike.
                found = replace(
                    found, low=whole.low, high=whole.high, whole_counts=whole.whole_counts
                )
                which = f"_recording-{self._label}" * (self._label != "audio")
                path = Path(f"{stem}_run-{len(names) + 1:02}{which}_audio.wav")
                frames = map(columns_of, blocks(self._session, self._name, span))
                write_sound(path, self._stream, found, frames)
                about = {"SamplingFrequency": found.rate_hz, "StartTime": found.first_s}
                write_json(path.with_suffix(".json"), about | self._facts(found))
                names.append(path.name)
        return names

    def _columns(self) -> dict[str, Column]:
        stream = self._stream
        name = _BIDS_NAMES.get(stream.channel, stream.channel)
        meaning = _MEANINGS.get(stream.channel, f"The column that its file called {stream.device}")
        origin = f" ({stream.origin})" * (stream.origin != "measured")
        return {
            name + f"_{axis}" * bool(axis): Column(
                meaning + f", {axis}" * bool(axis) + origin, stream.unit or MISSING
            )
            for axis in stream.axes or [""]
        }

    def _values(self, signal: Signal, found: Survey) -> Floats:
        """3 counts of 0.8 are 2.4, not 2.4000000000000004. The resolution gives the count back."""
        if not found.whole_counts:
            return columns_of(signal)
        decimals = 9 - math.floor(math.log10(abs(self._stream.scale)))
        return columns_of(signal).round(decimals)

    def _placed(self, signals: Iterable[Signal], found: Survey) -> Iterator[tuple[Indices, Floats]]:
        for rows, signal in on_rows(signals, found.first_s, found.rate_hz, on_grid=found.on_grid):
            values = self._values(signal, found)
            if not found.on_grid:
                offsets_s = signal.times_s - (found.first_s + rows / found.rate_hz)
                values = np.c_[values, offsets_s.round(6) + 0]
            yield rows, values

    def _facts(self, found: Survey) -> dict[str, Any]:
        stream = self._stream
        facts = StreamFacts(
            name=self._name_outside,
            channel=stream.channel,
            device=stream.device,
            unit=stream.unit,
            nominal_rate_hz=stream.rate_hz,
            axes=stream.axes,
            origin=stream.origin,
            resolution=stream.scale if found.whole_counts else None,
            bits=16 if found.fits_16_bits(stream) else 32,
            sample_count=found.count,
            last_sample_time=found.last_s,
        )
        return {"Stresslab": facts.model_dump(by_alias=True)}


def _write_rows(file: IO[bytes] | gzip.GzipFile, parts: Iterable[Floats]) -> None:
    """Each number in the fewest digits that give it back exactly."""
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", null_string=MISSING)
    for part in parts:
        columns = {str(n): pa.array(column, from_pandas=True) for n, column in enumerate(part.T)}
        pyarrow.csv.write_csv(pa.table(columns), text := pa.BufferOutputStream(), options)
        file.write(text.getvalue())
