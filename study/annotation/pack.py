"""The pack that goes to an annotator elsewhere, and the ratings that come back."""

import io
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from study.annotation.entries import Entry, Kind
from study.annotation.records import Brief
from study.annotation.sealed import (
    LARGEST_MEMBER_BYTES,
    Cover,
    Sealed,
    WrongKeyError,
    key_from,
    seal,
)
from study.annotation.trace import Trace
from study.annotation.track_files import Clip
from study.errors import StresslabError
from study.preferences import data_folder

PACK_SUFFIX = ".pack"
RATINGS_SUFFIX = ".ratings"

_Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Contents(BaseModel):
    """With the clips, this is all that a pack holds."""

    annotator_id: _Id
    annotator_name: str
    practised: bool
    brief: Brief
    jobs: list[_Id]


class _SentEntry(BaseModel):
    id: _Id
    job: str
    made_ms: Annotated[int, Field(ge=0, lt=2**62)]
    kind: Kind
    score: FiniteFloat | None
    text: str
    moves: list[tuple[FiniteFloat, FiniteFloat]]  # time and value
    end_s: FiniteFloat | None


_ENTRIES = TypeAdapter(list[_SentEntry])


def write_pack(
    path: Path, passphrase: str, contents: Contents, clips: Iterable[Clip]
) -> tuple[str, bytes]:
    """Returns the pack's id and key. There is a clip for each job."""
    cover = Cover(kind="pack")
    key = key_from(passphrase, cover)

    def members() -> Iterable[tuple[str, bytes]]:
        yield "contents", contents.model_dump_json().encode()
        for job, clip in zip(contents.jobs, clips, strict=True):
            soundfile.write(flac := io.BytesIO(), clip.samples, clip.rate_hz, format="FLAC")
            yield job, flac.getvalue()

    seal(path, cover, key, members())
    return cover.pack, key


def local_ratings_folder() -> Path:
    """Ratings are kept in the app's own folder, so the pack may be moved, or be read-only."""
    return data_folder() / "ratings"


def find_pack(path: Path) -> Sealed:
    if (sealed := Sealed(path)).cover.kind != "pack":
        raise StresslabError(f"{path} holds ratings to send back, not turns; open the pack.")
    return sealed


class Pack:
    """Sound is decrypted a clip at a time, in memory only."""

    def __init__(self, sealed: Sealed, passphrase: str) -> None:
        self._sealed, self._key = sealed, key_from(passphrase, sealed.cover)
        try:
            self.contents = Contents.model_validate_json(sealed.open("contents", self._key))
        except WrongKeyError as error:
            raise StresslabError(
                "That passphrase does not open this pack; check it, capitals included."
            ) from error
        except ValidationError as error:
            raise sealed.damaged() from error

    def clip(self, job: str) -> Clip:
        return Clip(*soundfile.read(io.BytesIO(self._sealed.open(job, self._key)), dtype="float32"))

    def write_ratings(self, path: Path, entries: Sequence[Entry]) -> None:
        content = zlib.compress(_ENTRIES.dump_json([_sent(entry) for entry in entries]))
        cover = Cover(kind="ratings", pack=self._sealed.cover.pack)
        seal(path, cover, self._key, [("entries", content)])


def read_ratings(sealed: Sealed, key: bytes) -> list[Entry]:
    try:
        text = zlib.decompressobj().decompress(sealed.open("entries", key), LARGEST_MEMBER_BYTES)
        return [_received(sent) for sent in _ENTRIES.validate_json(text)]
    except (zlib.error, ValidationError) as error:
        raise sealed.damaged() from error


def _sent(entry: Entry) -> _SentEntry:
    fields, moves, end_s = entry._asdict(), [], None
    if trace := fields.pop("trace"):
        moves = np.column_stack([trace.times_s, trace.values])[:-1].tolist()
        end_s = trace.times_s[-1]
    return _SentEntry(**fields, moves=moves, end_s=end_s)


def _received(sent: _SentEntry) -> Entry:
    moves = np.array(sent.moves).reshape(-1, 2)
    trace = None if sent.end_s is None else Trace.until(sent.end_s, moves[:, 0], moves[:, 1])
    return Entry(sent.id, sent.job, sent.made_ms, sent.kind, sent.score, sent.text, trace)
