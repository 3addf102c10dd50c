"""All that a study knows of a person. It is never a name."""

import re
from collections.abc import Callable, Collection
from typing import Literal, Self

from pydantic import BaseModel

from study.consent import PERMISSIONS, Consent, Permission, new_consent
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
    language: str = "en"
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

    def allows(self, purpose: Permission) -> bool:
        return purpose in self.permissions and not self.has_withdrawn

    def noting(self, consent: Consent | None) -> Self:
        """With this consent as the latest, if it is a change."""
        last = self.consent and (self.consent.form, self.consent.permissions)
        if consent is None or last == (consent.form, consent.permissions):
            return self
        return self.model_copy(update={"consents": [*self.consents, consent]})

    def consenting(self, form: str, permissions: Collection[Permission]) -> Self:
        return self.noting(new_consent(form, permissions))

    def changing(self, given: Collection[Permission], withdrawn: Collection[Permission]) -> Self:
        last = self.consent or new_consent("not noted", PERMISSIONS)
        return self.consenting(last.form, {*last.permissions, *given} - {*withdrawn})


def check_code(code: str) -> None:
    if not _CODE.fullmatch(code):
        raise StresslabError(
            "Enter a participant code such as P01: up to 32 plain letters, digits, - or _."
        )


def codes_in(name: str, is_code: Callable[[str], bool]) -> set[str]:
    """The codes that stand in a file's name, in lower case, and not as part of a longer code."""
    words = list(re.finditer(r"[^\W_]+", name := name.casefold()))
    spans = ((a.start(), b.end()) for i, a in enumerate(words) for b in words[i : i + 8])
    found = [
        (a, b)
        for a, b in spans
        if (is_telling(name[a:b]) or name[:a].endswith("sub-")) and is_code(name[a:b])
    ]
    return {name[a:b] for a, b in found if sum(c <= a and b <= d for c, d in found) == 1}


def is_telling(code: str) -> bool:
    """A number, or a letter or two, stands in too many names to be anyone's."""
    return len(code) > 2 and any(map(str.isalpha, code))


def without_code(text: str, code: str) -> str:
    if not is_telling(code):
        return text
    return re.sub(rf"(?<![^\W_]){re.escape(code)}(?![^\W_])", "…", text, flags=re.IGNORECASE)
