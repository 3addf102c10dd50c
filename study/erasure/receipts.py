"""What an erasure leaves: counts, and the means to refuse the same person if they come back."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from study.documents import read_document, write_document
from study.errors import StresslabError

RECEIPTS = "erasures/*.json"


class Receipt(BaseModel):
    format_version: Literal[1] = 1
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    erased_on: date = Field(default_factory=date.today)
    removed: dict[str, int] = {}
    still_to_recall: list[str] = []  # the exports and packs that held them
    digests: list[str] = []  # of their code, and of their recordings' fingerprints

    def digest(self, token: str) -> str:
        return hashlib.sha256(f"{self.id}{token.casefold()}".encode()).hexdigest()[:16]

    def is_for(self, token: str) -> bool:
        return self.digest(token) in self.digests

    def save(self, study_folder: Path) -> Path:
        file = study_folder / RECEIPTS.replace("*", f"{self.erased_on}-{self.id}")
        write_document(file, self)
        return file


def receipts_in(study_folder: Path) -> list[Receipt]:
    return [read_document(file, Receipt) for file in sorted(study_folder.glob(RECEIPTS))]


def refuse_erased(study_folder: Path, tokens: Iterable[str], refusal: str) -> None:
    """`tokens` are codes and fingerprints. They are not looked at if nobody was ever erased."""
    receipts = receipts_in(study_folder)
    if receipts and any(r.is_for(token) for token in set(tokens) for r in receipts):
        raise StresslabError(refusal)
