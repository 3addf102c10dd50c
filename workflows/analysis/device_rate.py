"""The heart rate that a device gives, for sessions that have nothing better."""

import math
from collections.abc import Collection

from processing.features.body import Window
from study.recording import LoadedRecording, Recording


def goes_by_device(channels: Collection[str]) -> bool:
    """Never to fill the holes between beats: a wrist band gives a rate even with no pulse."""
    return "hr" in channels and not {"ecg", "rr", "bvp"}.intersection(channels)


class DeviceRate:
    def __init__(self, recording: Recording) -> None:
        self._alone = LoadedRecording(recording.path, {"hr": recording.read("hr")})

    def bpm(self, start_s: float, end_s: float) -> float | None:
        (mean_bpm,) = Window(self._alone, start_s, end_s).values(["hr_mean_bpm"]).tolist()
        return None if math.isnan(mean_bpm) else round(mean_bpm, 2)
