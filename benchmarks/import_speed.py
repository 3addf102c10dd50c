"""Time and peak memory of `stresslab import` on a long ECG, beside only reading it in Python.

python packaging/run.py benchmark import_speed
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RATE_HZ = 250
# Made in a process of its own, since a child's peak memory starts from its parent's.
MAKE = f"""
import sys, edfio, numpy as np, pandas as pd, wfdb
record = wfdb.read_record("{ROOT.parent}/shared/data/ecg-beats/100", layout="expanded")
ecg = np.resize(record.signals.values[0], int(sys.argv[2]) * 3600 * {RATE_HZ})
table = pd.DataFrame({{"time_s": np.arange(len(ecg)) / {RATE_HZ}, "ecg": ecg}})
table.to_csv(sys.argv[1] + ".csv", index=False)
edfio.Edf([edfio.EdfSignal(ecg, {RATE_HZ}, label="ECG")]).write(sys.argv[1] + ".edf")
"""
READERS = {
    ".csv": "import sys, pandas; pandas.read_csv(sys.argv[1])",
    ".edf": "import sys, pyedflib; pyedflib.EdfReader(sys.argv[1]).readSignal(0)",
}


def cost(*arguments):
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *map(str, arguments)], **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss / 1024


for hours in (1, 24):
    with tempfile.TemporaryDirectory() as folder:
        cost("-c", MAKE, f"{folder}/P01", hours)
        for suffix, reader in READERS.items():
            file = f"{folder}/P01{suffix}"
            ours = min(cost(ROOT / "main.py", "import", f"{folder}/{n}", file) for n in range(3))
            theirs = min(cost("-c", reader, file) for _ in range(3))
            print(
                f"{hours:2} h {suffix}: import {ours[0]:.2f} s, {ours[1]:.0f} MB;"
                f" reading alone {theirs[0]:.2f} s, {theirs[1]:.0f} MB"
            )
