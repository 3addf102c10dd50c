"""Reaching the computer's sound devices through PortAudio."""

from typing import Any

from study.errors import StresslabError


def portaudio() -> Any:
    """The sounddevice module, imported on first use: loading it probes every sound card."""
    try:
        import sounddevice
    except OSError as error:
        raise StresslabError(
            "Sound is unavailable because PortAudio is missing; install libportaudio2."
        ) from error
    return sounddevice


def microphones() -> dict[str, int]:
    """Input devices' indices by name. Indices change between runs, so settings keep the name."""
    audio = portaudio()
    if not (default := audio.query_hostapis()[max(0, audio.default.hostapi) :][:1]):
        return {}
    devices = (audio.query_devices(index) for index in default[0]["devices"])
    return {d["name"]: d["index"] for d in devices if d["max_input_channels"]}
