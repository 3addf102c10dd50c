"""The table of commands, and the one place where a failure becomes a sentence.

Commands import what they need when they run, so that `--help` and `info` start at once.
"""

import io
import os
import sys

import typer

from cli import (
    annotate,
    backup,
    beats,
    consent,
    demo,
    devices,
    doctor,
    erase,
    export,
    features,
    field,
    import_files,
    info,
    open_app,
    protocol,
    ratings,
    record,
    recover,
    redact,
    rehearse,
    relay,
    report,
    restore,
    score,
    train,
    turns,
    weights,
)
from study.errors import NoConsentError, StresslabError

app = typer.Typer(
    description="Guided stress sessions for research. With no command, opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(open_app.without_command)
app.command("open")(open_app.open_study)
for command in (
    demo.demo,
    rehearse.rehearse,
    consent.consent,
    record.record,
    field.field,
    relay.relay,
    info.info,
    score.score,
    beats.beats,
    features.features,
    export.export,
    train.train,
    weights.weights,
    report.report,
    turns.turns,
    annotate.annotate,
    devices.devices,
    doctor.doctor,
    recover.recover,
    backup.backup,
    restore.restore,
    redact.redact,
    erase.erase,
):
    app.command()(command)
app.command("import")(import_files.import_files)
app.add_typer(protocol.app, name="protocol")
app.add_typer(ratings.app, name="ratings")


def run() -> None:
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe would take no other script
            stream.reconfigure(encoding="utf-8", errors=errors)
    try:
        app(prog_name="stresslab")
    except NoConsentError as error:
        how = "stresslab consent STUDY ID --form VERSION --allow all"
        sys.exit(f"{str(error).removesuffix('.')}, with: {how}")
    except StresslabError as error:
        sys.exit(str(error))
    except OSError as error:
        where = os.fspath(error.filename or "A file")
        sys.exit(f"{where} cannot be used ({error.strerror}); check it and try again.")
