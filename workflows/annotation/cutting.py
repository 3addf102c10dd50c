"""From sound to turns."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from processing import speech
from processing.networks import CORES
from processing.sound_picture import Painter
from study.annotation.project import Project
from study.annotation.records import BY_HAND, SHORTEST_TURN_S, Track, Turn, new_id
from study.annotation.trace import on_frame
from study.annotation.track_files import COLUMN_S, Picture
from study.audio import Audio, audio_in, open_audio_file, resampled
from study.errors import StresslabError
from study.progress import Progress, unwatched
from study.signals import Samples

_HIGHEST_RATE_HZ = 48_000
_MOST_CHANNELS = 8  # FLAC's limit
_SCRIPTED_KINDS = ("stroop", "subtraction")


class Cut(NamedTuple):
    start_s: float
    end_s: float
    channel: int


def find_turns(path: Path) -> list[Cut]:
    """In a file or a session, without storing anything."""
    cuts = []
    for audio in audio_in(path):
        blocks = _voices(audio.blocks(), _speaker_count(audio))
        found = _cuts(resampled(blocks, audio.rate_hz, speech.RATE_HZ), audio.length_s)
        cuts += [Cut(audio.start_s + a, audio.start_s + b, channel) for a, b, channel in found]
    return cuts


def find_turns_in_each(paths: Iterable[Path]) -> Iterator[Callable[[], list[Cut]]]:
    """On all cores. Each function gives one file's turns, or raises its error."""
    with ThreadPoolExecutor(CORES) as pool:
        futures = [pool.submit(find_turns, path) for path in paths]
        try:
            yield from (future.result for future in futures)
        finally:
            pool.shutdown(cancel_futures=True)


def take_in(
    project: Project, track: Track, audio: Audio, *, whole: bool, progress: Progress = unwatched
) -> tuple[Track, list[Turn]]:
    """Copies, paints and cuts the sound in one pass. The caller saves what is returned."""
    files, painter = project.files_of(track.id), Painter()
    channels, rate_hz = _speaker_count(audio), min(audio.rate_hz, _HIGHEST_RATE_HZ)
    blocks = _voices(_reporting(audio, progress), channels)
    if rate_hz != audio.rate_hz:
        blocks = resampled(blocks, audio.rate_hz, rate_hz)
    with closing(files.copying(blocks, rate_hz, channels)) as copied:
        painted = painter.painting(resampled(copied, rate_hz, speech.RATE_HZ))
        cuts = [] if whole else _cuts(painted, audio.length_s)
        deque(painted, maxlen=0)
    length_s = soundfile.info(files.sound).duration  # an MP3's header gives only an estimate
    files.save_picture(painter.picture())
    if whole:
        cuts = [Cut(0.0, length_s, channel) for channel in range(channels)]
    track = track._replace(
        length_s=length_s,
        channels=channels,
        personal=_is_free_speech(audio),
        participant=audio.participant,
        step=audio.step.name if audio.step else "",
        session_start_s=audio.start_s,
    )
    turns = [new_turn(track, *cut)._replace(source=BY_HAND * whole) for cut in cuts]
    return track, [turn for turn in turns if turn.length_s > 0]


def new_turn(track: Track, start_s: float, end_s: float, channel: int = 0) -> Turn:
    speaker = track.participant or (channel_name(channel) if track.channels > 1 else "")
    end_s = min(end_s, track.length_s)
    return Turn(new_id(), track.id, start_s, end_s, channel, speaker, withheld=track.personal)


def held_if_over(turn: Turn, held: Iterable[Turn]) -> Turn:
    """Sound that is held back stays so, however it is cut."""
    return turn._replace(withheld=True) if any(map(turn.overlap_s, held)) else turn


def on_their_channels(turns: Sequence[Turn], peaks: Samples) -> list[Turn]:
    """For a call's turns from another tool, which knows only their speakers."""
    before = np.vstack([0 * peaks[:1], peaks.cumsum(axis=0, dtype=np.float64)])
    columns = (np.array([turn[2:4] for turn in turns]).reshape(-1, 2) / COLUMN_S).astype(int)
    # Loudness times its share of the channel's, since one side of a call is often much quieter.
    loudness = np.diff(before[columns.clip(0, len(peaks))], axis=1)[:, 0]
    claims = loudness**2 / (before[-1] + 1e-9)
    speakers = np.array([turn.speaker for turn in turns])
    for speaker in set(speakers):
        second, first = np.sort(total := claims[speakers == speaker].sum(axis=0))[-2:]
        if first > 2 * second:  # or else the name is not one person's
            claims[speakers == speaker] = total
    return [
        turn._replace(channel=int(row.argmax())) for turn, row in zip(turns, claims, strict=True)
    ]


def channel_name(channel: int) -> str:
    return f"Channel {channel + 1}"


def picture_of(project: Project, track: Track) -> Picture:
    """Pictures are not backed up, so one may have to be painted again."""
    files = project.files_of(track.id)
    if picture := files.picture():
        return picture
    if not files.sound.exists():
        raise StresslabError(f"The study has no sound for {track.name}; add its recording.")
    audio, painter = open_audio_file(files.sound), Painter()
    deque(painter.painting(resampled(audio.blocks(), audio.rate_hz, speech.RATE_HZ)), maxlen=0)
    files.save_picture(picture := painter.picture())
    return picture


def _is_free_speech(audio: Audio) -> bool:
    """Whatever a protocol calls it, a step with no script may be someone's own story."""
    step = audio.step
    scripted = (
        step and step.spoken and (step.kind in _SCRIPTED_KINDS or step.baseline == "speaking")
    )
    return bool(step and not scripted)


def _speaker_count(audio: Audio) -> int:
    could_be_call = 1 < audio.channels <= _MOST_CHANNELS
    return audio.channels if could_be_call and speech.is_call(audio.blocks(), audio.rate_hz) else 1


def _voices(blocks: Iterable[Samples], count: int) -> Iterator[Samples]:
    for block in blocks:
        mix = np.full((block.shape[1], 1), 1 / block.shape[1], np.float32)
        yield block if block.shape[1] == count else block @ mix


def _reporting(audio: Audio, progress: Progress) -> Iterator[Samples]:
    read_s = 0.0
    for block in audio.blocks():
        progress(min(1.0, read_s / audio.length_s))
        read_s += len(block) / audio.rate_hz
        yield block


def _cuts(blocks: Iterable[Samples], length_s: float) -> list[Cut]:
    # On the recording's own 40 ms frames, so that an export need not resample.
    found = speech.turns_in(blocks, length_s)
    cuts = (Cut(on_frame(a), min(on_frame(b), length_s), channel) for a, b, channel in found)
    return [cut for cut in cuts if cut.end_s - cut.start_s >= SHORTEST_TURN_S]
