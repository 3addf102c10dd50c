"""The project's own copy of a recording, and the picture that is drawn from it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from study.copying import replacing
from study.errors import StresslabError
from study.signals import Samples, Span

COLUMN_S = 0.016
_BLOCK = 2**18
_MARGIN_S = 0.03  # a copy of a session’s sound may lie this far from its times there


class Clip(NamedTuple):
    samples: Samples
    rate_hz: int

    @property
    def length_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def peaks(self) -> tuple[Samples, float]:
        """For drawing: the peak of each of a few thousand columns, and a column's length."""
        size = len(self.samples) // 4000 + 1
        starts = np.arange(0, len(self.samples), size)
        return np.maximum.reduceat(np.abs(self.samples), starts), size / self.rate_hz


class Picture(NamedTuple):
    """A column every COLUMN_S, so that drawing never has to decode sound."""

    peaks: Samples  # (columns, channels)
    spectrum: NDArray[np.uint8]  # (columns, channels, bands), in decibels over the floor


@dataclass(frozen=True)
class TrackFiles:
    folder: Path
    track_id: str

    @property
    def sound(self) -> Path:
        return self.folder / f"{self.track_id}.flac"

    def copying(self, blocks: Iterable[Samples], rate_hz: int, channels: int) -> Generator[Samples]:
        """Passes the blocks on. The copy exists once the last has gone by."""
        with (
            self._explained("cannot be saved; check that its disk has room"),
            replacing(self.sound) as draft,
            soundfile.SoundFile(
                draft, "w", rate_hz, channels, format="FLAC", compression_level=0.2
            ) as file,
        ):
            for block in blocks:
                file.write(block.clip(-1, 1))
                yield block

    def clip(self, channel: int, start_s: float, end_s: float) -> Clip:
        with (
            self._explained("is missing or damaged; add the recording again, or restore it"),
            soundfile.SoundFile(self.sound) as file,
        ):
            first, stop = (round(time_s * file.samplerate) for time_s in (start_s, end_s))
            file.seek(min(first, file.frames))
            samples = file.read(stop - first, "float32", always_2d=True, fill_value=0)
            return Clip(np.ascontiguousarray(samples[:, channel]), file.samplerate)

    def picture(self) -> Picture | None:
        with suppress(OSError, ValueError, EOFError):
            return Picture(*(np.load(path, mmap_mode="r") for path in self._picture_files()))
        return None

    def save_picture(self, picture: Picture) -> None:
        for path, array in zip(self._picture_files(), map(np.asarray, picture), strict=True):
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, array)

    def silence(self, spans: Iterable[Span]) -> None:
        """For good, on every channel. The picture is painted again when it is next needed."""
        if self.sound.exists():
            with (
                self._explained("cannot be rewritten; check it and its disk"),
                replacing(self.sound) as draft,
                soundfile.SoundFile(self.sound) as old,
                soundfile.SoundFile(draft, "w", old.samplerate, old.channels, format="FLAC") as new,
            ):
                edges = (
                    np.array([[a - _MARGIN_S, b + _MARGIN_S] for a, b in spans]) * old.samplerate
                )
                for index, block in enumerate(old.blocks(_BLOCK, dtype="int16")):
                    for first, stop in (edges - index * _BLOCK).clip(0, len(block)).astype(int):
                        block[first:stop] = 0
                    new.write(block)
        for path in self._picture_files():
            path.unlink(missing_ok=True)

    def remove(self) -> None:
        for path in (self.sound, *self._picture_files()):
            path.unlink(missing_ok=True)

    def _picture_files(self) -> list[Path]:
        return [self.folder / f"{self.track_id}.{part}.npy" for part in Picture._fields]

    @contextmanager
    def _explained(self, problem: str) -> Iterator[None]:
        try:
            yield
        except soundfile.SoundFileError as error:
            raise StresslabError(f"The sound file {self.sound} {problem}.") from error
