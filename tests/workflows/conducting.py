"""A guided session with the real recorder and scorer, conducted by a test."""

from contextlib import contextmanager

from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.rigs import wait_for
from tests.sessions import consenting
from workflows.conduct import Sitting, start_engine, start_recording


@contextmanager
def conducting(study, *steps, devices=("simulated",), real_time=False, person=None):
    sitting = Sitting(person or consenting(), protocol_of(*steps), devices, real_time=real_time)
    recording = start_recording(study, sitting)
    try:
        engine = start_engine(study, recording)
        engine.act("start")
        yield engine, recording
    finally:
        recording.finish_and_wait()


def logged(path, kind):
    with Session(path) as session:
        return [event for event in session.events() if event.kind == kind]


def ecg_saved_until_s(path):
    with Session(path) as session:
        return session.extent("ecg")[1] if "ecg" in session.streams() else 0


def polling_until(recording, condition, timeout_s=15):
    return wait_for(lambda: (recording.poll(), condition())[1], timeout_s)


def put_hand_in(engine):
    for action, value in (("screened", False), ("measured", None), ("hand_in", None)):
        engine.act(action, value)
