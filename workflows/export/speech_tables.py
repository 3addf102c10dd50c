"""Measures of the voice, by which a lab can share speech and keep the sound."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from processing.features.embeddings import EMBEDDERS, installed, installed_networks
from processing.reasons import VoiceUnavailableError
from study.progress import Progress, nth_part
from workflows.export import glossary
from workflows.export.figure_tables import feature_rows
from workflows.export.log_tables import WHICH_STEP, WHO
from workflows.export.tables import Column, Table, writing
from workflows.export.visits import Job, Visit
from workflows.features import SETS

_LICENCE = ", by openSMILE, which allows non-commercial research only"
_FACTS = WHICH_STEP | {
    "speech": Column("1 if the second has 20 ms over a tenth as loud as the loudest, else 0"),
}


class _Kind(NamedTuple):
    table: str
    asked_by: str  # a field of `Included`
    about: str
    column: Callable[[str], Column]


_KINDS = {
    "egemaps": _Kind(
        "voice_features",
        "voice_features",
        f"turn of speech: eGeMAPSv02{_LICENCE}",
        glossary.voice_feature,
    ),
    "wemac-spectral": _Kind(
        "speech_spectral",
        "voice_features",
        "second of recorded voice: WEMAC’s spectral features",
        glossary.spectral_feature,
    ),
    "wemac-egemaps": _Kind(
        "speech_egemaps",
        "voice_features",
        f"second of recorded voice: eGeMAPSv02{_LICENCE}",
        glossary.voice_feature,
    ),
    "wemac-compare": _Kind(
        "speech_compare",
        "compare_features",
        f"second of recorded voice: ComParE 2016{_LICENCE}",
        lambda name: Column(f"openSMILE’s {name}"),
    ),
}


def write_speech_tables(job: Job, folder: Path, suffix: str, progress: Progress) -> list[Table]:
    """Each visit's rows pass through a file of their own, since they may not fit in memory."""
    tables = dict(_tables(job))
    for table in tables.values():
        with writing(folder / (table.name + suffix), table):
            pass
    for _, parts in job.each(partial(_write_parts, tables, suffix), progress) if tables else ():
        for name, part in parts.items():
            with part.open("rb") as rows, (folder / (name + suffix)).open("ab") as whole:
                rows.readline()
                shutil.copyfileobj(rows, whole)
            part.unlink()
    return list(tables.values())


def _embeddings(job: Job) -> dict[str, _Kind]:
    return {
        f"wemac-{network}": _Kind(
            f"speech_{network}",
            "embeddings",
            f"second of recorded voice: its embedding by {EMBEDDERS[network].title}, with the"
            f" weights of {installed(network).source}",
            lambda name: Column(f"Unit {name.rpartition('_')[2]} of the embedding"),
        )
        for network in installed_networks()
        if job.included.embeddings
    }


def _tables(job: Job) -> Iterator[tuple[str, Table]]:
    for set_name, kind in (_KINDS | _embeddings(job)).items():
        try:
            names = SETS[set_name].names() if getattr(job.included, kind.asked_by) else ()
        except VoiceUnavailableError as error:
            job.notes.append(f"eGeMAPS and ComParE are left out. {error}")
            continue
        if names:
            columns = WHO | {"time_s": Column("When it ended, from the session’s start", "s")}
            columns |= {fact: _FACTS[fact] for fact in SETS[set_name].facts}
            columns |= {glossary.plain(name): kind.column(name) for name in names}
            yield set_name, Table(kind.table, f"A row for each {kind.about}.", columns)


def _write_parts(
    tables: dict[str, Table], suffix: str, visit: Visit, folder: Path, progress: Progress
) -> dict[str, Path]:
    parts = {}
    with visit.open() as session:
        for done, (set_name, table) in enumerate(tables.items()):
            if "audio" in session.streams():
                parts[table.name] = path = folder / f"{visit.stem} {table.name}{suffix}"
                within = nth_part(progress, done, len(tables))
                with writing(path, table) as add:
                    add(feature_rows(visit, session, set_name, within))
    return parts
