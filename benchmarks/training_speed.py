"""Features and genetic selection against the paper's tools, on one core."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import xgboost
from threadpoolctl import threadpool_limits

from benchmarks import _paper
from benchmarks._commands import command_s
from processing.features.body import SUPPORTED
from processing.learning import genetic
from processing.learning.examples import Examples
from processing.learning.selection import genetic_search
from study.session.reader import Session
from workflows.training.labels_file import read_labels, tasks_for
from workflows.training.phases import Wanted

ROOT = Path(__file__).resolve().parents[1]
STOCK_SEARCH = {"generations": 3, "population": 10}


def features(session_file):
    ours_s, started = command_s("features", session_file, "--jobs", "1"), time.perf_counter()
    with Session(session_file) as session, threadpool_limits(1):
        ends_s = np.arange(60, session.end_s(), 30)
        for end_s in ends_s:
            ecg, resp, *motion = (
                session.read(name, end_s - 60, end_s).values
                for name in ("ecg", "resp", "acc", "gyro", "mag", "quat")
            )
            _paper.hrv_features(_paper.ecg_peaks(ecg, 250), 250)
            _paper.breathing_features(resp, 25)
            _paper.motion_features(*motion)
    theirs_s = time.perf_counter() - started
    print(f"{len(ends_s)} windows: `features` {ours_s:.1f} s, start-up included;", end=" ")
    print(f"the paper's tools {theirs_s:.1f} s without theirs; {theirs_s / ours_s:.1f} times.\n")


def stock_error(rows, examples, held_out, columns):
    model = xgboost.XGBRegressor(n_jobs=1).fit(
        rows[~held_out][:, columns], examples.labels[~held_out]
    )
    return (model.predict(rows[held_out][:, columns]) - examples.labels[held_out]) ** 2


def stock_fitness(rows, examples, columns):
    return np.mean(
        [stock_error(rows, examples, fold, columns).mean() for fold in examples.row_folds(10)]
    )


def selection(name, splits):
    """Each search's features go into stock XGBoost, and are judged on people that it never saw."""
    found = [
        e
        for task in tasks_for(
            read_labels(ROOT.parent / f"shared/data/{name}/labels.csv")[0], Wanted()
        )
        for e in task().body
    ]
    examples = Examples.of(SUPPORTED, found)
    examples = examples[examples.scorable(relative=True)]
    table = examples.table(relative=True)
    table = table[:, np.isfinite(table).mean(axis=0) > 0.5]
    rows = np.nan_to_num((table - np.nanmean(table, axis=0)) / np.nanstd(table, axis=0))
    searches = {
        "Stock XGBoost wrapper, 3 generations of 10": lambda r, e: genetic.search(
            partial(stock_fitness, r, e), r.shape[1], 0.5, **STOCK_SEARCH
        )[0],
        "Stresslab, the same size": partial(genetic_search, **STOCK_SEARCH),
        "Stresslab, its 12 generations of 30": genetic_search,
    }
    for title, search in searches.items():
        errors, times_s = np.empty((splits, len(examples))), []
        for seed in range(splits):
            for fold in examples.person_folds(3, seed):
                started = time.perf_counter()
                with threadpool_limits(1):
                    columns = search(rows[~fold], examples[~fold])
                times_s.append(time.perf_counter() - started)
                errors[seed, fold] = stock_error(rows, examples, fold, columns)
        error, took_s = np.average(errors.mean(axis=0), weights=examples.weights), np.mean(times_s)
        print(f"| {name} | {title} | {took_s:.3f} | {error:.4f} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        command_s("rehearse", folder, "--seed", "0", "--speed", "10000")
        features(Path(folder) / "rehearsals/rehearsal_visit-1.session")
        print("| Data | Search | Seconds | MSE on unseen people |\n|---|---|---|---|")
        selection("ecg-subtraction", splits=6)
        selection("driving", splits=2)


if __name__ == "__main__":
    main()
