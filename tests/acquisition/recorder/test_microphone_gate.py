import numpy as np
import pytest

from acquisition.recorder.microphone_gate import MicrophoneGate
from study.signals import SILENCE_DB, Chunk, Stream

AUDIO = Stream("audio", "test", "full scale", 1000, 2**-15)


def second_of(samples):
    return Chunk(AUDIO, np.asarray(samples, np.int16), 0, 0.999, 1)


def test_only_the_samples_inside_an_open_stretch_are_kept():
    gate = MicrophoneGate(storing=False)
    assert gate.kept(second_of(range(1000))) == []
    for storing, time_s in ((True, 0.0995), (True, 0.15), (False, 0.1995), (True, 0.8995)):
        gate.set_storing(storing, time_s)
    kept = [chunk.samples.tolist() for chunk in gate.kept(second_of(range(1000)))]
    assert kept == [[*range(100, 200)], [*range(900, 1000)]]


def test_levels_are_peaks_and_there_are_none_while_muted():
    gate, samples = MicrophoneGate(storing=False), np.zeros(1000)
    samples[[150, 250]] = -32768, 3277
    levels = [chunk.samples[0] for chunk in gate.levels(second_of(samples))]
    assert levels[:4] == pytest.approx([SILENCE_DB, 0, -20, SILENCE_DB], abs=0.01)
    gate.muted = True
    assert gate.levels(second_of(samples)) == []
