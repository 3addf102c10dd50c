"""`stresslab relay`"""

import signal
from typing import Annotated

import typer

from cli.output import print_path, tell


def relay(
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="For its own copy. Made if it is not there.")
    ],
    link: Annotated[
        str, typer.Option(envvar="STRESSLAB_LINK", help="The wearer’s, as in their QR code.")
    ],
    device: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="Can be repeated. With none, only send what is left."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(min=0.1, help="Otherwise until Ctrl+C.")] = None,
) -> None:
    """Record beside a wearer, and forward it to the supervisor's computer."""
    from study.folder import Study
    from workflows.field.link.sender import Invitation
    from workflows.field.relay import relay as run_relay

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    invitation = Invitation.parse(link)
    run_relay(Study.open_or_create(folder), invitation, device or [], seconds, print_path, tell)
