"""Speech frames on real meetings, and merged ratings against a known truth."""

import itertools
from pathlib import Path

import numpy as np

from tests.known_truth import RATERS, merged_concordance
from tests.speech_truth import share_right
from workflows.annotation.cutting import find_turns

SHARED = Path(__file__).resolve().parents[2] / "shared"


def speech():
    print("| Dialogue | Speech frames right | Calling everything speech |\n|---|---|---|")
    shares = {
        path.stem: [
            share_right(spans, path) for spans in ([c[:2] for c in find_turns(path)], [(0, 30)])
        ]
        for path in sorted(SHARED.glob("data/dialogues/*.flac"))
    }
    for name, (ours, constant) in (shares | {"All": np.mean([*shares.values()], axis=0)}).items():
        print(f"| {name} | {ours:.3f} | {constant:.3f} |")


def row(name, which, groups=(RATERS,), **options):
    options = {"practised": False} | options
    figures = [
        np.mean(
            [merged_concordance(SHARED, task, raters=list(g), **options)[which] for g in groups]
        )
        for task in "AB"
    ]
    print(f"| {name} | {figures[0]:.3f} | {figures[1]:.3f} | {np.mean(figures):.3f} |")


def merging():
    print("\n| CCC with the truth | Task A | Task B | Mean |\n|---|---|---|---|")
    row("Plain mean", 0)
    row("Corrected mean", 1)
    row("Corrected, with the other task as practice", 1, practised=True)
    for lag_s in (0.6, 1.0):
        row(f"Corrected, typical lag {lag_s} s", 1, typical_lag_s=lag_s)
    threes = list(itertools.combinations(RATERS, 3))
    row("Three raters, plain mean", 0, threes)
    row("Three raters, corrected mean", 1, threes)


if __name__ == "__main__":
    speech()
    merging()
