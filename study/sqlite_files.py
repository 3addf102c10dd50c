"""Opening an SQLite file that may lie anywhere."""

import os
from pathlib import Path
from urllib.parse import quote


def sqlite_uri(path: Path, mode: str) -> str:
    """Unlike `Path.as_uri`, it serves for a Windows network drive: SQLite takes no host."""
    return f"file:{quote(os.fsencode(path.resolve()), safe='')}?mode={mode}"
