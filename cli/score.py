"""`stresslab score`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import Recordings, print_table, tell
from study.errors import StresslabError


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
) -> None:
    """Print predicted stress, 0-100, every 5 s or for each utterance, as CSV."""
    from workflows.score import MODALITIES, score_recording

    span = None if baseline is None else _span(baseline)
    print_table(
        recordings,
        ["time_s", "stress", "low", "high", "reason", *MODALITIES],
        lambda recording: (
            [s.time_s, s.stress, s.low, s.high, s.reason, *map(s.modalities.get, MODALITIES)]
            for s in score_recording(recording, span, model, tell)
        ),
    )


def _span(text: str) -> tuple[float, float]:
    try:
        start_s, end_s = map(float, text.replace(",", ".").split(":"))
    except ValueError:
        start_s = end_s = 0
    if not 0 <= start_s < end_s < 1e9:
        raise StresslabError(
            f'The baseline "{text}" is not a stretch of seconds; write it as 0:60.'
        )
    return start_s, end_s
