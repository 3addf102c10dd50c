"""Writing and copying a file so that it is either whole, or as it was."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

_TRIES_WHILE_OPEN = 40 if sys.platform == "win32" else 0


def once_closed(change: Callable[[], object]) -> None:
    """Windows neither replaces nor removes a file that a reader or a virus scanner has open."""
    for _ in range(_TRIES_WHILE_OPEN):
        with suppress(PermissionError):
            change()
            return
        time.sleep(0.05)
    change()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def note_checksum(path: Path, digest: str) -> None:
    """In the format of sha256sum, so that the file can be checked without Stresslab."""
    _sum_file(path).write_text(f"{digest}  {path.name}\n", "utf-8", newline="\n")


def noted_checksum(path: Path) -> str | None:
    file = _sum_file(path)
    return file.read_text("utf-8", "replace")[:64] if file.exists() else None


def fingerprint(files: Iterable[Path]) -> str:
    """The same for the same files under any names."""
    return hashlib.sha256(" ".join(sorted(map(checksum, files))).encode()).hexdigest()[:16]


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the target's place if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        once_closed(lambda: draft.replace(target))
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Gives a draft folder, whose content moves into this empty one if the block ends well."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as holder:
        (draft := Path(holder, "draft")).mkdir()
        yield draft
        folder.mkdir(exist_ok=True)
        for path in draft.iterdir():
            once_closed(partial(path.rename, folder / path.name))


def copy_verified(source: Path, target: Path) -> str:
    """Returns the SHA-256 of both. Raises OSError, leaving any earlier target as it was."""
    with replacing(target) as draft:
        shutil.copyfile(source, draft)
        if checksum(draft) != (digest := checksum(source)):
            raise OSError(0, "the copy differs from the original", str(target))
    return digest


def set_aside(path: Path) -> Path:
    return path.replace(path.with_name(f"{path.name}.replaced-{checksum(path)[:8]}"))


def _sum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
