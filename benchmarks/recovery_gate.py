"""When the recovery gate opens on real recordings, and how much the body still changes after it.

python packaging/run.py benchmark recovery_gate
"""

import csv
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from processing.settling import CHECK_EVERY_S, steadiness
from study.formats import open_recording

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CAP_S, AFTER_S = 240, 60


def rests_after_stress(folder):
    rows = csv.DictReader((folder / "labels.csv").read_text().splitlines())
    for file, phases in groupby(rows, lambda row: row["file"]):
        starts_s = [
            float(rest["start_s"])
            for task, rest in pairwise(phases)
            if float(task["stress"]) == 1 > float(rest["stress"]) == 0
            and float(rest["end_s"]) - float(rest["start_s"]) >= CAP_S
        ]
        if starts_s:
            yield open_recording(folder / file), starts_s


def still_changing(recording, time_s):
    """Over the next minute: the heart rate in beats a minute, and skin conductance in percent."""
    now, later = (
        [recording.read(name, t - 20, t).values.mean() for name in ("hr", "eda")]
        for t in (time_s, time_s + AFTER_S)
    )
    return abs(later[0] - now[0]), abs(100 * (later[1] / now[1] - 1))


for name in ("wrist-self-reports", "wrist-stroop-interview", "driving"):
    opened_s, changes = [], {True: [], False: []}
    for recording, starts_s in rests_after_stress(DATA / name):
        for start_s in starts_s:
            times_s = np.arange(50, CAP_S + 1, CHECK_EVERY_S)
            gate = [steadiness(recording, start_s, start_s + t).settled for t in times_s]
            opened_s.append(times_s[gate.index(True)] if any(gate) else np.inf)
            for time_s, is_open in zip(times_s, gate, strict=True):
                if start_s + time_s + AFTER_S < recording.end_s():
                    changes[is_open].append(still_changing(recording, start_s + time_s))
    print(
        f"{name}: {len(opened_s)} rests; opens at 50 s in {np.mean(np.equal(opened_s, 50)):.0%},"
        f" by {CAP_S} s in {np.isfinite(opened_s).mean():.0%}, median {np.median(opened_s):.0f} s"
    )
    for is_open, found in changes.items():
        heart, skin = np.median(found, axis=0)
        state = "open" if is_open else "shut"
        print(
            f"  the minute after it is {state}: {heart:.1f} beats/min, {skin:.1f}% ({len(found)})"
        )
