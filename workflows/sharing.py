"""What may leave a study. Exports and reports both go by this."""

from dataclasses import dataclass

from study.consent import Permission
from study.errors import StresslabError
from study.folder import Study
from workflows.eligibility import Eligible, eligible_sessions

OLDEST_AGE = 89  # anyone older is rare enough to be recognised by it


@dataclass(frozen=True)
class Included:
    """All of it is left out unless it is asked for."""

    voice: bool = False
    voice_features: bool = False
    compare_features: bool = False  # ComParE, which is too large to come with those
    embeddings: bool = False  # by each speech network that is installed
    notes: bool = False  # whatever someone typed freely
    dates: bool = False
    in_house: bool = False  # people who did not agree to sharing, for the lab's own analysis
    rehearsals: bool = False


def shareable(study: Study, included: Included) -> Eligible:
    needs: Permission | None = None if included.in_house else "sharing"
    found = eligible_sessions(study, needs, rehearsals=included.rehearsals)
    if not found.people:
        raise StresslabError(" ".join([f"{study.name} has no session to hand out.", *found.notes]))
    if unnoted := {person.code for person in found.people.values() if person.consent is None}:
        found.notes.append(f"No consent is noted here for {len(unnoted)} of them; check theirs.")
    return found
