"""`stresslab score`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import Jobs, Recordings, print_table, tell


def score(
    recordings: Recordings,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="START:END",
            help="The rest to compare with, in seconds. A session knows its own; for another"
            " file the default is its first minute.",
        ),
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A model file.")] = None,
    jobs: Jobs = None,
) -> None:
    """Print predicted stress, 0-100, every 5 s or for each utterance, as CSV."""
    from study.scores import MODALITIES
    from workflows.score import score_recording
    from workflows.wording import parse_stretch

    span = None if baseline is None else parse_stretch(baseline)
    print_table(
        recordings,
        ["time_s", "stress", "low", "high", "reason", *MODALITIES],
        lambda recording: (
            [s.time_s, s.stress, s.low, s.high, s.reason, *map(s.modalities.get, MODALITIES)]
            for s in score_recording(recording, span, model, tell, jobs)
        ),
    )
