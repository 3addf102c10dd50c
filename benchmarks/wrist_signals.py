"""The pulse against the ECG, and the cost of a wrist's window, each beside NeuroKit2."""

import time
import warnings
from pathlib import Path

import neurokit2 as nk
import numpy as np

from processing.features.body import WRIST_NAMES, Window
from tests.wrists import loaded, pulse_and_ecg_beats, wrist

SHARED = Path(__file__).resolve().parents[2] / "shared"


def rate_bpm(beats_s):
    return 60 / np.mean(np.diff(beats_s)) if len(beats_s) > 5 else np.nan


def rates(recording, end_s):
    """Ours and NeuroKit2's."""
    bvp = recording.read("bvp", end_s - 60, end_s)
    hz = round(bvp.stream.rate_hz)
    peaks = nk.ppg_findpeaks(nk.ppg_clean(bvp.values, hz), hz)["PPG_Peaks"]
    (ours,) = Window(recording, end_s - 60, end_s).values(["pulse_rate_bpm"])
    return ours, rate_bpm(peaks / hz)


def report(name, table):
    """Its columns are the true rate, ours and theirs."""
    errors = np.abs(np.array(table)[:, 1:].T - np.array(table)[:, 0])
    both = ~np.isnan(errors).any(axis=0)
    ours, theirs = errors[:, both].mean(axis=1)
    print(f"| {name} | {len(table)} | {both.mean():.0%} | {ours:.2f} | {theirs:.2f} |")


def their_features(recording, end_s):
    bvp, eda = (recording.read(name, end_s - 60, end_s).values for name in ("bvp", "eda"))
    nk.hrv_time(nk.ppg_findpeaks(nk.ppg_clean(bvp, 64), 64)["PPG_Peaks"], 64)
    nk.eda_intervalrelated(nk.eda_process(eda, 4)[0], 4)


def main():
    warnings.simplefilter("ignore")
    print("| Against | Minutes | With a rate | Stresslab | NeuroKit2 |\n" + "|---" * 5 + "|")
    table = []
    for path in sorted(SHARED.glob("data/breaths/*_Signals*")):
        pulse, beats_s = pulse_and_ecg_beats(path)
        for end_s in range(60, 481, 60):
            true_bpm = rate_bpm(beats_s[(beats_s >= end_s - 60) & (beats_s < end_s)])
            table.append((true_bpm, *rates(pulse, end_s)))
    report("The ECG, in eight patients", table)
    still, moving = [], []
    for recording in map(loaded, sorted(SHARED.glob("data/wrist-s*/*.zip"))):
        for end_s in range(60, int(recording.end_s()), 120) if "rr" in recording.streams() else ():
            if len(rr := recording.read("rr", end_s - 60, end_s).values) >= 10:
                row = 60_000 / rr.mean(), *rates(recording, end_s)
                (still if rr.sum() > 30_000 else moving).append(row)
    report("The E4's own beats, over half of the minute", still)
    report("The E4's own beats, under half", moving)

    recording, ends_s, costs_ms = wrist(SHARED), range(700, 2500, 30), []
    for work in (lambda r, t: Window(r, t - 60, t).values(WRIST_NAMES), their_features):
        started = time.process_time()
        for end_s in ends_s:
            work(recording, end_s)
        costs_ms.append(1000 * (time.process_time() - started) / len(ends_s))
    print("\nA minute's features take {:.1f} ms, and NeuroKit2's {:.1f} ms.".format(*costs_ms))


if __name__ == "__main__":
    main()
