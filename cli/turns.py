"""`stresslab turns`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_rows


def turns(
    audio: Annotated[
        list[str],
        typer.Argument(metavar="AUDIO...", help="WAV, FLAC, MP3 or OGG files, or sessions."),
    ],
    channels: Annotated[
        bool, typer.Option("--channels", help="Add the channel, which in a call is the speaker.")
    ] = False,
) -> None:
    """Print the start and end of each turn of speech, as CSV."""
    from workflows.annotation.cutting import find_turns_in_each

    found = find_turns_in_each(map(Path, audio))

    def rows_of(_name: str) -> list[Sequence[object]]:
        cuts = next(found)()
        return [[f"{c.start_s:.3f}", f"{c.end_s:.3f}", *[c.channel + 1] * channels] for c in cuts]

    print_rows(audio, ["start_s", "end_s", *["channel"] * channels], rows_of)
