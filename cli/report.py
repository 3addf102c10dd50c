"""`stresslab report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli.output import print_path, progress_bar, tell
from study.errors import StresslabError


def report(
    source: Annotated[Path, Argument(help="A study, or one session’s file.")],
    out: Annotated[
        Path | None, Option(help="A new .html file; by default, one in the current folder.")
    ] = None,
    notes: Annotated[bool, Option("--notes", help="Include what was typed freely.")] = False,
    dates: Annotated[bool, Option("--dates", help="Include real dates.")] = False,
    in_house: Annotated[
        bool, Option("--in-house", help="Include people who did not agree to sharing.")
    ] = False,
    rehearsals: Annotated[bool, Option("--rehearsals", help="Include rehearsals.")] = False,
) -> None:
    """Write one web page with plots, tables and a methods paragraph, and print its path."""
    from workflows.reporting import report_name, write_report
    from workflows.sharing import Included

    out = out or Path()
    out = out / report_name(source) if out.is_dir() else out
    if out.exists():
        raise StresslabError(f"{out} is there already; remove it, or give another name with --out.")
    included = Included(notes=notes, dates=dates, in_house=in_house, rehearsals=rehearsals)
    with progress_bar() as progress:
        remarks = write_report(source, out, included, progress)
    print_path(out)
    tell("\n".join(remarks))
