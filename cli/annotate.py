"""`stresslab annotate`"""

from pathlib import Path
from typing import Annotated

import typer


def annotate(source: Annotated[Path, typer.Argument(help="A study’s folder, or a pack.")]) -> None:
    """Open the app in annotator mode, which shows nothing but the turns to rate."""
    from gui.application import run_app

    run_app(lambda window: window.annotate(source))
