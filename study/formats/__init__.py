"""Opening any recording. A new format is one module here and one line in the table."""

from importlib import import_module
from pathlib import Path

from study.errors import StresslabError
from study.recording import Recording

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff")

# Modules load on first use, since their libraries take far longer to import than a session to open.
_READERS = {
    ".session": "study.session.corrected:CorrectedSession",
    ".csv": "study.formats.table:read_table",
    ".csv.gz": "study.formats.table:read_table",
    ".tsv": "study.formats.table:read_table",
    ".txt": "study.formats.table:read_table",
    ".edf": "study.formats.edf:read_edf",
    ".hea": "study.formats.wfdb_record:read_wfdb",
    ".dat": "study.formats.wfdb_record:read_wfdb",
    **dict.fromkeys(AUDIO_SUFFIXES, "study.formats.sound:SoundRecording"),
}
SUFFIXES = tuple(_READERS)


def open_recording(path: Path) -> Recording:
    if not path.exists() and Path(f"{path}.hea").exists():
        path = Path(f"{path}.hea")  # WFDB records go by their name, with no ending
    if path.is_dir():
        raise StresslabError(f"{path} is a folder; give a recording in it.")
    if not path.is_file():
        raise StresslabError(f"There is no file at {path}; check the name and the folder.")
    for suffix, reader in _READERS.items():
        if path.name.lower().endswith(suffix):
            module, function = reader.split(":")
            recording: Recording = getattr(import_module(module), function)(path)
            return recording
    raise StresslabError(
        f"{path} is not a kind of recording that Stresslab reads; give a file that ends in one of"
        f" {', '.join(SUFFIXES)}."
    )
