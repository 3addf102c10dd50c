"""Why a window has no score. These words are stored and printed, so they must not change."""

from enum import StrEnum

from study.errors import StresslabError


class VoiceUnavailableError(StresslabError):
    """Whatever needs no voice goes on."""


class Reason(StrEnum):
    WARMING_UP = "warming up"
    NO_BASELINE = "no baseline yet"
    POOR_BASELINE = "poor baseline"
    MOVING = "moving"
    NO_HEART_SIGNAL = "no heart signal"
    OFF_THE_SKIN = "sensor off the skin"
    NO_PULSE = "no clear pulse"
    MISSING = "missing signal"
    FLAT = "flat signal, no beats"
    CLIPPED = "clipped signal"
    NOISY = "noisy signal"
    IRREGULAR = "irregular beats"
    NO_SPEECH = "no speech"
    LITTLE_SPEECH = "too little speech"
    POOR_VOICE_BASELINE = "too little speech in the baseline"


EXPLANATIONS: dict[str, str] = {
    Reason.WARMING_UP: "A score needs a minute of signal.",
    Reason.NO_BASELINE: "Scores need a finished silent baseline.",
    Reason.POOR_BASELINE: "The baseline had too little clean, still signal. Repeat it.",
    Reason.MOVING: "Exercise raises the heart rate too. Scores return once it settles.",
    Reason.NO_HEART_SIGNAL: "No ECG, beat intervals, pulse or skin conductance have arrived.",
    Reason.OFF_THE_SKIN: "Put the band on snugly, with its electrodes on the skin.",
    Reason.NO_PULSE: "Tighten the band, and let the hand rest.",
    Reason.MISSING: "Too much of the signal is missing. Check the sensor and its range.",
    Reason.FLAT: "Check that the electrodes touch the skin.",
    Reason.CLIPPED: "The signal hits the sensor’s limit. Wet and refit the electrodes.",
    Reason.NOISY: "Wet the electrodes and tighten the strap.",
    Reason.IRREGULAR: "The beats are too uneven to measure. Check the strap.",
    Reason.POOR_VOICE_BASELINE: "The speaking baseline had too little speech. Repeat it.",
}
