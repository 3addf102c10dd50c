"""`stresslab redact`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import Yes, confirm, tell


def redact(
    session: Path,
    stretch: Annotated[str, typer.Argument(metavar="START:END", help="In seconds.")],
    yes: Yes = False,
) -> None:
    """Remove a stretch of a session’s voice for good, from its turns and backups too."""
    from workflows import redact as redacting
    from workflows.wording import parse_stretch

    span = parse_stretch(stretch)
    confirm(f"Remove the voice from {span[0]:g} to {span[1]:g} s for good?", yes=yes)
    tell(redacting.redact(session, span))
