"""`stresslab recover`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_path, tell


def recover(study: Annotated[Path, typer.Argument(help="The study’s folder.")]) -> None:
    """End the sessions that were cut off, keeping all that was saved, and print their paths."""
    from study.folder import Study
    from workflows.recovery import abandoned, close_session

    failed = False
    for live in abandoned(Study(study)):
        if problem := close_session(live):
            tell(problem)
            failed = True
        if not live.is_open and live.destination.exists():
            print_path(live.destination)
    if failed:
        raise typer.Exit(1)
