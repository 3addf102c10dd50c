"""All that a study knows of a person. It is never a name."""

import re
from collections.abc import Collection
from typing import Literal, Self

from pydantic import BaseModel

from study.consent import PERMISSIONS, Consent, Permission
from study.errors import StresslabError

PARTICIPANT_FILE = "participant.json"
_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")


class Participant(BaseModel):
    format_version: Literal[1] = 1
    code: str
    age: int | None = None
    sex: str | None = None
    handedness: str | None = None
    group: str | None = None
    consents: list[Consent] = []  # every change, oldest first
    excluded: str | None = None  # why they are left out of the analysis

    @property
    def consent(self) -> Consent | None:
        return self.consents[-1] if self.consents else None

    @property
    def permissions(self) -> frozenset[Permission]:
        """Nobody is measured without a consent, so with none their data came from elsewhere."""
        given = frozenset(self.consent.permissions if self.consent else PERMISSIONS)
        return given if "voice" in given else given - {"listening"}

    @property
    def has_withdrawn(self) -> bool:
        return not self.permissions & {"physiology", "voice"}

    def consenting(self, form: str, permissions: Collection[Permission]) -> Self:
        if not (form := " ".join(form.split())) or len(form) > 60:
            raise StresslabError("Enter the consent form’s version, in up to 60 letters.")
        now = Consent(form=form, permissions=[p for p in PERMISSIONS if p in permissions])
        if (last := self.consent) and (last.form, last.permissions) == (form, now.permissions):
            return self
        return self.model_copy(update={"consents": [*self.consents, now]})


def check_code(code: str) -> None:
    if not _CODE.fullmatch(code):
        raise StresslabError(
            "Enter a participant code such as P01: up to 32 plain letters, digits, - or _."
        )


def names_person(text: str, code: str) -> bool:
    """Whether the code stands in this name of a file or a speaker, and not as part of a word."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", text, re.IGNORECASE))
