"""Small signals with known answers."""

from functools import cache
from pathlib import Path

import numpy as np

from study.recording import LoadedRecording
from study.signals import Signal, Stream


def signal_of(channel, values, rate_hz, unit=""):
    """NaN marks what is missing."""
    values = np.asarray(values, float)
    present = np.isfinite(values.reshape(len(values), -1)).all(axis=1)
    axes = tuple("wxyz"[-values.shape[1] :]) if values.ndim > 1 else ()
    stream = Stream(channel, "test", unit, rate_hz, axes=axes)
    return Signal(stream, (np.arange(len(values)) / rate_hz)[present], values[present])


def recording_of(*signals):
    return LoadedRecording(Path("test"), {signal.stream.channel: signal for signal in signals})


def ecg_recording(values, rate_hz=250):
    return recording_of(signal_of("ecg", values, rate_hz))


def intervals_of(lengths_ms):
    lengths_ms = np.asarray(lengths_ms, float)
    return Signal(Stream("rr", "test", "ms", None), np.cumsum(lengths_ms) / 1000, lengths_ms)


def breathing_heart(seconds, bpm):
    """Intervals in ms that swing with a breath every four and a half seconds."""
    beats = np.arange(round(seconds * bpm / 60))
    return 60_000 / bpm * (1 + 0.04 * np.sin(2 * np.pi * beats * 60 / bpm / 4.5))


def bumps(beats_s, seconds, rate_hz=250, t_height=0.25):
    """An ECG of an R and a T wave for each beat, with a little noise."""
    since_s = np.arange(seconds * rate_hz)[:, None] / rate_hz - np.asarray(beats_s)
    waves = np.exp(-((since_s / 0.015) ** 2)) + t_height * np.exp(-(((since_s - 0.26) / 0.06) ** 2))
    return waves.sum(axis=1) + np.random.default_rng(0).normal(0, 0.003, len(since_s))


@cache
def _neurokit_ecg():
    import neurokit2

    return neurokit2.ecg_simulate(60, sampling_rate=250, heart_rate=70, random_state=1)


def reference_ecg():
    """NeuroKit2's simulation: 60 s at 250 Hz, with 70 beats and an RMSSD of 13.7 ms."""
    return _neurokit_ecg().copy()
