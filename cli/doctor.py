"""`stresslab doctor`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli.output import print_path, tell
from study.errors import StresslabError

if TYPE_CHECKING:
    from study.folder import Study
    from workflows.doctor import Checks


def doctor(
    study: Annotated[Path | None, typer.Argument(help="Also check this study’s disks.")] = None,
    capture: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Instead, save this sensor’s raw bytes.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where to save them.")] = Path("capture.jsonl"),
    seconds: Annotated[float, typer.Option(min=0.1, max=3600, help="For how long.")] = 20.0,
    self_test: Annotated[
        bool,
        typer.Option("--self-test", help="Instead, try every part on a simulated person."),
    ] = False,
) -> None:
    """Check the libraries, audio, Bluetooth, disk and models."""
    if capture:
        from workflows.byte_capture import capture_bytes

        size = capture_bytes(capture, out, seconds, tell)
        print_path(out)
        tell(f"Saved {size} bytes. They are the wearer’s physiology: share them only with consent.")
    elif self_test:
        from workflows.self_test import scratch_study, trials

        with scratch_study() as scratch:
            _report(trials(scratch) | {"Window": partial(_try_window, scratch)})
    else:
        from study.folder import Study
        from workflows.doctor import readiness_checks

        _report(readiness_checks(Study(study) if study else None) | {"Window": _load_qt})


def _report(checks: Checks) -> None:
    from workflows.doctor import carry_out

    failed = False
    for check in carry_out(checks):
        verdict = "ok" if check.passed else "PROBLEM"
        print(f"{verdict:<8} {check.name:<15} {check.detail}", flush=True)
        failed |= not check.passed
    if failed:
        raise typer.Exit(1)


def _load_qt() -> str:
    try:
        from gui.application import QT_VERSION
    except ImportError as error:
        raise StresslabError(f"Qt cannot be loaded ({error}); install that library.") from error
    return f"Qt {QT_VERSION}"


def _try_window(study: Study) -> str:
    version = _load_qt()
    from gui.self_test import try_window

    return f"{try_window(study)}, with {version}"
