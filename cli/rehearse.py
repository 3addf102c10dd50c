"""`stresslab rehearse`"""

import sys
from typing import Annotated

import typer

from cli.output import StudyFolder, print_path


def rehearse(
    study: StudyFolder,
    protocol: Annotated[str, typer.Option(help="A protocol’s name, or a TOML file.")] = "stress",
    device: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="[default: simulated]")
    ] = None,
    speed: Annotated[float, typer.Option(min=0.1, help="Times real time.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same session.")] = 0,
    language: Annotated[str, typer.Option(help="en, es, it, de, or the study’s own.")] = "en",
) -> None:
    """Play a whole protocol with scripted answers, and print the session's path."""
    from protocol.scripted import usual_length_s
    from study.folder import Study
    from workflows.conduct import Sitting, find_protocol
    from workflows.rehearse import rehearse as play

    opened = Study.open_or_create(study)
    chosen = find_protocol(opened, protocol)
    sitting = Sitting(
        None,
        chosen,
        device or ["simulated"],
        seed=seed,
        real_time=speed == 1,
        language=language.lower(),
    )
    length, hidden = round(usual_length_s(chosen)), not sys.stderr.isatty()
    bar = typer.progressbar(length=length, file=sys.stderr, hidden=hidden)
    play(opened, sitting, speed, print_path, lambda time_s: bar.update(int(time_s) - bar.pos))
    bar.render_finish()
