"""`stresslab restore`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_report, progress_bar


def restore(
    backup: Annotated[Path, typer.Argument(help="The backup folder, or the study’s own in it.")],
    study: Annotated[Path, typer.Argument(help="The study to mend, or a new folder.")],
) -> None:
    """Bring a study’s missing or damaged sessions back from its backup."""
    from study.backup import restore as restore_study

    with progress_bar() as progress:
        report = restore_study(backup, study, progress)
    print_report(report)
