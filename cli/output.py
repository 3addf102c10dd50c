"""Data to standard output; messages and progress to standard error."""

import csv
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from study.errors import StresslabError

if TYPE_CHECKING:
    from study.backup import Report
    from study.recording import Recording

# Plain text, since the `recording` column must hold each path exactly as it was given.
Recordings = Annotated[
    list[str], typer.Argument(metavar="RECORDING...", help="Sessions, or CSV, EDF or WFDB files.")
]
StudyFolder = Annotated[str, typer.Argument(metavar="STUDY", help="Made if it is not there.")]


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_path(path: Path) -> None:
    print(path, flush=True)


def print_report(report: "Report") -> None:
    for path in report.copied:
        print_path(path)
    tell(report.summary())
    if report.problems:
        raise typer.Exit(1)


def print_table(
    recordings: list[str],
    columns: Sequence[str],
    rows_of: Callable[["Recording"], Iterable[Sequence[object]]],
) -> None:
    """One CSV table for all the recordings. A bad one is named, and the others still go out."""
    from study.formats import open_recording
    from workflows.describe import cautions

    table = csv.writer(sys.stdout, lineterminator="\n")
    header, failed = [["recording", *columns]], False
    hidden = len(recordings) < 2 or not sys.stderr.isatty() or sys.stdout.isatty()
    with typer.progressbar(recordings, file=sys.stderr, hidden=hidden) as names:
        for name in names:
            try:
                with open_recording(Path(name)) as recording:
                    rows = [[_as_text(name), *row] for row in rows_of(recording)]
                    for caution in cautions(recording):
                        tell(caution)
            except StresslabError as error:
                tell(str(error))
                failed = True
            else:
                table.writerows(header + rows)
                header = []
    if failed:
        raise typer.Exit(1)


def _as_text(path: str) -> str:
    """The same path, in a form that a spreadsheet will not run as a formula."""
    return f"./{path}" if path.startswith(("=", "+", "-", "@", "\t", "\r")) else path
