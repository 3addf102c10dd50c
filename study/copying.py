"""Copying a file so that the copy is either whole and checked, or not there."""

import hashlib
import os
import shutil
from pathlib import Path


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy_verified(source: Path, target: Path) -> str:
    """Returns the SHA-256 of both. Raises OSError, leaving any earlier target as it was."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.part")
    try:
        shutil.copyfile(source, draft)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if checksum(draft) != (digest := checksum(source)):
            raise OSError(0, "the copy differs from the original", str(target))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return digest
