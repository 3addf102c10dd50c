"""BIOPAC's AcqKnowledge files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bioread
import numpy as np

from study.clock import in_local_zone
from study.formats.libraries import LARGEST_WHOLE_BYTES, read_by_library
from study.formats.source import (
    BATCH_SAMPLES,
    Batch,
    Overrides,
    Series,
    Source,
    labelled,
    unique,
)

_KIND = "AcqKnowledge file"


class BiopacSource(Source):
    format = "BIOPAC"

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        path = paths[0]
        with read_by_library(path, _KIND, "bioread") as errors:
            if (file := bioread.read_headers(str(path))) is None:
                raise ValueError("its header is damaged")
            size_bytes = sum(c.point_count * c.dtype.itemsize for c in file.channels)
            if not file.is_compressed and size_bytes > path.stat().st_size:
                raise ValueError("it was cut short")
            if size_bytes > LARGEST_WHOLE_BYTES:
                raise ValueError("it unpacks to over 2,000 MB")
            self._keys = unique(channel.name for channel in file.channels)
            found = list(map(_series, self._keys, file.channels, strict=True))
            markers = file.event_markers or []
            for marker in markers:
                self.mark(marker.time_index, marker.text or marker.type)
            # Other markers may have been added later, and a template's are older.
            parts = [marker for marker in markers if marker.type_code == "apnd"]
            if parts and parts[0].date_created_utc:
                self.started_at = in_local_zone(parts[0].date_created_utc)
        if errors:
            self.note(f"{path} is damaged or was cut short, so some markers may be missing.")
        if len(parts) > 1:
            self.note(f"{path} joins {len(parts)} segments with no gaps; each starts at a marker.")
        self.understand(found, overrides)

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        wanted = {key: index for index, key in enumerate(self._keys) if key in keys}
        with read_by_library(self.files[0], _KIND, "bioread"):
            channels = bioread.read(str(self.files[0]), list(wanted.values())).channels
        count = 1 + sum(len(channels[i].raw_data) for i in wanted.values()) // BATCH_SAMPLES
        for done in range(count):
            pieces = {}
            for key, index in wanted.items():
                channel = channels[index]
                first, stop = (len(channel.raw_data) * n // count for n in (done, done + 1))
                samples = channel.raw_data[first:stop]
                if samples.dtype.kind == "i" and channel.raw_offset:
                    samples = samples * channel.raw_scale_factor + channel.raw_offset
                pieces[key] = np.arange(first, stop) / channel.samples_per_second, samples
            yield (done + 1) / count, pieces


def _series(key: str, channel: Any) -> Series:
    whole = channel.dtype.kind == "i" and not channel.raw_offset
    storage = {"scale": channel.raw_scale_factor, "dtype": np.int16} if whole else {}
    return labelled(key, channel.name, channel.units, channel.samples_per_second, **storage)
