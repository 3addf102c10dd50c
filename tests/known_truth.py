"""Ten people who rated a video's greenness as it played (Booth, Mundnich and Narayanan 2017)."""

import numpy as np
import pandas as pd

from processing.merging import judge_raters, merge
from processing.panel import Panel, RatedTurn
from processing.reaction_lag import best_lag_s, movements
from study.annotation.trace import FRAME_S, Trace

RATERS = [f"ann{number}" for number in range(1, 11)]


def task_table(shared, task):
    return pd.read_csv(shared / f"data/raters/task{task}_10hz.csv")


def concordance_with_truth(frames, table):
    """In the middle of each of the truth's own rows, which last 0.1 s."""
    ours = np.interp(table.time_s + 0.05, np.arange(0.5, len(frames)) * FRAME_S, frames)
    spread = ours.var() + table.truth.var(ddof=0) + (ours.mean() - table.truth.mean()) ** 2
    return 2 * np.cov(ours, table.truth, bias=True)[0, 1] / spread


def merged_concordance(shared, task, *, practised, raters=RATERS, typical_lag_s=0.8):
    """Of the plain and the corrected mean. The other task, with its truth, can be the practice."""
    table, other = (task_table(shared, t) for t in (task, "AB".replace(task, "")))
    traces, followed, hum = (
        _frames(table, raters),
        _frames(other, raters),
        _frames(other, ["truth"])[0],
    )
    lags_s = [best_lag_s([(movements(trace), movements(hum))], 0, 3) for trace in followed]
    practice_s = dict(zip(raters, lags_s, strict=True)) if practised else {}
    turn = RatedTurn(traces.shape[1], raters, traces, np.full(len(raters), np.nan))
    (merged,) = merge(panel := Panel([turn]), judge_raters(panel, typical_lag_s, practice_s))
    return [concordance_with_truth(frames, table) for frames in (merged.plain, merged.corrected)]


def _frames(table, columns):
    return np.array([Trace.of_frames(table[name].to_numpy(), 0.1).all_frames() for name in columns])
