"""`stresslab turns` on two hours of real speech, beside Silero's network as its makers run it."""

import tempfile
import time
from pathlib import Path

import soundfile

from benchmarks._commands import command_s
from benchmarks._studies import dialogues
from processing import speech


def silero_s(sound, hops_a_call):
    started = time.perf_counter()
    samples = soundfile.read(sound, dtype="float32", always_2d=True)[0]
    hops, memory = speech.hop_windows().of(samples)[:, 0], speech.NO_MEMORY
    for first in range(0, len(hops), hops_a_call):
        _, memory = speech.chances_in(hops[first : first + hops_a_call], memory)
    return time.perf_counter() - started


with tempfile.TemporaryDirectory() as folder:
    ours_s = command_s("turns", sound := dialogues(Path(folder, "speech.flac"), 120))
    for name, hops_a_call in (("hop by hop", 1), ("in blocks", 512)):
        print(f"`turns` is {silero_s(sound, hops_a_call) / ours_s:.1f} times as fast as {name}.")
