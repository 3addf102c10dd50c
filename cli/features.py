"""`stresslab features`"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cli.output import Jobs, Recordings, print_rows, tell
from study.errors import StresslabError


def features(
    recordings: Recordings,
    set_name: Annotated[
        str,
        typer.Option(
            "--set",
            help="paper: ECG, breathing and motion, every 30 s. egemaps: the voice, for each turn."
            " lld: its low-level descriptors, every 10 ms.",
        ),
    ] = "paper",
    jobs: Jobs = None,
) -> None:
    """Print features as CSV. A cell is empty where its feature is undefined."""
    from workflows.features import feature_cells, feature_set
    from workflows.parallel import in_parallel

    names = feature_set(set_name).names()
    results = in_parallel([partial(feature_cells, Path(r), set_name) for r in recordings], jobs)

    def rows_of(_name: str) -> list[Sequence[object]]:
        if isinstance(result := next(results), StresslabError):
            raise result
        tell("\n".join(result[1]))
        return result[0]

    print_rows(recordings, ["time_s", *names], rows_of)
