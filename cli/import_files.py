"""`stresslab import`"""

import csv
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from cli.consent import Allow, Form, needed
from cli.output import StudyFolder, print_path, progress_bar, tell
from study.errors import StresslabError

if TYPE_CHECKING:
    from study.formats.source import Override
    from workflows.importing.preview import Candidate

_HINT = "The options --channel, --unit and --rate say such things; --preview shows the columns."


def import_files(
    study: StudyFolder,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    participant: Annotated[str, Option(metavar="ID", help="Whose they all are.")] = "",
    prefix: Annotated[str, Option(help="Put before each code, to keep data sets apart.")] = "",
    channel: Annotated[
        list[str] | None, Option(metavar="COLUMN=NAME", help="Such as CH1=ecg or CH2=ignore.")
    ] = None,
    unit: Annotated[list[str] | None, Option(metavar="COLUMN=UNIT")] = None,
    rate: Annotated[
        list[str] | None, Option(metavar="[COLUMN=]HZ", help="For a table with no time column.")
    ] = None,
    rating_range: Annotated[
        str, Option(metavar="LOW:HIGH", help="The scale of the self-reports in labels.csv.")
    ] = "",
    form: Form = "",
    allow: Allow = None,
    again: Annotated[bool, Option("--again", help="Replace an earlier import of them.")] = False,
    only_preview: Annotated[
        bool, Option("--preview", help="Print the columns as understood, and import nothing.")
    ] = False,
) -> None:
    """Add recordings from other programs as sessions, and print their paths."""
    from study.consent import new_consent
    from study.folder import Study
    from study.formats.source import NeedsOverrideError
    from workflows.enrolment import parse_permissions
    from workflows.importing.intake import Imported, Intake
    from workflows.importing.preview import pass_over_unknown, preview
    from workflows.wording import parse_range

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it clears up
    consent = new_consent(form, parse_permissions(needed(allow))) if form or allow else None
    overrides, folder = _overrides(channel, unit, rate), Path(study).expanduser()
    found = preview(folder, paths, overrides, parse_range(rating_range))
    _check_named(overrides, found.candidates)
    pass_over_unknown(found, paths)
    for candidate in found.candidates:
        candidate.code = prefix + (participant or candidate.code)
        candidate.code_is_chosen = bool(participant or prefix)
    done = Imported(problems=[str(c.problem) for c in found.candidates if c.problem])
    if only_preview:
        _print_columns(found.candidates)
    elif len(done.problems) < len(found.candidates):
        with Study.kept_if_used(study) as opened, progress_bar() as progress:
            done = Intake(opened, consent, again=again).take(found.candidates, progress)
    for path in done.sessions:
        print_path(path)
    tell("\n".join(done.lines + found.left_out + found.problems + done.problems))
    tell(_HINT * any(isinstance(c.problem, NeedsOverrideError) for c in found.candidates))
    if found.problems or done.problems:
        raise typer.Exit(1)


def _overrides(*options: list[str] | None) -> dict[str, Override]:
    from study.formats.source import Override

    overrides: dict[str, Override] = {}
    for field, given in zip(("channel", "unit", "rate_hz"), options, strict=True):
        for text in given or ():
            key, _, value = (part.strip() for part in text.rpartition("="))
            if not key and field != "rate_hz":
                raise StresslabError(f'"{text}" names no column; write it like CH1={text}.')
            try:
                change = float(value.replace(",", ".")) if field == "rate_hz" else value
            except ValueError as error:
                raise StresslabError(f'"{value}" is not a rate; write it like 250.') from error
            before = overrides.get(key.casefold(), Override())
            overrides[key.casefold()] = replace(before, **{field: change})  # type: ignore[arg-type]
    return overrides


def _check_named(overrides: dict[str, Override], candidates: list[Candidate]) -> None:
    from workflows.wording import listed

    keys = {column.key.casefold(): column.key for c in candidates for column in c.columns}
    if keys and (unknown := set(overrides) - {"", *keys}):
        raise StresslabError(
            f'No column is called "{min(unknown)}"; choose from {listed(list(keys.values()))}.'
        )


def _print_columns(candidates: list[Candidate]) -> None:
    from study.text import as_text

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(
        ["recording", "format", "participant", "steps", "column", "channel", "unit", "rate_hz"]
    )
    for c in candidates:
        for column in c.columns:
            about = [
                str(c.path),
                c.format,
                c.code,
                str(len(c.phases)),
                column.key,
                column.channel,
                column.unit,
            ]
            table.writerow([*map(as_text, about), column.rate_hz])
