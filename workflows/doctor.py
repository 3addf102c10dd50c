"""Checking that this computer is ready to record, and capturing a sensor's bytes if it is not."""

import json
import platform
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from acquisition import bluetooth
from acquisition.audio_devices import sound_system
from acquisition.discovery import find_microphones
from acquisition.libraries import lab_streaming_layer
from acquisition.sensor import Port
from acquisition.sensors import open_sensors
from acquisition.sensors.linked import LinkedSensor
from acquisition.sensors.lsl import LslStream
from processing.features.voice import functional_names
from processing.model_set import load_models
from study.backup import check_backup_folder
from study.clock import SystemClock
from study.errors import StresslabError
from study.folder import Study, check_disk
from study.live import recording_folder
from workflows.recording import check_disks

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


def examine(study: Study | None, more: dict[str, Callable[[], str]]) -> Iterator[Check]:
    checks: dict[str, Callable[[], str]] = {
        "Libraries": _libraries,
        **more,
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
    for name, check in checks.items():
        try:
            yield Check(name, True, check())
        except StresslabError as problem:
            yield Check(name, False, str(problem))


def capture_bytes(spec: str, path: Path, seconds: float, on_message: Callable[[str], None]) -> int:
    """Write what a sensor sends as lines of JSON, and return how many bytes that was."""
    (sensor,) = open_sensors([spec], seed=0)
    if not isinstance(sensor, LinkedSensor | LslStream):
        raise StresslabError(f"{spec} sends no raw bytes; name a Bluetooth, serial or LSL sensor.")
    clock, stopping, sizes = SystemClock(), threading.Event(), []
    with path.open("x", encoding="utf-8") as file:

        def write(**facts: object) -> None:
            print(json.dumps({"time_s": round(clock.now_s(), 6), **facts}), file=file, flush=True)

        def trace(data: bytes) -> None:
            sizes.append(len(data))
            write(hex=data.hex())

        def report(state: str, message: str) -> None:
            write(state=state, message=message)
            on_message(message)

        write(
            format_version=1, spec=spec, stresslab=version("stresslab"), system=platform.platform()
        )
        timer = threading.Timer(seconds, stopping.set)
        timer.daemon = True
        timer.start()
        sensor.run(Port(clock, lambda _: None, report, stopping, trace))
    return sum(sizes)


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
