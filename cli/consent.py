"""`stresslab consent`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import StudyFolder
from study.errors import StresslabError

_EACH = "physiology, voice, listening, training and sharing"
Form = Annotated[str, typer.Option(metavar="VERSION", help="The consent form that was signed.")]
Allow = Annotated[list[str] | None, typer.Option(metavar="LIST", help=f"all, or some of {_EACH}.")]


def needed(allow: list[str] | None) -> list[str]:
    if not allow:
        raise StresslabError(f"Say what they agreed to with --allow: all, or some of {_EACH}.")
    return allow


def consent(
    study: StudyFolder,
    participant: Annotated[str, typer.Argument(metavar="ID", help="A code, never a name.")],
    form: Form = "",
    allow: Allow = None,
    withdraw: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Obeyed mid-session too.")
    ] = None,
) -> None:
    """Note, change or show what a participant has agreed to. A new form starts afresh."""
    from study.folder import Study
    from study.participant import Participant, check_code
    from workflows.enrolment import (
        describe_change,
        known_participant,
        parse_permissions,
        save_and_back_up,
    )

    check_code(participant)
    given, withdrawn = map(parse_permissions, (needed(allow) if form else allow, withdraw))
    opened = Study.open_or_create(study) if form else Study(Path(study))
    if form:
        person = opened.participant(participant) or Participant(code=participant)
        person = person.consenting(form, given - withdrawn)
    else:
        person = known_participant(opened, participant)
        person = person.changing(given, withdrawn) if allow or withdraw else person
    if form or allow or withdraw:
        save_and_back_up(opened, person)
    print("\n".join(map(describe_change, person.consents)) or "No consent is noted.")
