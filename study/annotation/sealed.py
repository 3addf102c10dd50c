"""A zip file whose members are encrypted: the container of packs and of returned ratings."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from pydantic import BaseModel, Field, ValidationError

from study.annotation.records import new_id
from study.copying import replacing
from study.documents import saving_in
from study.errors import StresslabError

LARGEST_MEMBER_BYTES = 250_000_000  # half an hour of sound at 48 kHz is 170 MB
_COVER = "cover.json"
_NONCE_BYTES = 12
_KEY_COST = 2**17  # part of the format: with another, no pack would open


class WrongKeyError(StresslabError):
    pass


class Cover(BaseModel):
    """The only part that is in the clear."""

    format_version: Literal[1] = 1
    kind: Literal["pack", "ratings"]
    pack: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] = Field(
        default_factory=lambda: new_id() + new_id()
    )


def key_from(passphrase: str, cover: Cover) -> bytes:
    """Spaces around it and the way an accent was typed do not matter."""
    text = unicodedata.normalize("NFKC", passphrase).strip()
    return Scrypt(bytes.fromhex(cover.pack), 32, n=_KEY_COST, r=8, p=1).derive(text.encode())


def seal(path: Path, cover: Cover, key: bytes, members: Iterable[tuple[str, bytes]]) -> None:
    with saving_in(path.parent), replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_COVER), cover.model_dump_json())
        for name, content in members:
            nonce = os.urandom(_NONCE_BYTES)
            sealed = nonce + AESGCM(key).encrypt(nonce, content, name.encode())
            archive.writestr(zipfile.ZipInfo(name), sealed)


class Sealed:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.cover = Cover.model_validate_json(self._read(_COVER))
        except ValidationError as error:
            if error.errors()[0]["loc"] == ("format_version",):
                raise StresslabError(
                    f"{path} is from a newer Stresslab; update to open it."
                ) from error
            raise self.damaged() from error

    def open(self, name: str, key: bytes) -> bytes:
        sealed = self._read(name)
        try:
            return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], name.encode())
        except (InvalidTag, ValueError) as error:
            raise WrongKeyError(str(self.damaged())) from error

    def damaged(self) -> StresslabError:
        return StresslabError(
            f"{self.path} is damaged, incomplete or not from Stresslab; ask for it again."
        )

    def _read(self, name: str) -> bytes:
        with self._archive() as archive:
            member = archive.getinfo(name)
            if member.compress_type or member.file_size > LARGEST_MEMBER_BYTES:
                raise self.damaged()
            return archive.read(member)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as e:
            raise self.damaged() from e
        except OSError as error:
            raise StresslabError(
                f"{self.path} cannot be opened ({error.strerror}); check that it is still there."
            ) from error
