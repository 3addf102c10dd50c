"""Checking that this computer is ready to record."""

import platform
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from acquisition import bluetooth
from acquisition.audio_devices import sound_system
from acquisition.discovery import find_microphones
from acquisition.libraries import lab_streaming_layer
from processing.features.voice import functional_names
from processing.model_set import load_models
from study.backup import check_backup_folder
from study.errors import StresslabError
from study.folder import Study, check_disk
from study.live import recording_folder
from workflows.claiming import check_disks

# Qt is left to the window: opening it is the check, and says what it lacks.
_LIBRARIES = (
    "numpy",
    "scipy.signal",
    "pandas",
    "soundfile",
    "soxr",
    "edfio",
    "wfdb",
    "serial",
    "vqf",
)


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


Checks = dict[str, Callable[[], str]]  # each says what it found, or raises


def carry_out(checks: Checks) -> Iterator[Check]:
    for name, check in checks.items():
        try:
            yield Check(name, True, check())
        except StresslabError as problem:
            yield Check(name, False, str(problem))
        except Exception as error:  # a broken install fails in ways of its own
            traceback.print_exception(error)
            yield Check(name, False, f"It failed unexpectedly ({error!r}); install again.")


def readiness_checks(study: Study | None) -> Checks:
    return {
        "Libraries": _libraries,
        "Microphone": lambda: ", ".join(found.name for found in find_microphones()),
        "Speakers": _speakers,
        "Bluetooth": _bluetooth,
        "LSL": lambda: f"pylsl {lab_streaming_layer().__version__}",
        "Disk": lambda: _disk(study),
        "Models": lambda: load_models(study.live_model_file if study else None).summary(
            wrist_alone=False
        ),
        "Voice analysis": lambda: f"openSMILE gives {len(functional_names())} features",
    }


def _libraries() -> str:
    for name in _LIBRARIES:
        try:
            import_module(name)
        except (ImportError, OSError) as error:
            raise StresslabError(f"{name} cannot be loaded ({error}); install again.") from error
    return f"Stresslab {version('stresslab')} on Python {platform.python_version()}"


def _speakers() -> str:
    with sound_system() as audio:
        try:
            return str(audio.query_devices(kind="output")["name"])
        except audio.PortAudioError as error:
            message = "No speakers were found, so the cold-water alarm cannot sound. Connect some."
            raise StresslabError(message) from error


def _bluetooth() -> str:
    bluetooth.on_a_new_thread(bluetooth.scan(0.2, lambda _: False))
    return "On, and allowed"


def _disk(study: Study | None) -> str:
    if study is None:
        return f"{check_disk(Path.home()) / 1e9:.1f} GB free in the home folder"
    if study.settings.backup_folder:
        check_backup_folder(study, study.settings.backup_folder)
    away = recording_folder(study) != study.folder
    how = "; sessions are recorded on this computer and then moved in" * away
    return f"{check_disks(study) / 1e9:.1f} GB free{how}"
