"""`stresslab backup`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_report, progress_bar


def backup(
    study: Annotated[Path, typer.Argument(help="The study’s folder.")],
    to: Annotated[Path | None, typer.Option(help="Name the backup folder, from now on.")] = None,
) -> None:
    """Copy the sessions that have no backup yet, and check the copies that are there."""
    from study.backup import back_up, set_backup_folder
    from study.folder import Study

    opened = Study(study)
    if to:
        set_backup_folder(opened, to)
    with progress_bar() as progress:
        report = back_up(opened, progress=progress)
    print_report(report)
