"""Real wristband recordings, changed or joined as a test needs."""

from functools import cache

import numpy as np

from processing.body_scoring import score_times
from processing.heart import beat_times
from processing.model_set import load_models
from processing.scoring import Scorer
from study.formats import open_recording
from study.labels import LabelsTable
from study.recording import LoadedRecording
from study.signals import Signal

CYCLISTS = "S01", "S02", "S04", "S05"
CYCLING_S = 1600  # they all pedal for at least this long


@cache
def loaded(path):
    with open_recording(path) as recording:
        return LoadedRecording(path, {name: recording.read(name) for name in recording.streams()})


def wrist(shared, name="stroop-interview/S12"):
    return loaded(shared / f"data/wrist-{name}.zip")


def changed(recording, **changes):
    """Each change is None to drop that stream, or a function of its times and values."""
    signals = {}
    for name in recording.streams():
        signal = recording.read(name)
        if change := changes.get(name, lambda _, values: values):
            values = np.broadcast_to(change(signal.times_s, signal.values), signal.values.shape)
            signals[name] = Signal(signal.stream, signal.times_s, values.astype(float))
    return LoadedRecording(recording.path, signals)


def cycling_scores(shared, person):
    """After three minutes of that person's own seated baseline, from another day."""
    seated, cycling = wrist(shared, f"self-reports/{person}"), wrist(shared, f"exercise/{person}")
    table = LabelsTable(shared / "data/wrist-self-reports/labels.csv")
    start_s = table.spans[table.files.index(seated.path)][0]
    signals = {}
    for name in ("bvp", "eda", "temp", "acc"):
        first, second = seated.read(name, start_s, start_s + 180), cycling.read(name)
        times_s = np.r_[first.times_s - start_s, second.times_s + 180]
        signals[name] = Signal(first.stream, times_s, np.r_[first.values, second.values])
    scorer = Scorer(LoadedRecording(cycling.path, signals), load_models(), (0, 180))
    return list(map(scorer.score_at, score_times(180, 180 + CYCLING_S)))


def pulse_and_ecg_beats(path):
    """Of a patient who had both recorded: the pulse alone, and the times of the ECG's beats."""
    recording = loaded(path)
    return changed(recording, ecg=None), np.concatenate(list(beat_times(recording)))
