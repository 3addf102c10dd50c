"""`stresslab doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_path, tell
from study.errors import StresslabError


def doctor(
    study: Annotated[Path | None, typer.Argument(help="Also check this study’s disks.")] = None,
    capture: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Instead, save this sensor’s raw bytes.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where to save them.")] = Path("capture.jsonl"),
    seconds: Annotated[float, typer.Option(min=0.1, max=3600, help="For how long.")] = 20.0,
) -> None:
    """Check the libraries, audio, Bluetooth, disk and models."""
    from study.folder import Study
    from workflows.doctor import capture_bytes, examine

    if capture:
        size = capture_bytes(capture, out, seconds, tell)
        print_path(out)
        tell(f"Saved {size} bytes. They are the wearer’s physiology: share them only with consent.")
        return
    failed = False
    for check in examine(Study(study) if study else None, {"Windows": _windows}):
        print(
            f"{'ok' if check.passed else 'PROBLEM':<8} {check.name:<12} {check.detail}", flush=True
        )
        failed |= not check.passed
    if failed:
        raise typer.Exit(1)


def _windows() -> str:
    try:
        from gui.application import QT_VERSION
    except ImportError as error:
        raise StresslabError(f"Qt cannot be loaded ({error}); install that library.") from error
    return f"Qt {QT_VERSION}"
