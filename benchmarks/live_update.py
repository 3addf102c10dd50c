"""The cost of one live score, beside recomputing its window with the paper's toolchain."""

import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from acquisition.sensor import Situation
from acquisition.sensors import open_sensors
from benchmarks import _paper
from processing.model_set import load_models
from study.scores import Score
from study.session.reader import Session
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from workflows.live_scoring import LiveScorer

REAL_ECG = Path("../shared/data/ecg-subtraction/e05.edf")


def paper_update(signals):
    rates = {name: round(signal.stream.rate_hz) for name, signal in signals.items()}
    _paper.hrv_features(_paper.ecg_peaks(signals["ecg"].values, rates["ecg"]), rates["ecg"])
    if "resp" in signals:
        _paper.breathing_features(signals["resp"].values, rates["resp"])
        _paper.motion_features(*(signals[name].values for name in ("acc", "gyro", "mag", "quat")))


def measure(title, spec, seconds):
    """The file grows in 100 ms commits. Ours includes reading it, and the rates and verdicts."""
    ours_ms, paper_ms = [], []
    with tempfile.TemporaryDirectory() as folder:
        path, (sensor,) = Path(folder) / "benchmark.session", open_sensors([spec], seed=0)
        create_session(path, Header("benchmark"), datetime.now().astimezone())
        writer = SessionWriter(path)
        with Session(path) as session:
            scorer = LiveScorer(session, load_models())
            for tenth in range(1, 10 * seconds + 1):
                chunks = sensor.chunks_until(now_s := tenth / 10, Situation())
                writer.append((chunk.stream.channel, chunk) for chunk in chunks)
                if tenth % 50:
                    continue
                started = time.perf_counter()
                rows = scorer.update(now_s, final=True)
                took_ms = 1000 * (time.perf_counter() - started)
                if now_s > max(60, seconds - 180):
                    assert any(isinstance(row, Score) and row.stress for row in rows)
                    ours_ms.append(took_ms)
                    window = {n: session.read(n, now_s - 60, now_s) for n in session.streams()}
                    started = time.perf_counter()
                    paper_update(window)
                    paper_ms.append(1000 * (time.perf_counter() - started))
        writer.close()
    ours, paper = np.median(ours_ms), np.median(paper_ms)
    print(f"| {title} | {ours:.1f} | {paper:.0f} | {ours / paper:.3f} |", flush=True)


if __name__ == "__main__":
    print("| Input | Stresslab (ms) | Paper's toolchain (ms) | Ratio |\n|---|---|---|---|")
    measure("Full vest, minutes 2 to 4", "simulated:vest", 240)
    measure("Full vest, minutes 58 to 60", "simulated:vest", 3600)
    measure("A real ECG alone, 500 Hz", f"replay:{REAL_ECG}", 240)
