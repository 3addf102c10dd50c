"""The one most urgent thing that the supervisor must be told."""

from dataclasses import dataclass

from gui.plots.lanes import title_of
from workflows.monitor import Monitor
from workflows.recording import RunningRecording


@dataclass(frozen=True)
class Alert:
    text: str = ""
    tone: str = ""


def current_alert(monitor: Monitor, recording: RunningRecording, *, checking: bool) -> Alert:
    """During the signal check, the check's own list speaks for the sensors."""
    if alarm := recording.alarm():
        return Alert(f"▲ {alarm}", "danger")
    signals = "" if checking else _signal_trouble(monitor)
    if signals and not monitor.out_of_range_expected():
        return Alert(f"▲ {signals}", "danger")
    if monitor.sound_failure:
        return Alert(f"▲ {monitor.sound_failure}", "danger")
    if signals:
        return Alert("Out of range, as expected. It reconnects by itself.", "caution")
    return Alert(recording.warning() or "", "caution")


def _signal_trouble(monitor: Monitor) -> str:
    stalled = monitor.stalled()
    silent = [name for name, is_silent in stalled.items() if is_silent]
    stopped = ", ".join(title_of(name) for name in stalled if name not in silent)
    sentences = [f"Stopped: {stopped}."] * bool(stopped)
    sentences += ["The microphone gives pure silence; check its switch and cable."] * bool(silent)
    lost = [link.message for link in monitor.lost_links()]
    return " ".join(sentences + (lost or ["Check the sensor; the step goes on."] * bool(stopped)))
