"""The videos, sounds and pictures that a lab supplies: finding, checking and decoding them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from study.errors import StresslabError
from study.signals import Samples

if TYPE_CHECKING:
    from av.container import InputContainer

MediaKind = Literal["video", "audio", "picture"]
Pixels = NDArray[np.uint8]  # (height, width, 4), as red, green, blue and alpha
Size = tuple[int, int]  # width and height

LONGEST_CLIP_S = 4 * 3600
_MOST_PIXELS = 80_000_000
_LAST_STRETCH_S = 0.5


@dataclass(frozen=True)
class StimulusFile:
    path: Path
    length_s: float = 0.0
    has_sound: bool = False


class MissingStimulusError(StresslabError):
    pass


def find_stimulus(folder: Path, name: str, kind: MediaKind) -> StimulusFile:
    """The name may be in any letter case, and may lack its ending."""
    wanted = Path(name.replace("\\", "/"))
    beside = [path for path in (folder / wanted.parent).glob("*") if path.is_file()]
    files = [path for path in beside if path.name.casefold() == wanted.name.casefold()]
    files = files or [path for path in beside if path.stem.casefold() == wanted.name.casefold()]
    if not files:
        raise MissingStimulusError(f"{name} is missing")
    if len(files) > 1:
        raise StresslabError(f"{name} could be {' or '.join(sorted(file.name for file in files))}")
    facts = files[0].stat()
    return _checked(files[0], kind, facts.st_size, facts.st_mtime_ns)


def picture(path: Path, within: Size) -> Pixels:
    from PIL import Image, ImageOps

    try:
        with path.open("rb") as file, Image.open(file) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError(f"it has over {_MOST_PIXELS // 10**6} million pixels")
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise _unplayable(path, "is no picture that opens") from error
    return np.asarray(ImageOps.contain(upright, within, Image.Resampling.LANCZOS))


def frames(path: Path, from_s: float, within: Size) -> Iterator[tuple[float, Pixels]]:
    """Upright, as large as fits, each with its time; from the one that is in view at `from_s`."""
    with _opened(path) as clip:
        stream = clip.streams.video[0]
        stream.thread_type = "AUTO"
        step_s, stretch = 1 / float(stream.average_rate or 25), stream.sample_aspect_ratio or 1
        for time_s, frame in _decoded(clip, stream, from_s):
            if time_s + step_s > from_s:
                turns = round(frame.rotation / 90) % 4
                width, height = within[::-1] if turns % 2 else within
                scale = min(width / (frame.width * stretch), height / frame.height)
                size = max(1, int(frame.width * stretch * scale)), max(1, int(frame.height * scale))
                pixels = frame.to_ndarray(width=size[0], height=size[1], format="rgba")
                yield time_s, np.ascontiguousarray(np.rot90(pixels, turns))


def sound(path: Path, from_s: float, rate_hz: int) -> Iterator[Samples]:
    """In stereo, shape (n, 2), with silence wherever the file has none."""
    import av

    with _opened(path) as clip:
        resampler, given = av.AudioResampler("flt", "stereo", rate_hz), 0
        for time_s, frame in _decoded(clip, clip.streams.audio[0], from_s):
            for block in resampler.resample(frame):
                samples: Samples = np.asarray(block.to_ndarray(), np.float32).reshape(-1, 2)
                missing = round((time_s - from_s) * rate_hz) - given
                if not given or missing > rate_hz // 20:
                    silence = np.zeros((max(0, missing), 2), np.float32)
                    samples = np.concatenate([silence, samples[max(0, -missing) :]])
                given += len(samples)
                yield samples


@lru_cache(maxsize=1024)
def _checked(path: Path, kind: MediaKind, *_version: int) -> StimulusFile:
    """Its first and last moments are decoded, which finds a file that was cut short."""
    if kind == "picture":
        picture(path, (64, 64))
        return StimulusFile(path)
    with _opened(path) as clip:
        streams = clip.streams.video if kind == "video" else clip.streams.audio
        stated_s, has_sound = (clip.duration or 0) / 1e6, bool(clip.streams.audio)
        if not (streams and stated_s > 0.1 and next(_decoded(clip, streams[0], 0), None)):
            raise _unplayable(path, f"holds no {'moving picture' if kind == 'video' else 'sound'}")
        if stated_s > LONGEST_CLIP_S:
            raise _unplayable(path, f"lasts over {LONGEST_CLIP_S // 3600} hours")
        ends_s = [_end_s(clip, s, stated_s) for s in (streams[0], *clip.streams.audio[:1])]
    if max(ends_s) < stated_s - 1:
        raise _unplayable(path, f"breaks off before its end at {stated_s:.0f} s")
    return StimulusFile(path, max(ends_s), has_sound)


def _end_s(clip: "InputContainer", stream: Any, stated_s: float) -> float:
    last = _decoded(clip, stream, max(1e-6, stated_s - _LAST_STRETCH_S))
    return max((t + float((f.duration or 0) * f.time_base) for t, f in last), default=-math.inf)


def _decoded(clip: "InputContainer", stream: Any, from_s: float) -> Iterator[tuple[float, Any]]:
    """From the last place before `from_s` at which decoding can begin."""
    origin_us = clip.start_time or 0
    if from_s:
        clip.seek(origin_us + round(from_s * 1e6))
    for frame in clip.decode(stream):
        yield (frame.time or 0) - origin_us / 1e6, frame


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    import av  # slow to import, and most protocols have no clip

    try:
        # A playlist could otherwise send the library to the network.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as clip:
            yield clip
    except (av.FFmpegError, OSError) as error:
        raise _unplayable(path, f"cannot be played ({error.strerror})") from error


def _unplayable(path: Path, why: str) -> StresslabError:
    return StresslabError(f"{path.name} {why}")
