"""Saving a sensor's raw bytes, for a bug report."""

import json
import platform
import threading
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from acquisition.sensor import Port
from acquisition.sensors import open_sensors
from acquisition.sensors.linked import LinkedSensor
from acquisition.sensors.lsl import LslStream
from study.clock import SystemClock
from study.errors import StresslabError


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
