"""The last few seconds of each signal in plain words, with heart and breathing rate."""

import numpy as np

from processing.breathing import find_breaths
from processing.heart import HEART_CHANNELS, measure_heart
from processing.movement import is_active
from processing.reasons import EXPLANATIONS, Reason
from study.recording import Recording
from study.scores import NO_DATA, Verdict, Vitals
from study.signals import MIC_LEVEL, SILENCE_DB, Signal

_HEART_S, _BREATHING_S, _MOTION_S, _SOUND_S = 10.0, 30.0, 4.0, 2.5
_SHORTEST_HEART_S = 3.0
_STALLED_AFTER_S = 2.5

_CHECKING = Verdict("waiting", "Checking")
_DETACHED = Verdict("poor", "Flat", "Check that the sensor is on the skin, and plugged in.")


def vitals_at(recording: Recording, time_s: float, baseline_bpm: float | None = None) -> Vitals:
    streams = recording.streams()
    verdicts: dict[str, Verdict] = {}
    heart_bpm = breathing = None
    if heart := next((name for name in HEART_CHANNELS if name in streams), None):
        heart_bpm, verdicts[heart] = _heart(recording, heart, time_s)
    if "resp" in streams:
        resp = recording.read("resp", time_s - _BREATHING_S, time_s)
        breathing = breaths.per_min if (breaths := find_breaths(resp)) else None
        verdicts["resp"] = _breathing(resp, breathing)
    if "acc" in streams:
        moving = is_active(recording.read("acc", time_s - _MOTION_S, time_s))
        verdicts["acc"] = Verdict("good", "Moving" if moving else "Still")
    for name in ("bvp", "eda"):
        if name in streams:
            values = recording.read(name, time_s - _MOTION_S, time_s).values
            # Skin conductance may well hold still, but not at zero.
            flat = len(values) > 1 and np.ptp(values) == 0 and (name == "bvp" or not values[0])
            verdicts[name] = _DETACHED if flat else Verdict("good", "Arriving")
    if MIC_LEVEL in streams:
        verdicts[MIC_LEVEL] = _sound(recording.read(MIC_LEVEL, time_s - _SOUND_S, time_s))
    stalled = [name for name in verdicts if recording.extent(name)[1] < time_s - _STALLED_AFTER_S]
    return Vitals(
        time_s,
        None if heart in stalled else heart_bpm,
        None if "resp" in stalled else breathing,
        baseline_bpm,
        verdicts | dict.fromkeys(stalled, NO_DATA),
    )


def _heart(recording: Recording, name: str, time_s: float) -> tuple[float | None, Verdict]:
    first_s, end_s = recording.extent(name)
    end_s = min(end_s, time_s)  # packets come in bursts, so the last half second is not yet due
    start_s = max(first_s, end_s - _HEART_S)
    if end_s - start_s < _SHORTEST_HEART_S:
        return None, _CHECKING
    window = measure_heart(recording, start_s, end_s)
    if window.problem is None:
        return round(window.intervals.heart_rate_bpm(), 1), Verdict("good", "Clear beats")
    if window.problem == Reason.MISSING:
        return None, Verdict("waiting", "Has gaps", EXPLANATIONS[Reason.MISSING])
    summary = window.problem.split()[0].capitalize()
    return None, Verdict("poor", summary, EXPLANATIONS[window.problem])


def _breathing(resp: Signal, rate: float | None) -> Verdict:
    if rate is not None:
        return Verdict("good", "Clear breaths")
    if len(resp) * resp.stream.period_s < 0.8 * _BREATHING_S:
        return _CHECKING
    return Verdict("poor", "No breaths", "Tighten the belt around the lower ribs.")


def _sound(level: Signal) -> Verdict:
    if not len(level):
        return _CHECKING
    if level.values.max() <= SILENCE_DB:
        advice = "The microphone gives pure silence. Check its switch and the system’s permission."
        return Verdict("poor", "Silent", advice)
    if np.mean(level.values > -0.1) > 0.15:
        return Verdict("poor", "Too loud", "Lower the input volume, or move the microphone away.")
    return Verdict("good", "Hears sound" if level.values.max() > -35 else "Quiet room")
