"""The last few seconds of each signal in plain words, with heart and breathing rate."""

import numpy as np

from processing.breathing import find_breaths
from processing.contact import is_off_the_skin
from processing.heart import measure_heart
from processing.movement import is_active
from processing.pulse import Pulse
from processing.reasons import EXPLANATIONS, Reason
from processing.skin import is_skin_warm, touching
from processing.units import in_celsius, in_microsiemens
from study.recording import Recording
from study.scores import NO_DATA, Verdict, Vitals
from study.signals import MIC_LEVEL, SILENCE_DB, Signal, heart_channels

_HEART_S, _BREATHING_S, _MOTION_S, _SOUND_S = 10.0, 30.0, 4.0, 2.5
_PULSE_S, _SKIN_S = 20.0, 4.0
_SHORTEST_HEART_S = 3.0
_STALLED_AFTER_S = 2.5

_CHECKING = Verdict("waiting", "Checking")
_OFF = Verdict("poor", "Off the skin", EXPLANATIONS[Reason.OFF_THE_SKIN])


def vitals_at(recording: Recording, time_s: float, baseline_bpm: float | None = None) -> Vitals:
    streams = recording.streams()
    verdicts: dict[str, Verdict] = {}
    heart_bpm = breathing = None
    if (heart := next(iter(heart_channels(streams)), None)) and heart != "bvp":
        heart_bpm, verdicts[heart] = _heart(recording, heart, time_s)
    if "resp" in streams:
        resp = recording.read("resp", time_s - _BREATHING_S, time_s)
        breathing = breaths.per_min if (breaths := find_breaths(resp)) else None
        verdicts["resp"] = _breathing(resp, breathing)
    if "acc" in streams:
        moving = is_active(recording.read("acc", time_s - _MOTION_S, time_s))
        verdicts["acc"] = Verdict("good", "Moving" if moving else "Still")
    if "bvp" in streams:
        rate_bpm, verdicts["bvp"] = _pulse(recording.read("bvp", time_s - _PULSE_S, time_s))
        heart_bpm = rate_bpm if heart == "bvp" else heart_bpm
    for name, judge in (("eda", _conductance), ("temp", _temperature)):
        if name in streams:
            verdicts[name] = judge(recording.read(name, time_s - _SKIN_S, time_s))
    worn = verdicts.keys() & {"bvp", "eda", "temp"}
    if worn and is_off_the_skin(recording, time_s - _HEART_S, time_s):
        verdicts |= dict.fromkeys(worn, _OFF)
        heart_bpm = None if heart == "bvp" else heart_bpm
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


def _pulse(bvp: Signal) -> tuple[float | None, Verdict]:
    if len(bvp) * bvp.stream.period_s < _HEART_S:
        return None, _CHECKING
    if (pulse := Pulse(bvp)).is_clear and pulse.rate_bpm:
        return round(pulse.rate_bpm, 1), Verdict("good", "Clear pulse")
    return None, Verdict("poor", "Unclear", EXPLANATIONS[Reason.NO_PULSE])


def _conductance(eda: Signal) -> Verdict:
    if not eda:
        return _CHECKING
    if not (eda_us := in_microsiemens(eda)):
        return Verdict("poor", "Not in µS", "Set the device to give µS or kΩ.")
    if touching(eda_us).mean() < 0.5:
        return Verdict("poor", "No contact", "Check that both electrodes touch the skin.")
    return Verdict("good", f"{np.median(eda_us.values):.2f} µS")


def _temperature(temp: Signal) -> Verdict:
    if not temp:
        return _CHECKING
    if is_skin_warm(temp):
        return Verdict("good", f"{np.median(in_celsius(temp).values):.1f} °C")
    return Verdict("poor", "Not skin warm", "Press the sensor to the skin.")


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
