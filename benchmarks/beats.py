"""Beats against cardiologists' and NeuroKit2's default, and breaths against annotators'."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks._paper import ecg_peaks
from tests.annotated_beats import RATE_HZ, marked_ecg, missed_and_false, our_beats, records
from tests.annotated_breaths import rate_errors
from workflows.parallel import in_parallel

SHARED = Path(__file__).resolve().parents[2] / "shared"
NOISES = {"em": "Electrode motion", "ma": "Muscle", "bw": "Baseline wander"}


def errors(record, noise, snr_db):
    ecg, true_s = marked_ecg(SHARED, record, noise, snr_db)
    found = our_beats(ecg), ecg_peaks(ecg, RATE_HZ) / RATE_HZ
    return [sum(missed_and_false(true_s, beats_s)) for beats_s in found]


def main():
    print("| Missed plus false beats | Stresslab | NeuroKit2 | Ratio |\n|---|---|---|---|")
    for noise, snr_db in [
        (None, 0),
        *((noise, snr_db) for noise in NOISES for snr_db in (6, 0, -6)),
    ]:
        tasks = [partial(errors, record, noise, snr_db) for record in records(SHARED)]
        ours, theirs = np.sum(list(in_parallel(tasks, None)), axis=0)
        name = f"{NOISES[noise]}, {snr_db} dB" if noise else "Clean"
        print(f"| {name} | {ours:,} | {theirs:,} | {ours / theirs:.2f} |", flush=True)
    by_patient = {patient: np.abs(found) for patient, found in rate_errors(SHARED).items()}
    every = np.concatenate(list(by_patient.values()))
    print(
        f"\nBreathing rate in {len(every)} windows: off by {np.nanmean(every):.2f} a minute on"
        f" average and {max(map(np.nanmean, by_patient.values())):.2f} at worst by patient;"
        f" {np.mean(every <= 1):.0%} are within 1, and {np.isnan(every).sum()} have no rate."
    )


if __name__ == "__main__":
    main()
