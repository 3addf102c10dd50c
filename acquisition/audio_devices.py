"""The computer's sound devices, which PortAudio lists only when it starts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from acquisition.libraries import portaudio

_lock = threading.Lock()
_users = 0


@contextmanager
def sound_system(*, look_again: bool = False) -> Iterator[Any]:
    """sounddevice, for as long as a stream is open.

    Looking again finds what has been plugged in since, but would cut off any sound that is playing,
    such as the alarm. So it is done only when nothing else is using the sound system.
    """
    global _users
    audio = portaudio()
    with _lock:
        if look_again and not _users:
            audio._terminate()  # sounddevice has no public way to do this
            audio._initialize()
        _users += 1
    try:
        yield audio
    finally:
        with _lock:
            _users -= 1


def microphones(audio: Any) -> dict[str, int]:
    """Input devices' indices by name. Indices change between runs, so settings keep the name."""
    if not (default := audio.query_hostapis()[max(0, audio.default.hostapi) :][:1]):
        return {}
    devices = (audio.query_devices(index) for index in default[0]["devices"])
    return {d["name"]: d["index"] for d in devices if d["max_input_channels"]}


def microphone_names() -> list[str]:
    with sound_system(look_again=True) as audio:
        return list(microphones(audio))
