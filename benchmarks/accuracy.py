"""Balanced accuracy on unseen people: the shipped heart model beside the alternatives."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBRegressor

from benchmarks import _paper
from processing.baselines import WINDOW_S
from processing.heart_training import balanced_accuracy, held_out_scores
from workflows.retrain import examples_of, labelled_people


def paper_row(recording, end_s):
    if "ecg" in recording.streams():
        ecg = recording.read("ecg", end_s - WINDOW_S, end_s)
        rate_hz = round(ecg.stream.rate_hz)
        return _paper.hrv_features(_paper.ecg_peaks(ecg.values, rate_hz), rate_hz)
    beats_s = recording.read("rr", end_s - WINDOW_S, end_s).times_s
    return _paper.hrv_features(np.round((beats_s - beats_s[0]) * 1000).astype(int), 1000)


def paper_scores(table, examples):
    """XGBoost with 100 trees, each person held out in turn, rest and stress weighed alike."""
    people = np.array([example.person for example in examples])
    stressed = np.array([example.stressed for example in examples])
    weights = np.where(stressed, (~stressed).mean() / stressed.mean(), 1)
    scores = np.empty(len(examples))
    for person in np.unique(people):
        rest = people != person
        model = XGBRegressor(n_estimators=100, n_jobs=1)
        model.fit(table[rest], stressed[rest], sample_weight=weights[rest])
        scores[~rest] = 100 * model.predict(table[~rest])
    return scores


def report(name, examples, scores):
    by_person = balanced_accuracy(examples, scores)
    has_ecg = np.array([p.startswith("e") for p in dict.fromkeys(e.person for e in examples)])
    draws = np.random.default_rng(0).choice(by_person, (2000, len(by_person))).mean(axis=1)
    low, high = np.percentile(draws, (2.5, 97.5))
    print(
        f"| {name} | {by_person.mean():.3f} | {low:.2f} to {high:.2f} |"
        f" {by_person[has_ecg].mean():.3f} | {by_person[~has_ecg].mean():.3f} |",
        flush=True,
    )


def main(data):
    people = list(labelled_people(data))
    examples = [example for person in people for example in examples_of(person)]
    print(f"{len(people)} people, {len(examples)} windows\n")
    print("| Method | All | 95% interval | ECG set | Interval set |\n|---|---|---|---|---|")
    report("Stresslab", examples, held_out_scores(examples))
    report("Change in heart rate alone", examples, held_out_scores(examples, [["heart_rate"]]))

    rows = [(paper_row(p.recording, WINDOW_S), p.recording, p.windows) for p in people]
    pairs = [(first, paper_row(r, end_s)) for first, r, windows in rows for end_s, _ in windows]
    baselines, table = (
        pd.DataFrame(list(side)).reset_index(drop=True) for side in zip(*pairs, strict=True)
    )
    report("The paper's recipe", examples, paper_scores(table, examples))
    report("The paper's recipe, less baseline", examples, paper_scores(table - baselines, examples))
    report("Constant", examples, [0] * len(examples))

    for share in (0.75, 0.5):
        mixed = [e for person in labelled_people(data, share) for e in examples_of(person)]
        report(f"Stresslab, windows only {share:.0%} inside a phase", mixed, held_out_scores(mixed))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
