"""Opening any recording. A new format is one module here and one line in the table."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from study.errors import StresslabError, no_file_at
from study.formats.source import OTHER, Block, NotARecordingError, Overrides, Source, is_hidden
from study.recording import LoadedRecording, Recording
from study.signals import Signal

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz")
MOST_LOADED_SAMPLES = 250_000_000

# In this order, each source's `claim` is offered the files with its endings that are still free.
# Modules load on first use, since their libraries take far longer to import than a session to open.
_SOURCES = {
    "study.formats.bids:BidsSource": ("",),
    "study.formats.empatica:EmpaticaSource": (".csv", ".txt", ".zip"),
    "study.formats.polar:PolarSource": (".txt", ".csv"),
    "study.formats.opensignals:OpenSignalsSource": _TEXT_SUFFIXES,
    "study.formats.table:TableSource": (*_TEXT_SUFFIXES, ".xlsx", ".xls"),
    "study.formats.edf:EdfSource": (".edf", ".bdf"),
    "study.formats.wfdb_record:WfdbSource": (".hea", ".dat", ".atr"),
    "study.formats.xdf:XdfSource": (".xdf",),
    "study.formats.biopac:BiopacSource": (".acq",),
    "study.formats.sound:SoundSource": AUDIO_SUFFIXES,
}
# A source that may claim any file is loaded only if a file with this ending is among them.
_TELLTALES = {"study.formats.bids:BidsSource": "_events.json"}
# These are read only where they are asked for.
_LAZY_RECORDINGS = {
    ".session": "study.session.corrected:CorrectedSession",
    **dict.fromkeys(AUDIO_SUFFIXES, "study.formats.sound:SoundRecording"),
}
_ENDINGS = (".session", *(suffix for suffixes in _SOURCES.values() for suffix in suffixes))
SUFFIXES = tuple(dict.fromkeys(s for s in _ENDINGS if s not in ("", ".atr", ".xls")))


def open_recording(path: Path) -> Recording:
    if path.is_file() and (lazy := _LAZY_RECORDINGS.get(path.suffix.lower())):
        recording: Recording = _named(lazy)(path)
        return recording
    source = open_source([path])
    known = {name: stream for name, stream in source.streams.items() if stream.channel != OTHER}
    source.streams = known or source.streams
    return LoadedRecording(path, _loaded(path, source), source.started_at, source.notes)


def open_source(paths: Sequence[Path], overrides: Overrides = MappingProxyType({})) -> Source:
    """One recording, given as its files or its folder."""
    claims, _ = _claims(_files_in(paths))
    if len(claims) > 1:
        raise StresslabError(f"{paths[0]} holds {len(claims)} recordings; give one of them.")
    if not claims and paths[0].suffix.lower() == ".session":
        raise NotARecordingError(
            f"{paths[0]} is a session of another study; export that as BIDS, and import the export."
        )
    if not claims:
        raise NotARecordingError(
            f"{paths[0]} is not a kind of recording that Stresslab reads; give a file that ends in"
            f" one of {', '.join(SUFFIXES)}."
        )
    files, kind = claims.popitem()
    source: Source = kind(files, overrides)
    return source


def group_recordings(paths: Sequence[Path]) -> tuple[list[tuple[Path, ...]], list[Path]]:
    """The files of each recording among these files and folders, and the files left over."""
    claims, others = _claims(_files_in(paths))
    return sorted(claims), others


def _claims(files: list[Path]) -> tuple[dict[tuple[Path, ...], Any], list[Path]]:
    claims: dict[tuple[Path, ...], Any] = {}
    taken: set[Path] = set()
    candidates = [file for file in files if file.name.lower() != "labels.csv"]
    for kind, suffixes in _SOURCES.items():
        free = [f for f in candidates if f.name.lower().endswith(suffixes) and f not in taken]
        if any(file.name.endswith(_TELLTALES.get(kind, "")) for file in free):
            claims |= dict.fromkeys(_named(kind).claim(free), _named(kind))
            taken = {file for group in claims for file in group}
    return claims, [file for file in files if file not in taken]


def _files_in(paths: Sequence[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists() and Path(f"{path}.hea").exists():
            path = Path(f"{path}.hea")  # WFDB records go by their name, with no ending
        if not (path.is_file() or path.is_dir()):
            raise no_file_at(path)
        for file in _walk(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _walk(folder: Path) -> Iterator[Path]:
    inside = folder.resolve()
    for path in sorted(folder.rglob("*")):
        hidden = is_hidden(path.relative_to(folder))
        if not hidden and path.is_file() and path.resolve().is_relative_to(inside):
            yield path


def _loaded(path: Path, source: Source) -> dict[str, Signal]:
    blocks: dict[str, list[Block]] = {name: [] for name in source.streams}
    count = 0

    def refuse_if_too_long(share: float) -> None:
        if share and count / share > MOST_LOADED_SAMPLES:
            raise StresslabError(
                f"{path} holds over {MOST_LOADED_SAMPLES // 10**6} million samples; import it into"
                " a study and use that session."
            )

    for block in source.blocks(refuse_if_too_long):
        blocks[block.name].append(block)
        count += block.samples.size
    signals = {}
    for name, stream in source.streams.items():
        if parts := blocks.pop(name):
            values = np.concatenate([part.samples for part in parts], dtype=np.float64)
            values *= stream.scale
            signals[name] = Signal(stream, np.concatenate([p.times_s for p in parts]), values)
    if not signals:
        raise StresslabError(f"{path} holds no samples; check the export.")
    return signals


def _named(place: str) -> Any:
    module, name = place.split(":")
    return getattr(import_module(module), name)
