"""How far from the truth samples are placed, over simulated hours with drift, loss and jitter."""

import tempfile
from pathlib import Path

import numpy as np

from study.session.reader import Session
from tests.rigs.drifting_link import JITTERS, errors_s, record_drifting_hour

HOURS = 20

if __name__ == "__main__":
    print("| Jitter | Worst, median hour (ms) | Worst of all (ms) | Live: 99% within (ms) |")
    print("|---|---|---|---|")
    for name, jitter in JITTERS.items():
        worst_ms, live_ms = [], []
        for seed in range(HOURS):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "hour.session"
                true_s = record_drifting_hour(path, 200 * (-1) ** seed, jitter, seed)
                with Session(path) as session:
                    worst_ms.append(1000 * np.abs(errors_s(session, true_s)).max())
                    live_ms.append(
                        1000 * np.percentile(np.abs(errors_s(session.as_live(), true_s)), 99)
                    )
        print(f"| {name} | {np.median(worst_ms):.1f} | {max(worst_ms):.1f} | {max(live_ms):.0f} |")
