"""`stresslab demo`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import tell


def demo(
    field: Annotated[bool, typer.Option("--field", help="Watch a team of eleven instead.")] = False,
    recordings: Annotated[
        Path | None, typer.Option(help="The folder of public recordings for them to replay.")
    ] = None,
) -> None:
    """Open the app on a scratch study with the simulated vest."""
    from gui.application import run_app
    from workflows.demo import demo_study

    team = None
    if field or recordings:
        from workflows.field.demo import demo_team

        team = demo_team(recordings, tell)
    with demo_study() as study:
        run_app(study, demo=True, team=team)
    if study.folder.exists():
        tell(f"The demo study holds a real recording, so it was kept: {study.folder}")
