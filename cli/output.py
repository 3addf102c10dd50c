"""Data to standard output; messages and progress to standard error."""

import csv
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from study.errors import StresslabError
from study.progress import Progress, watched

if TYPE_CHECKING:
    from study.backup import Report
    from study.recording import Recording

# Plain text, since the `recording` column must hold each path exactly as it was given.
Recordings = Annotated[
    list[str],
    typer.Argument(metavar="RECORDING...", help="Sessions, or CSV, EDF, WFDB or sound files."),
]
Jobs = Annotated[int | None, typer.Option(min=1, max=256, help="Cores to use; by default, all.")]
StudyFolder = Annotated[str, typer.Argument(metavar="STUDY", help="Made if it is not there.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]


def tell(message: str) -> None:
    if message:
        print(message, file=sys.stderr, flush=True)


def confirm(question: str, *, yes: bool) -> None:
    if not yes:
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise StresslabError("Nothing was changed; answer yes, or give --yes.")


def print_path(path: Path) -> None:
    print(path, flush=True)


def print_report(report: Report) -> None:
    for path in report.copied:
        print_path(path)
    tell(report.summary())
    if report.problems:
        raise typer.Exit(1)


def print_table(
    recordings: list[str],
    columns: Sequence[str],
    rows_of: Callable[[Recording], Iterable[Sequence[object]]],
) -> None:
    from study.formats import open_recording
    from workflows.describe import cautions

    def rows_in(name: str) -> list[Sequence[object]]:
        with open_recording(Path(name)) as recording:
            rows = list(rows_of(recording))
            for caution in cautions(recording):
                tell(caution)
        return rows

    print_rows(recordings, columns, rows_in)


def print_rows(
    names: list[str], columns: Sequence[str], rows_of: Callable[[str], Iterable[Sequence[object]]]
) -> None:
    """One CSV table for all the recordings. A bad one is named, and the others still go out."""
    table = csv.writer(sys.stdout, lineterminator="\n")
    header, failed = [["recording", *columns]], False
    with progress_bar(hidden=len(names) < 2 or sys.stdout.isatty()) as progress:
        for name in watched(names, progress):
            try:
                shown = _as_text(name)
                rows = rows_of(name)
            except StresslabError as error:
                tell(str(error))
                failed = True
            else:
                table.writerows(header)
                table.writerows([shown, *row] for row in rows)
                header = []
    if failed:
        raise typer.Exit(1)


@contextmanager
def progress_bar(*, hidden: bool = False) -> Iterator[Progress]:
    hidden = hidden or not sys.stderr.isatty()
    with typer.progressbar(length=1000, file=sys.stderr, hidden=hidden) as bar:
        yield lambda share: bar.update(max(0, round(1000 * share) - bar.pos))
        bar.update(1000 - bar.pos)


def _as_text(path: str) -> str:
    """The same path, in a form that a spreadsheet will not run as a formula."""
    from study.text import FORMULA_STARTS

    return f"./{path}" if path.startswith(FORMULA_STARTS) else path
