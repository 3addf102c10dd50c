"""`stresslab export`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import Jobs, print_path, progress_bar, tell


def export(
    study: Path,
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    kind: Annotated[str, typer.Option("--format", help="bids, csv, edf or wav.")] = "bids",
    voice: Annotated[bool, typer.Option("--voice", help="Add the recorded voice.")] = False,
    voice_features: Annotated[
        bool, typer.Option("--voice-features", help="Add measures of the voice, with no sound.")
    ] = False,
    compare_features: Annotated[
        bool, typer.Option("--compare-features", help="Add ComParE’s 6,373 for each second.")
    ] = False,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Add each installed speech network’s embeddings.")
    ] = False,
    notes: Annotated[bool, typer.Option("--notes", help="Add what was typed freely.")] = False,
    dates: Annotated[bool, typer.Option("--dates", help="Add real dates and times.")] = False,
    in_house: Annotated[
        bool, typer.Option("--in-house", help="Add people who did not agree to sharing.")
    ] = False,
    rehearsals: Annotated[
        bool, typer.Option("--rehearsals", help="Add rehearsals, marked as simulated.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Write the study for other tools, or to publish."""
    from study.folder import Study
    from workflows.export.exporting import export_study
    from workflows.sharing import Included

    asked = Included(
        voice=voice,
        voice_features=voice_features,
        compare_features=compare_features,
        embeddings=embeddings,
        notes=notes,
        dates=dates,
        in_house=in_house,
        rehearsals=rehearsals,
    )
    with progress_bar() as progress:
        exported = export_study(Study(study), out, kind, asked, progress, jobs)
    print_path(out)
    tell("\n".join([exported.summary, *exported.notes]))
