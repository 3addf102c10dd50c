"""Which of a study's sessions may be used for a purpose, and why the others may not."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from study.consent import Permission
from study.documents import read_document
from study.errors import StresslabError
from study.folder import Study, participant_files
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


def replayed_in(session_file: Path) -> list[Participant]:
    """Those of its study whose recordings it replays. Their signals stay theirs."""
    files = participant_files(session_file.resolve().parent.parent)
    with Session(session_file) as session:
        codes = session.header.replayed_people(files)
    return [read_document(files[code], Participant) for code in sorted(codes)]


def eligible_sessions(study: Study, needs: Permission | None, *, rehearsals: bool) -> Eligible:
    """A rehearsal counts as a person of its own. A replay needs its source's consent too."""
    found, left_out = Eligible(), defaultdict[str, dict[str, None]](dict)
    files = participant_files(study.folder)
    for path in study.sessions():
        try:
            with Session(path) as session:
                header = session.header
            code = f"rehearsal{header.visit}" if header.rehearsal else study.owner_of(path)
            replayed = header.replayed_people(files) | ({code.casefold()} & files.keys())
            people = {key: read_document(files[key], Participant) for key in sorted(replayed)}
        except StresslabError as error:
            found.notes.append(f"{error} It was left out.")
            continue
        if live_folder(path).exists():
            left_out["not finished"][path.name] = None
        elif header.rehearsal and not rehearsals:
            left_out["rehearsals"][path.name] = None
        elif needs == "training" and people.keys() - {code.casefold()}:
            # The model would not name them, and would be judged on someone whom it had seen.
            left_out["replays of another participant"][code] = None
        elif why := max((why_left_out(person, needs) for person in people.values()), default=""):
            left_out[why][code] = None
        else:
            found.people[path] = people.get(code.casefold()) or Participant(code=code)
    found.notes += [f"Left out ({why}): {listed(list(who))}." for why, who in left_out.items()]
    return found
