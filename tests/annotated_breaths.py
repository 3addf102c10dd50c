"""BIDMC's patients, whose breaths two annotators marked."""

import numpy as np
import pandas as pd

from processing.features.body import Window
from study.formats import open_recording


def rate_errors(shared):
    """For each patient, our rate less the annotators' mean in each minute, every 30 s."""
    errors = {}
    for path in sorted((shared / "data/breaths").glob("*_Signals.csv.gz")):
        marks = pd.read_csv(str(path).replace("Signals.csv.gz", "Breaths.csv"))
        marks_s, recording = marks.apply(pd.to_numeric, errors="coerce") / 125, open_recording(path)
        errors[path.name[:8]] = [
            Window(recording, start_s, start_s + 60).values(["resp_rate_per_min"])[0]
            - np.mean(
                [60 / m[m.between(start_s, start_s + 60)].diff().mean() for _, m in marks_s.items()]
            )
            for start_s in range(0, 421, 30)
        ]
    return errors
