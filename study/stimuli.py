"""The videos, sounds and pictures that a lab supplies: finding, checking and decoding them."""

import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, dropwhile, groupby, islice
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
Timed = tuple[float, Any]  # a decoded frame, after its time in the clip
OnDamage = Callable[[], object]

LONGEST_CLIP_S = 4 * 3600
_MOST_PIXELS = 80_000_000
_LAST_STRETCH_S = 0.5
_BACKING = (128, 128, 128, 255)  # of a transparent picture: black and white both show on it


@dataclass(frozen=True)
class StimulusFile:
    path: Path
    length_s: float = 0.0
    has_sound: bool = False


class MissingStimulusError(StresslabError):
    pass


def find_stimulus(folder: Path, name: str, kind: MediaKind) -> StimulusFile:
    """The name may be in any letter case, and may lack its ending."""
    *inside, wanted = _folded(name.replace("\\", "/")).removeprefix("./").split("/")
    for part in inside:
        folder = next((one for one in folder.glob("*") if _folded(one.name) == part), folder / part)
    near = sorted(p for p in folder.glob("*") if _folded(p.name).startswith(wanted) and p.is_file())
    files = [path for path in near if _folded(path.name) == wanted]
    files = files or [path for path in near if _folded(path.stem) == wanted]
    if not files:
        raise MissingStimulusError(f"{name} is missing from the stimuli folder")
    playable, faults = [], []
    for path in files:  # subtitles or a thumbnail may share a clip's name
        try:
            playable.append(_checked(path, kind, path.stat().st_size, path.stat().st_mtime_ns))
        except StresslabError as error:
            faults.append(str(error))
    if len(playable) > 1:
        raise StresslabError(f"{name} could be {' or '.join(one.path.name for one in playable)}")
    if not playable:
        raise StresslabError(", and ".join(faults))
    return playable[0]


