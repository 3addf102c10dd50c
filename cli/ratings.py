"""`stresslab ratings`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.output import StudyFolder, print_path, progress_bar, tell

app = typer.Typer(
    description="Import, merge, judge and export annotators’ ratings.", rich_markup_mode=None
)

Sources = Annotated[
    list[Path], typer.Argument(metavar="SOURCE...", help="One study, or files of ratings.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="NAMES", help="Take only these raters or tiers, such as 'ann*,Ana'."),
]
Lag = Annotated[
    float | None, typer.Option(min=0, max=3, help="The typical reaction lag in seconds [0.8].")
]


@app.command("import")
def import_(
    study: StudyFolder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    recording: Annotated[str, typer.Option(help="The recording that the files are for.")] = "",
    ends: Annotated[
        str, typer.Option("--range", metavar="LOW:HIGH", help="The scale of the files’ ratings.")
    ] = "",
    only: Only = None,
    whole: Annotated[bool, typer.Option("--whole", help="Each sound file is one turn.")] = False,
) -> None:
    """Add sound, sessions, other tools’ turns and ratings, or ratings sent back from a pack."""
    from study.annotation.project import Project
    from study.folder import Study
    from workflows.annotation.importing import import_files
    from workflows.annotation.placing import Hints
    from workflows.wording import parse_range

    hints = Hints(recording, parse_range(ends), ",".join(only or ()), whole)
    with progress_bar() as progress:
        report = import_files(Project(Study.open_or_create(study).folder), files, hints, progress)
    for line in report.done + report.problems:
        tell(line)
    if report.need_hints:
        tell("The options --recording, --range and --only say such things.")
    if report.problems:
        raise typer.Exit(1)


@app.command()
def export(
    study: Path,
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    kind: Annotated[
        str,
        typer.Option(
            "--format", help="csv, nova, nova-binary, nova-csv, textgrid, elan, audacity or rttm."
        ),
    ] = "csv",
    in_house: Annotated[
        bool, typer.Option("--in-house", help="Include those who did not agree to sharing.")
    ] = False,
) -> None:
    """Write the turns and ratings for other tools."""
    from workflows.annotation import exporting
    from workflows.annotation.loose_files import project_of

    with progress_bar() as progress:
        results = exporting.export(
            project_of(study), out, kind.lower(), progress, in_house=in_house
        )
    print_path(out)
    tell("\n".join(results.notes()))


@app.command()
def merge(
    sources: Sources,
    turns: Annotated[bool, typer.Option("--turns", help="A row for each turn instead.")] = False,
    only: Only = None,
    lag: Lag = None,
) -> None:
    """Print the plain and the lag-corrected, weighted mean of each 40 ms frame, as CSV."""
    from workflows.annotation import tidy
    from workflows.annotation.loose_files import results_from
    from workflows.wording import listed

    results = results_from(sources, ",".join(only or ()), lag)
    tidy.write_table(sys.stdout, tidy.TABLES["turns" if turns else "merged"](results))
    raters = listed([rater.name for rater in results.raters if rater.habits], 30)
    tell("\n".join([f"Merged {raters}."] * bool(raters) + results.notes()))


@app.command()
def agreement(
    sources: Sources,
    as_json: Annotated[bool, typer.Option("--json", help="For other programs.")] = False,
    only: Only = None,
    lag: Lag = None,
) -> None:
    """Print how well the raters agree, and each one’s lag, bias and self-consistency."""
    from workflows.annotation import summary
    from workflows.annotation.loose_files import results_from

    results = results_from(sources, ",".join(only or ()), lag)
    print(json.dumps(summary.as_data(results), indent=2) if as_json else summary.as_text(results))


@app.command()
def show(file: Path) -> None:
    """Print what another tool’s annotation file holds, as CSV."""
    from study.exchange import read_tiers
    from workflows.annotation import tidy

    tidy.write_table(sys.stdout, tidy.tier_rows(read_tiers(file)))
