"""`stresslab erase`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import Yes, confirm, print_path, tell


def erase(
    study: Annotated[Path, typer.Argument(help="The study’s folder.")],
    participant: Annotated[str, typer.Argument(metavar="ID", help="Their code.")],
    yes: Yes = False,
) -> None:
    """Remove a participant for good, backups included, and print the receipt’s path."""
    from study.folder import Study
    from workflows import erase as erasing

    opened = Study(study)
    plan = erasing.plan_erasure(opened, participant)
    tell("\n  - ".join([f"Erasing {plan.here.code} removes, for good:", *plan.what_goes()]))
    if to_recall := plan.still_to_recall():
        tell("\n  - ".join(["It cannot reach these, which you must recall:", *to_recall]))
    confirm(f"Erase {plan.here.code}?", yes=yes)
    print_path(erasing.erase(opened, participant))
