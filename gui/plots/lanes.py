"""How each signal is named and coloured, and how times are marked under it."""

from PySide6.QtGui import QColor

from gui.look.theme import look
from study.signals import MIC_LEVEL
from workflows.wording import minutes

TITLES = {
    "ecg": "ECG",
    "rr": "Beat intervals",
    "resp": "Breathing",
    "acc": "Motion",
    "gyro": "Rotation",
    "mag": "Magnetic field",
    "quat": "Orientation",
    "audio": "Audio",
    MIC_LEVEL: "Microphone",
    "bvp": "Pulse",
    "eda": "Skin conductance",
    "temp": "Temperature",
    "emg": "Muscle",
    "hr": "Device heart rate",
    "br": "Device breathing",
}
_ROUND_STEPS_S = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 14400)


def title_of(stream_name: str) -> str:
    channel, _, device = stream_name.partition("@")
    title = TITLES.get(channel, channel)
    return device if channel == "other" else f"{title} ({device})" if device else title


def colours_of(channel: str) -> list[str]:
    """One for each of up to four axes."""
    now = look()
    first = {"ecg": now.danger, "rr": now.danger, "resp": now.good, "audio": now.caution}
    first[MIC_LEVEL] = now.caution
    return [first.get(channel, now.accent), now.violet, now.muted, now.good]


def series_colour(index: int) -> str:
    now = look()
    colours = now.accent, now.good, now.violet, now.danger, now.caution, now.muted
    return colours[index % len(colours)]


def faded(colour: str, alpha: int) -> QColor:
    tint = QColor(colour)
    tint.setAlpha(alpha)
    return tint


def round_step_s(least_s: float) -> float:
    return next((step_s for step_s in _ROUND_STEPS_S if step_s >= least_s), 86400)


def time_label(time_s: float, step_s: float) -> str:
    if step_s >= 1:
        return minutes(time_s)
    return f"{minutes(round(time_s, 2))}.{round(time_s * 100) % 100:02}"
