"""`stresslab protocol`"""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(description="Check and copy a study’s protocols.", rich_markup_mode=None)

StudyFolder = Annotated[Path, typer.Argument(help="The study’s folder.")]
Which = Annotated[str, typer.Argument(help="A protocol’s name, or its file.")]


@app.command()
def check(
    study: StudyFolder,
    protocol: Which,
    language: Annotated[str | None, typer.Option(help="A language’s code, such as es.")] = None,
) -> None:
    """List its steps and total time, and name a mistake, missing clips and lacking translations."""
    from study.folder import Study
    from workflows.protocols.check import check_protocol
    from workflows.protocols.files import protocol_path
    from workflows.wording import minutes

    opened = Study(study)
    findings = check_protocol(opened, protocol_path(opened, protocol), language)
    for title, name, length in findings.steps:
        typer.echo(f"{length:>7}  {title} ({name})")
    if findings.length_s is not None:
        typer.echo(f"{minutes(findings.length_s):>7}  in all, with instructions and answers")
    for problem in findings.problems:
        typer.echo(problem, err=True)
    raise typer.Exit(bool(findings.problems))


@app.command()
def copy(study: StudyFolder, protocol: Which, new_name: str) -> None:
    """Make a copy of the study’s own, to edit, and print its path."""
    from study.folder import Study
    from workflows.protocols.files import create_protocol, protocol_path

    opened = Study(study)
    typer.echo(create_protocol(opened, new_name, protocol_path(opened, protocol)))