def picture(path: Path, within: Size) -> Pixels:
    from PIL import Image, ImageOps

    too_large = f"has over {_MOST_PIXELS // 10**6} million pixels, and must be made smaller"
    try:
        with path.open("rb") as file, Image.open(file) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise _unplayable(path, too_large)
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # 16-bit grey, which Pillow would clip at 255
                upright = upright.convert("I").point(lambda level: level / 257 + 0.5)
            size = _fitted(upright.width, upright.height, within)
            fitted = upright.convert("RGBA").resize(size, Image.Resampling.LANCZOS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _unplayable(path, too_large) from error
    except (OSError, ValueError) as error:
        raise _unplayable(path, "is no picture that opens") from error
    return np.asarray(Image.alpha_composite(Image.new("RGBA", size, _BACKING), fitted))


def frames(
    path: Path, from_s: float, within: Size, on_damage: OnDamage = lambda: None
) -> Iterator[tuple[float, Pixels]]:
    """Upright, as large as fits, each with its time; from the one that is in view at `from_s`."""
    with _opened(path) as clip:
        stretch = float(clip.streams.video[0].sample_aspect_ratio or 1)
    for time_s, frame in _decoded(path, "video", from_s, on_damage):
        turns = round(frame.rotation / 90) % 4
        size = _fitted(frame.width * stretch, frame.height, within[::-1] if turns % 2 else within)
        pixels = frame.to_ndarray(width=size[0], height=size[1], format="rgba")
        yield time_s, np.ascontiguousarray(np.rot90(pixels, turns))


def sound(
    path: Path, from_s: float, rate_hz: int, on_damage: OnDamage = lambda: None
) -> Iterator[Samples]:
    """In stereo, shape (n, 2), with silence wherever the file has none."""
    import av

    def form(timed: Timed) -> object:
        return timed[1].format.name, timed[1].layout.name, timed[1].sample_rate

    given = 0
    # A resampler takes one form, and a damaged packet may claim another.
    for _, alike in groupby(_decoded(path, "audio", from_s, on_damage), form):
        resampler = av.AudioResampler("flt", "stereo", rate_hz)
        for time_s, frame in alike:
            for block in resampler.resample(frame):
                samples: Samples = np.asarray(block.to_ndarray(), np.float32).reshape(-1, 2)
                missing = round((time_s - from_s) * rate_hz) - given
                if not given or missing > rate_hz // 20:
                    silence = np.zeros((max(0, missing), 2), np.float32)
                    samples = np.concatenate([silence, samples[max(0, -missing) :]])
                given += len(samples)
                yield samples


def _folded(name: str) -> str:
    """A Mac writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def _fitted(width: float, height: float, within: Size) -> Size:
    scale = min(within[0] / width, within[1] / height)
    return max(1, round(width * scale)), max(1, round(height * scale))


@lru_cache(maxsize=1024)
def _checked(path: Path, kind: MediaKind, *_version: int) -> StimulusFile:
    """Its first and last moments are decoded, which finds a file that was cut short."""
    if kind == "picture":
        picture(path, (64, 64))
        return StimulusFile(path)
    with _opened(path) as clip:
        # FFmpeg plays a text file as a film of a terminal.
        holds_it = getattr(clip.streams, kind) and clip.format.name != "tty"
        stated_s, has_sound = _stated_s(clip), bool(clip.streams.audio)
    least = 2 if kind == "video" else 1
    if not holds_it or len(list(islice(_decoded(path, kind, 0), least))) < least:
        raise _unplayable(path, f"holds no {'moving picture' if kind == 'video' else 'sound'}")
    if stated_s > LONGEST_CLIP_S:
        raise _unplayable(path, f"lasts over {LONGEST_CLIP_S // 3600} hours")
    end_s = max(
        time_s + float((frame.duration or 0) * frame.time_base)
        for track in ({kind, "audio"} if has_sound else {kind})
        for time_s, frame in _decoded(path, track, max(0, stated_s - _LAST_STRETCH_S))
    )
    if end_s < stated_s - 1:
        raise _unplayable(path, f"breaks off before its end at {stated_s:.0f} s")
    return StimulusFile(path, end_s, has_sound)


def _stated_s(clip: InputContainer) -> float:
    """A browser's recording has no length in its header, so its packets are read through."""
    if clip.duration:
        return clip.duration / 1e6
    times_s = [float(p.pts * p.time_base) for p in clip.demux() if p.pts and p.time_base]
    return max(times_s, default=0) - (clip.start_time or 0) / 1e6


def _decoded(
    path: Path, track: str, from_s: float, on_damage: OnDamage = lambda: None
) -> Iterator[Timed]:
    """From the last frame that begins by `from_s`, or else from the first."""
    back_s = 0.0
    while True:
        # Where a format has no index, a seek may land past the last key frame that would do.
        found = _from_key_frame(path, track, max(0, from_s - back_s), from_s, on_damage)
        held = list(islice(found, 1))
        if back_s >= from_s or (held and held[0][0] <= from_s):
            break
        back_s = max(1, 2 * back_s)
    for timed in found:
        if timed[0] > from_s:
            held.append(timed)
            break
        held = [timed]
    yield from chain(held, found)


def _from_key_frame(
    path: Path, track: str, near_s: float, wanted_s: float, on_damage: OnDamage
) -> Iterator[Timed]:
    """Bad packets are passed over. Before `wanted_s` they are no damage: a seek may cut one."""
    import av

    with _opened(path) as clip:
        stream, origin_s = getattr(clip.streams, track)[0], (clip.start_time or 0) / 1e6
        stream.cctx.thread_type, time_s = "AUTO", -math.inf if near_s else 0.0
        packets = clip.demux(stream)
        if near_s:
            clip.seek(round((origin_s + near_s) * 1e6))
            packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
        for packet in packets:
            try:
                decoded: list[Any] = packet.decode()
                damaged = any(frame.is_corrupt for frame in decoded)
            except av.FFmpegError:
                decoded, damaged = [], True
            if damaged and time_s >= wanted_s:
                on_damage()
            for frame in decoded:
                yield (time_s := (frame.time or 0) - origin_s), frame


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    import av  # slow to import, and most protocols have no clip

    try:
        # A playlist could otherwise send the library to the network.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as clip:
            yield clip
    except (av.FFmpegError, OSError) as error:
        raise _unplayable(path, f"cannot be played ({error.strerror})") from error


def _unplayable(path: Path, why: str) -> StresslabError:
    return StresslabError(f"{path.name} {why}")
