"""Runs a live sensor as the recorder would, and keeps what it says."""

import threading
from contextlib import contextmanager

import numpy as np

from acquisition.sensor import Port
from acquisition.sensors import open_sensors
from study.clock import SystemClock


class Listener:
    def __init__(self):
        self.chunks, self.reports = [], []
        self.clock = SystemClock()

    def of(self, channel):
        return [chunk for chunk in self.chunks if chunk.stream.channel == channel]

    def samples(self, channel):
        return np.concatenate([chunk.samples for chunk in self.of(channel)] or [[]])

    def told(self, words):
        return any(words in message for _, message in self.reports)


@contextmanager
def listening_to(spec):
    (sensor,), heard = open_sensors([spec], seed=0), Listener()
    port = Port(
        heard.clock, heard.chunks.append, lambda *r: heard.reports.append(r), threading.Event()
    )
    thread = threading.Thread(target=sensor.run, args=(port,))
    thread.start()
    try:
        yield heard
    finally:
        port.stopping.set()
        thread.join()
