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

    team = None
    if field or recordings:
        from workflows.field.demo import demo_team

        team = demo_team(recordings, tell)
    run_app(lambda window: window.show_demo(team))
