"""What has been written for use outside the study, so that an erasure can say where to look."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from study.documents import read_document, write_document

HANDOUTS_FILE = "handouts.json"


class Handout(BaseModel):
    what: str  # such as "BIDS export"
    path: Path  # from the study’s folder, if it lies inside it
    people: list[str]
    made_on: date = Field(default_factory=date.today)


class Handouts(BaseModel):
    format_version: Literal[1] = 1
    entries: list[Handout] = []


def read_handouts(study_folder: Path) -> Handouts:
    file = study_folder / HANDOUTS_FILE
    return read_document(file, Handouts, 50_000_000) if file.exists() else Handouts()


def note_handout(study_folder: Path, what: str, path: Path, people: Collection[str]) -> None:
    """Call it before the files appear: one that is noted in vain does less harm."""
    if people:
        handouts = read_handouts(study_folder)
        path, home = path.resolve(), study_folder.resolve()
        path = path.relative_to(home) if home in path.parents else path
        handouts.entries.append(Handout(what=what, path=path, people=sorted(set(people))))
        write_document(study_folder / HANDOUTS_FILE, handouts)
