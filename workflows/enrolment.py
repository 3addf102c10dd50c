"""How many people a study has had, and changing what each has agreed to."""

from contextlib import suppress
from dataclasses import dataclass

from study.backup import back_up
from study.consent import PERMISSIONS, Consent, Permission
from study.documents import read_document
from study.erasure.receipts import receipts_in
from study.errors import StresslabError
from study.folder import Study, participant_files
from study.participant import Participant
from workflows.wording import listed


@dataclass(frozen=True)
class Enrolment:
    enrolled: int  # everyone, the others included
    excluded: int
    withdrawn: int  # those who were erased are among them

    def summary(self) -> str:
        return f"{self.enrolled} enrolled, {self.excluded} excluded, {self.withdrawn} withdrawn"


def enrolment(study: Study) -> Enrolment:
    files, erased = participant_files(study.folder).values(), len(receipts_in(study.folder))
    excluded, withdrawn = 0, erased
    for file in files:
        with suppress(StresslabError):  # a damaged file is named where its sessions are listed
            person = read_document(file, Participant)
            withdrawn += person.has_withdrawn
            excluded += person.excluded is not None and not person.has_withdrawn
    return Enrolment(len(files) + erased, excluded, withdrawn)


def known_participant(study: Study, code: str) -> Participant:
    if (person := study.participant(code)) is None:
        raise StresslabError(f"{study.name} has no participant {code}; check the code.")
    return person


def parse_permissions(lists: list[str] | None) -> set[Permission]:
    words = set(" ".join(lists or []).lower().replace(",", " ").split())
    if unknown := words - {*PERMISSIONS, "all", "none"}:
        raise StresslabError(
            f'"{min(unknown)}" is no permission; choose from {listed([*PERMISSIONS, "all"])}.'
        )
    return {permission for permission in PERMISSIONS if words & {permission, "all"}}


def save_and_back_up(study: Study, person: Participant) -> None:
    """Or else a restore could bring back a permission that was withdrawn."""
    study.save_participant(person)
    with suppress(StresslabError):  # the next backup catches up
        back_up(study, [])


def describe_change(consent: Consent) -> str:
    refused = [p for p in PERMISSIONS if p not in consent.permissions]
    agreed = f"all but {listed(refused)}" if refused else "all"
    if len(refused) > 2:
        agreed = f"only {listed(consent.permissions)}" if consent.permissions else "nothing"
    return f"{consent.noted_at:%Y-%m-%d %H:%M}, form {consent.form}: agreed to {agreed}."
