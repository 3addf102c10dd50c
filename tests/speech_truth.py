"""Judging turns against a dialogue's reference, in 10 ms frames."""

import numpy as np


def share_right(spans_s, dialogue):
    rows = (line.split() for line in dialogue.with_suffix(".rttm").read_text("utf-8").splitlines())
    truth_s = [(float(row[3]), float(row[3]) + float(row[4])) for row in rows]
    times_s = np.arange(0.005, 30, 0.01)
    found, truth = (
        np.any([(start <= times_s) & (times_s < end) for start, end in [(0, 0), *spans]], axis=0)
        for spans in (spans_s, truth_s)
    )
    return np.mean(found == truth)
