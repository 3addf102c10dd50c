"""`stresslab record`"""

import signal
from typing import Annotated

import typer

from cli.output import StudyFolder, print_path, tell


def record(
    study: StudyFolder,
    participant: Annotated[str, typer.Option(metavar="ID", help="A code, never a name.")],
    device: Annotated[
        list[str],
        typer.Option(
            metavar="SPEC",
            help="As `stresslab devices` lists it, replay:FILE or simulated. Can be repeated.",
        ),
    ],
    seconds: Annotated[float | None, typer.Option(min=0.1, help="Otherwise until Ctrl+C.")] = None,
) -> None:
    """Record with no protocol and no window, and print the session's path."""
    from study.folder import Study
    from study.participant import check_code
    from workflows.record import record as record_session

    check_code(participant)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    record_session(Study.open_or_create(study), participant, device, seconds, print_path, tell)
