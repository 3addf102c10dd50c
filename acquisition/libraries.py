"""Native libraries that are loaded on first use, so that the rest works where one cannot load."""

from typing import Any

from study.errors import StresslabError


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise StresslabError(
            "Sound is unavailable because PortAudio is missing; install libportaudio2."
        ) from error
    return sounddevice


def lab_streaming_layer() -> Any:
    try:
        import pylsl
    except (RuntimeError, OSError) as error:
        raise StresslabError(
            "Lab Streaming Layer cannot be loaded on this system; install liblsl, and name it in"
            " the PYLSL_LIB variable."
        ) from error
    return pylsl
