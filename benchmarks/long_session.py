"""An accelerated eight-hour recording, and its processes' memory."""

import tempfile
from pathlib import Path

import psutil

from protocol.definition import parse_protocol
from study.folder import Study
from study.session.reader import Session
from workflows.conduct import Sitting, start_engine, start_recording

# A baseline, then ten minutes of speech in every hour.
STEP = '{{kind="timed", name="s{0}", title="Step {0}", seconds={1}, starts_at_once=true, {2}}}'


def protocol_for(seconds):
    steps = [STEP.format(0, 60, 'baseline="silent"')]
    for hour in range(max(1, seconds // 3600)):
        steps += [STEP.format(2 * hour + 1, min(600, seconds // 6), "microphone=true")]
        steps += [STEP.format(2 * hour + 2, 3000, 'condition="rest"')]
    return parse_protocol(f'format_version=1\ntitle="Long"\nsteps=[{",".join(steps)}]', "long")


def record(study, seconds):
    """A second at a time, with the recorder and the scorer kept within a minute of the clock."""
    recording = start_recording(
        study, Sitting(None, protocol_for(seconds), ["simulated"], real_time=False)
    )
    engine = start_engine(study, recording)
    engine.act("start")
    with Session(recording.path) as session:
        for second in range(1, seconds + 1):
            recording.clock.time_s = second
            engine.tick()
            recording.sync_clock()
            while second % 60 == 0 and not (
                (v := session.latest_vitals()) and v.time_s > second - 60
            ):
                recording.poll(wait_s=0.02)
            if second % 3600 == 0:
                pids = recording.recorder.process.pid, recording.scorer.process.pid
                memory_mb = [psutil.Process(pid).memory_info().rss / 1e6 for pid in pids]
                print(f"| {second // 3600} | {memory_mb[0]:.0f} | {memory_mb[1]:.0f} |", flush=True)
    engine.stop()
    recording.finish_and_wait()
    return recording.path


def main():
    with tempfile.TemporaryDirectory() as folder:
        print("| Hour | Recorder (MB) | Scorer (MB) |\n|---|---|---|")
        path = record(Study.open_or_create(Path(folder)), 8 * 3600)
        print(f"The file has {path.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
