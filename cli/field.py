"""`stresslab field`"""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.output import StudyFolder, tell


def field(
    study: StudyFolder,
    wearer: Annotated[
        list[str] | None,
        typer.Option(metavar="ID[=SPEC]", help="With no SPEC, over the link. Can be repeated."),
    ] = None,
    link: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS[:PORT]", help="Turn the link on, at this address only."),
    ] = None,
    certificate: Annotated[Path | None, typer.Option(help="The lab’s own, as PEM.")] = None,
    key: Annotated[Path | None, typer.Option(help="That certificate’s key.")] = None,
    baseline_seconds: Annotated[float, typer.Option(min=30, max=900)] = 120,
    earlier_baseline: Annotated[
        bool, typer.Option("--earlier-baseline", help="Use each one’s latest, where there is one.")
    ] = False,
    seconds: Annotated[float | None, typer.Option(min=0.1, help="Otherwise until Ctrl+C.")] = None,
) -> None:
    """Watch a team with no window, or rejoin one. Prints each wearer's session and link."""
    from study.folder import Study
    from workflows.field.unattended import enlistments, keep_watch, link_settings

    table, heading = csv.writer(sys.stdout, lineterminator="\n"), [("wearer", "session", "link")]

    def announce(*cells: object) -> None:
        table.writerows([*heading, cells])
        heading.clear()
        sys.stdout.flush()

    settings = link_settings(link, certificate, key) if link else None
    opened = Study.open_or_create(study)
    team = enlistments(opened, wearer or [], baseline_seconds, borrowing=earlier_baseline)
    keep_watch(opened, team, settings, seconds, announce, tell)
