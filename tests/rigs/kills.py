"""Killing a session's processes at random moments, and measuring what that costs."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil

from study.folder import Study
from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.rigs import wait_for
from tests.rigs.serial_devices import Bitalino
from tests.rigs.warm_start import command_of
from workflows.recovery import abandoned, close_session

VICTIMS = ("recorder", "window", "scorer", "all")
_MODULES = {"recorder": "acquisition.recorder", "scorer": "workflows.live_scoring"}


class LoneWindow:
    """A session's three processes, none of them this one."""

    def __init__(self, study, *steps, devices=("simulated",), alone_limit_s=60):
        study.protocols_folder.mkdir(exist_ok=True)
        (study.protocols_folder / "own.toml").write_text(protocol_of(*steps).toml)
        self.path = study.next_visit("P01")[1]
        self._arguments = [str(study.folder), "own", str(alone_limit_s), *devices]
        self.open()

    def open(self):
        self._window = subprocess.Popen(
            [sys.executable, "-m", "tests.rigs.lone_window", *self._arguments],
            cwd=Path(__file__).parents[2],
            env=os.environ
            | {"QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "*.warning=false"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._window.stdout.readline() == "running\n"

    def command(self, command):
        print(command, file=self._window.stdin, flush=True)
        assert self._window.stdout.readline().strip() == command

    def process(self, role):
        """Only one that was started for this very session."""
        if role == "window":
            return psutil.Process(self._window.pid) if self._window.poll() is None else None
        wanted = {_MODULES[role], self._arguments[0]}
        pythons = (p for p in psutil.process_iter(["name"]) if "python" in (p.info["name"] or ""))
        return next((p for p in pythons if wanted <= set(command_of(p.pid))), None)

    def kill(self, victim, at_that_moment=lambda: None):
        roles = ("window", "recorder", "scorer") if victim == "all" else (victim,)
        doomed = [process for role in roles if (process := self.process(role))]
        noted = at_that_moment()
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if "window" in roles:
            with self._window:
                pass
        return noted

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill("all")


def run_kills(folder, victims, chance):
    """One session through these kills. Returns the seconds of received data that each one lost."""
    study, losses_s, markers = Study.open_or_create(folder / "study"), [], 0
    speech = 'kind="timed", seconds=3600, microphone=true'
    with Bitalino(folder) as board:
        devices = "simulated", f"bitalino:{board.port},A1=eda,A2=bvp"
        with LoneWindow(study, speech, devices=devices) as app:
            for victim in victims:
                wait_for(
                    lambda: _saved_frames(app.path) > board.sent - 200 and app.process("scorer"), 30
                )
                time.sleep(chance.uniform(0, 1))
                if victim in ("recorder", "scorer"):  # the window lives, so none of its rows may go
                    app.command("marker")
                    markers += 1
                    time.sleep(chance.uniform(0, 0.12))
                at, sent = app.kill(victim, lambda: (datetime.now().astimezone(), board.sent))
                # The recorder may be back within half a second, so its loss is read before then.
                time.sleep(0.03 if victim in ("recorder", "all") else 0.5)
                with Session(app.path) as session:
                    segment = [s for s in session.clock_segments() if s.started_at < at][-1]
                    killed_s = segment.start_s + (at - segment.started_at).total_seconds()
                    vest_s = killed_s - session.extent("ecg")[1]
                losses_s.append(max(0, vest_s, (sent - _saved_frames(app.path)) / 1000))
                if victim in ("window", "all"):
                    app.open()
                wait_for(lambda sent=sent: _saved_frames(app.path) > sent + 300, 30)
            time.sleep(0.3)
    wait_for(lambda: abandoned(study))
    assert close_session(abandoned(study)[0]) is None
    assert sorted(file.name for file in app.path.parent.iterdir()) == [
        app.path.name,
        "participant.json",
    ]
    with Session(app.path) as session:
        assert session.finished
        assert sum(event.kind == "marker" for event in session.events()) == markers
        restarts = sum(victim in ("recorder", "all") for victim in victims)
        assert len(session.gaps("ecg")) == restarts == len(session.clock_segments()) - 1
        assert len(session.scores()) == session.end_s() // 5
    return losses_s


def _saved_frames(path):
    with Session(path) as session:
        if "eda" not in session.streams():
            return -1000
        low, high = (session.read(name, session.extent(name)[1] - 0.1) for name in ("eda", "bvp"))
        return (
            round(
                low.values[-1] / low.stream.scale
                + 1024 * (high.values[-1] / high.stream.scale + 512)
            )
            + 1
        )
