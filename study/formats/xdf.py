"""XDF, as Lab Streaming Layer's recorder saves it. pyxdf reads it whole, to fit the clocks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf

from study.clock import in_local_zone
from study.formats.channels import AXES, Label, spelled
from study.formats.intervals import rising
from study.formats.libraries import read_by_library
from study.formats.source import (
    OTHER,
    Batch,
    Overrides,
    Piece,
    Series,
    Source,
    in_batches,
    labelled,
    unique,
)
from study.signals import Floats


class XdfSource(Source):
    format = "XDF"

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        super().__init__(paths)
        path, found = paths[0], list[tuple[Series, Piece]]()
        with read_by_library(path, "XDF file", "pyxdf") as errors, path.open("rb") as file:
            # By default it would smooth over a loss of up to 500 samples.
            streams, header = pyxdf.load_xdf(file, jitter_break_threshold_samples=2)
            origin_s = min((s["time_stamps"].min() for s in streams if _filled(s)), default=0)
            for stream in streams:
                if _filled(stream):
                    found += self._take(stream, stream["time_stamps"] - origin_s)
                else:
                    self.note(f'The stream "{_text(stream["info"], "name")}" of {path} is empty.')
        if errors or any("footer" not in stream for stream in streams):
            self.note(f"{path} is damaged or was cut short, so some samples may be missing.")
        with suppress(ValueError, TypeError, OverflowError):
            stated = datetime.fromisoformat(_text(header["info"], "datetime"))
            self.started_at = in_local_zone(stated)
        self.events.sort(key=lambda event: event.time_s)
        keys = unique(series.key for series, _ in found)
        self._pieces = {key: piece for key, (_, piece) in zip(keys, found, strict=True)}
        self.understand(
            [replace(one, key=key) for key, (one, _) in zip(keys, found, strict=True)], overrides
        )

    def batches(self, keys: set[str]) -> Iterator[Batch]:
        return in_batches({key: self._pieces[key] for key in keys})

    def _take(self, stream: Any, times_s: Floats) -> list[tuple[Series, Piece]]:
        info, samples = stream["info"], stream["time_series"]
        name, rate_hz = _text(info, "name"), float(_text(info, "nominal_srate") or 0) or None
        if not np.isfinite(times_s).all():
            raise ValueError(f'the times of "{name}" are damaged')
        if isinstance(samples, list) or "marker" in _text(info, "type").lower():
            for time_s, row in zip(times_s, samples, strict=True):
                self.mark(time_s, " ".join(map(str, row)))
            return []
        if rate_hz is None:
            times_s = rising(times_s)
        elif (overlap := times_s <= np.maximum.accumulate(np.r_[-1, times_s[:-1]])).any():
            self.note(f'{overlap.sum():,} samples of "{name}" go back in time, and are left out.')
            times_s, samples = times_s[~overlap], samples[~overlap]
        true_hz = float(info["effective_srate"] or 0)
        if rate_hz and true_hz > 0 and abs(true_hz / rate_hz - 1) > 0.01:
            self.note(f'"{name}" claims {rate_hz:g} Hz, but its times give {true_hz:.4g} Hz.')
            rate_hz = float(f"{true_hz:.6g}")
        found = []
        for series, values in zip(_series(info, samples, rate_hz), samples.T, strict=True):
            if series.channel == "rr":
                in_seconds = spelled(series.unit) == "s" or np.median(values) < 10
                series = replace(series, unit="ms", scale=1000.0 if in_seconds else 1.0)
            found.append((series, (times_s, values)))
        return found


def _series(info: Any, samples: Any, rate_hz: float | None) -> Iterator[Series]:
    """A column is known by its own label, or else by what its stream is said to be."""
    name, count, described = _text(info, "name"), samples.shape[1], []
    with suppress(LookupError, TypeError):
        described = info["desc"][0]["channels"][0]["channel"]
    kind = _text(info, "type") or name
    common = Label.parse(kind).channel or (Label.parse(f"{kind} x").channel or "")[:-2]
    if common in AXES:
        fits = count == len(AXES[common])
        by_kind = [f"{common}_{axis}" for axis in AXES[common]] if fits else [OTHER] * count
    else:
        by_kind = [common if common and not (common == "rr" and rate_hz) else OTHER] * count
    dtype = samples.dtype if samples.dtype.kind == "i" else np.float64
    for index in range(count):
        about = described[index] if index < len(described) else None
        label = _text(about, "label")
        key = f"{name} {label or index + 1}" if label or count > 1 else name
        series = labelled(key, label, _text(about, "unit"), rate_hz, dtype=dtype)
        vague = not label or count == 1 or common in AXES
        yield (
            replace(series, channel=by_kind[index]) if series.channel == OTHER and vague else series
        )


def _filled(stream: Any) -> bool:
    return len(stream["time_stamps"]) > 0


def _text(element: Any, tag: str) -> str:
    return str(((element or {}).get(tag) or [""])[0] or "").strip()
