"""Playing a whole protocol with scripted people and no window."""

import time
from collections.abc import Callable
from pathlib import Path

from protocol.scripted import ScriptedPeople
from study.clock import ManualClock, SystemClock
from study.errors import StresslabError
from study.folder import Study
from workflows.conduct import Sitting, start_engine, start_recording
from workflows.recording import RunningRecording

_TICK_S = 0.02
_LONGEST_STRIDE_S = 5.0  # of session time, so that the recorder's batches stay small


def rehearse(
    study: Study,
    sitting: Sitting,
    speed: float,
    on_start: Callable[[Path], None],
    on_progress: Callable[[float], None] = lambda _: None,
) -> Path:
    """Ctrl+C ends it as a supervisor's Stop would, and what there is stays saved."""
    recording = start_recording(study, sitting)
    try:
        recorder_clock = recording.wait_until_started()
        clock = recorder_clock if isinstance(recorder_clock, ManualClock) else ManualClock()
        pace = recorder_clock if isinstance(recorder_clock, SystemClock) else SystemClock()
        engine = start_engine(study, recording, clock)
        on_start(recording.live.destination)

        def pass_time(until_s: float) -> None:
            while clock.time_s < until_s:
                _wait_for_recorder(recording, clock)
                due_s = min(until_s, clock.time_s + min(_LONGEST_STRIDE_S, _TICK_S * speed))
                time.sleep(max(0.0, due_s / speed - pace.now_s()))
                clock.time_s = due_s
                recording.sync_clock()
                on_progress(due_s)

        try:
            ScriptedPeople(engine, clock, sitting.seed).play(pass_time)
        except KeyboardInterrupt:
            engine.stop()
            engine.act("finish")
            raise
    finally:
        problem = recording.finish_and_wait()
    if problem:
        raise StresslabError(problem)
    return recording.path


def _wait_for_recorder(recording: RunningRecording, clock: ManualClock) -> None:
    recording.poll()
    while clock.time_s - recording.saved_until_s > 30 * _LONGEST_STRIDE_S and not recording.ended:
        recording.poll(wait_s=_TICK_S)
    if recording.ended:
        raise StresslabError(f"The recorder stopped early; {recording.path} holds what it saved.")
