"""The export of a usual study and of a 24-hour ECG, beside plain pandas.

The sessions are copies of one rehearsal: they time the work, and show nothing else.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from study.clock import wall_time
from study.folder import Study
from study.participant import Participant
from study.session.corrected import CorrectedSession
from study.session.schema import Header
from study.session.whole import write_session
from study.signals import summary_channels

COMMAND = [sys.executable, Path(__file__).resolve().parents[1] / "main.py"]
USUAL_SESSIONS = 5  # as in the paper


def timed(title, study, kind):
    """With the most memory that any one of its processes held."""
    out = study.folder.with_name("out")
    started, peak = time.perf_counter(), 0
    command = [*COMMAND, "export", study.folder, out, "--format", kind, "--rehearsals"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, *(process.memory_info().rss for process in family))
            time.sleep(0.1)
    seconds = time.perf_counter() - started
    size = sum(file.stat().st_size for file in out.rglob("*.*"))
    print(f"{title}, {kind}: {seconds:.1f} s, {size / 1e6:.0f} MB, {peak / 1e6:.0f} MB of memory")
    shutil.rmtree(out)


def with_pandas(study):
    started, size, file = time.perf_counter(), 0, study.folder.with_name("physio.tsv.gz")
    for path in study.sessions():
        with CorrectedSession(path) as session:
            for name in set(session.streams()) - {"audio", *summary_channels(session.streams())}:
                table = pd.DataFrame(session.read(name).values)
                table.to_csv(file, sep="\t", header=False, index=False, na_rep="n/a")
                size += file.stat().st_size
    seconds = time.perf_counter() - started
    print(f"pandas, the physio tables alone: {seconds:.1f} s, {size / 1e6:.0f} MB")


def session_for(study, code):
    study.save_participant(Participant(code=code))
    return study.next_visit(code)[1]


def main(folder):
    rehearse = [*COMMAND, "rehearse", folder / "seed", "--speed", "10000", "--seed", "1"]
    subprocess.run(rehearse, check=True, capture_output=True)
    [rehearsal] = Study(folder / "seed").sessions()
    study, title = Study.open_or_create(folder / "usual"), f"{USUAL_SESSIONS} sessions"
    for number in range(USUAL_SESSIONS):
        session_for(study, f"P{number}").hardlink_to(rehearsal)
    timed(f"{title}, the first time", study, "bids")
    for kind in ("bids", "csv", "edf", "wav"):
        timed(title, study, kind)
    with_pandas(study)
    study = Study.open_or_create(folder / "day")
    with CorrectedSession(rehearsal) as session:
        hour = session.read("ecg", 0, 3600)
    counts = np.rint(hour.values / hour.stream.scale).astype(np.int16)
    hours = (("ecg", hour.times_s + 3600 * number, counts) for number in range(24))
    path, streams = session_for(study, "P1"), {"ecg": hour.stream}
    write_session(path, Header("P1"), wall_time(), streams, hours, lambda _: [])
    timed("24 hours, the first time", study, "bids")
    for kind in ("bids", "edf"):
        timed("24 hours", study, kind)
    with_pandas(study)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
