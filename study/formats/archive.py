"""Reading a zip's members in memory. Nothing is extracted, so a member's name leads nowhere."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from study.errors import StresslabError
from study.formats.source import damaged, is_hidden
from study.text import reading, refuse_past

LARGEST_ARCHIVE_BYTES = 1_000_000_000  # packed or unpacked
MOST_MEMBERS = 1000


def members_of(path: Path) -> list[str]:
    with _opened(path) as archive:
        return [m.filename for m in archive.infolist() if not is_hidden(Path(m.filename))]


def read_member(path: Path, name: str, largest_bytes: int, first_bytes: int | None = None) -> bytes:
    with _opened(path) as archive:
        member = next(m for m in archive.infolist() if Path(m.filename) == Path(name))
        refuse_past(path / Path(name).name, member.file_size, largest_bytes)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile unpacks the other kinds with no regard for how much was asked for.
            raise StresslabError(f"{path} is packed in an unusual way; unpack it first.")
        with archive.open(member) as file:
            # No more than the stated size is given, and a member that lied then fails its checksum.
            return file.read(first_bytes or member.file_size + 1)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with reading(path):
        refuse_past(path, path.stat().st_size, LARGEST_ARCHIVE_BYTES)
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                if len(members) > MOST_MEMBERS:
                    raise StresslabError(
                        f"{path} holds over {MOST_MEMBERS:,} files; unpack it first."
                    )
                refuse_past(path, sum(m.file_size for m in members), LARGEST_ARCHIVE_BYTES)
                if any(member.flag_bits & 1 for member in members):
                    raise StresslabError(f"{path} needs a password; unpack it first.")
                yield archive
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise damaged(path, "zip file", error) from error
