"""`stresslab` and `stresslab open`"""

from typing import Annotated

import typer


def without_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        from gui.application import run_app

        run_app()


def open_study(study: Annotated[str, typer.Argument(help="The study’s folder.")]) -> None:
    """Open the app on a study."""
    from pathlib import Path

    from gui.application import run_app
    from study.folder import Study

    opened = Study(Path(study))
    run_app(lambda window: window.open_study(opened))
