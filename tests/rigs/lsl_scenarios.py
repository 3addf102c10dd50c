"""What the LSL tests do inside their namespace. Nothing else may load pylsl and open a stream."""

import itertools
import json
import os
import socket
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from acquisition.discovery import survey
from acquisition.libraries import lab_streaming_layer
from study.folder import Study
from tests.acquisition.listener import listening_to
from tests.rigs import wait_for
from tests.workflows.conducting import conducting


@contextmanager
def sending(lsl, name, kind, labels, stamp_s):
    """A ramp at 200 Hz, in bursts. `stamp_s` turns a count of samples into the sender's clock."""
    info = lsl.StreamInfo(name, kind, len(labels), 200, "float32", name)
    info.set_channel_labels(labels)
    outlet, stopping = lsl.StreamOutlet(info), threading.Event()

    def send():
        started = time.monotonic()
        for n in itertools.count(0, 10):
            if stopping.wait(started + (n + 10) / 200 - time.monotonic()):
                return
            outlet.push_chunk([[n + i] * len(labels) for i in range(10)], stamp_s(n + 9))

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        outlet = None


def drop_and_reconnect(lsl, folder):
    labels, name = ["ECG", "acc_x", "acc_y", "acc_z", "marker"], "Lab's vest"
    with listening_to(f"lsl:{name}") as heard:
        with sending(lsl, name, "Physio", labels, lambda n: 50 + n / 200):
            wait_for(lambda: len(heard.samples("ecg")) > 300)
            assert f"lsl:{name}" in [found.spec for found in survey(0.1, with_lsl=True).found]
            assert not [found for found in survey(0.1).found if found.driver == "lsl"]
        wait_for(lambda: heard.reports[-1][0] == "lost")
        before = heard.of("ecg")
        with sending(lsl, name, "Physio", labels, lambda n: 9 + n / 200):
            wait_for(lambda: len(heard.of("ecg")) > len(before))
    assert {chunk.stream.channel for chunk in heard.chunks} == {"ecg", "acc", "other"}
    assert set(np.diff(np.concatenate([chunk.samples for chunk in before]))) == {1}
    steps_s = [b.first_s - a.last_s for a, b in itertools.pairwise(heard.of("ecg"))]
    assert [step_s > 0.0075 for step_s in steps_s].count(True) == 1 and min(steps_s) > 0


def clock_reset(lsl, folder):
    def stamp_s(n):
        return n / 200 + (1000 if n < 700 else -3.4)

    with sending(lsl, "belt", "Respiration", ["ch1"], stamp_s), listening_to("lsl:belt") as heard:
        wait_for(lambda: heard.chunks and heard.samples("resp")[-1] > 900, 15)
    chunks = heard.of("resp")
    assert len({chunk.timing.run_s for chunk in chunks}) == 2
    assert all(0 < b.first_s - a.last_s < 0.1 for a, b in itertools.pairwise(chunks))


def publishing(lsl, folder):
    study, step = Study.open_or_create(folder / "study"), 'kind="timed", seconds=60'
    with conducting(study, step, real_time=True):
        assert lsl.resolve_streams(1.5) == []
    study.settings.publish_to_lsl = True
    with conducting(study, step, real_time=True) as (engine, _):
        inlets = {info.type(): lsl.StreamInlet(info) for info in lsl.resolve_streams(1.5)}
        for inlet in inlets.values():
            inlet.open_stream(3)
        engine.note("private", 0)
        engine.act("start")
        started = lsl.local_clock()
        (text,), stamp_s = inlets["Markers"].pull_sample(3)
        assert json.loads(text) == {"event": "step_start", "step": "s1"}
        assert abs(stamp_s - started) < 0.05
        assert np.isnan(inlets["Stress"].pull_sample(10)[0]).all()


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    assert Path(os.environ["LSLAPICFG"]).is_file()
    globals()[sys.argv[1]](lab_streaming_layer(), Path(sys.argv[2]))
