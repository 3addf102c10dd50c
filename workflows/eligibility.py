"""Which of a study's sessions may be used for a purpose, and why the others may not."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from study.consent import Permission
from study.errors import StresslabError
from study.folder import Study
from study.live import live_folder
from study.participant import Participant
from study.session.reader import Session
from workflows.wording import listed


@dataclass
class Eligible:
    people: dict[Path, Participant] = field(default_factory=dict)  # by session
    notes: list[str] = field(default_factory=list)  # they name those who are left out


def why_left_out(person: Participant, needs: Permission | None) -> str:
    if person.excluded is not None:
        return "excluded"
    if person.has_withdrawn:
        return "withdrawn"
    return f"no consent to {needs}" if needs and needs not in person.permissions else ""


def eligible_sessions(study: Study, needs: Permission | None, *, rehearsals: bool) -> Eligible:
    """Each rehearsal counts as a person of its own."""
    found, left_out = Eligible(), defaultdict[str, dict[str, None]](dict)
    for path in study.sessions():
        try:
            with Session(path) as session:
                header = session.header
            code = f"rehearsal{header.visit}" if header.rehearsal else study.owner_of(path)
            person = study.participant(code) or Participant(code=code)
        except StresslabError as error:
            found.notes.append(f"{error} It was left out.")
            continue
        if live_folder(path).exists():
            left_out["not finished"][path.name] = None
        elif header.rehearsal and not rehearsals:
            left_out["rehearsals"][path.name] = None
        elif why := why_left_out(person, needs):
            left_out[why][code] = None
        else:
            found.people[path] = person
    found.notes += [f"Left out ({why}): {listed(list(who))}." for why, who in left_out.items()]
    return found
