import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from study.annotation import sealed
from study.folder import Study
from tests.rigs import warm_start
from tests.rigs.bluez import Radio
from tests.rigs.sound import SoundServer
from workflows.apart import NICENESS

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


def pytest_configure():
    """A job that runs apart gives way to other processes, and the tests would starve it."""
    if sys.platform != "win32":
        os.nice(max(0, NICENESS - 1 - os.nice(0)))


def pytest_collection(session):
    """The server loads while the tests are collected."""
    session.config.add_cleanup((stack := ExitStack()).close)
    stack.enter_context(warm_start.serving())


def pytest_collection_modifyitems(items):
    """The real-time sessions go first and apart, so that they wait side by side."""
    slow = [item for item in items if item.get_closest_marker("real_time")]
    rest = [item for item in items if item not in slow]
    for number, item in enumerate(slow):
        rest.insert(number * (len(items) // 3 + 1), item)
    items[:] = rest


@pytest.fixture(scope="session")
def shared():
    if not (folder := ROOT.parent / "shared").is_dir():
        pytest.skip("needs the real recordings and packets in ../shared")
    return folder


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    # No test may reach the machine's real Bluetooth.
    for bus in ("SYSTEM", "SESSION"):
        monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={home}/no-bus")


@pytest.fixture(autouse=True)
def _warm_starts(request, monkeypatch):
    if not request.node.get_closest_marker("cold_start"):
        monkeypatch.setattr(subprocess, "Popen", warm_start.WarmPopen)


@pytest.fixture
def study(tmp_path):
    return Study.open_or_create(tmp_path / "Pilot study")


@pytest.fixture
def cheap_keys(monkeypatch):
    """A pack's key is slow to make on purpose. The window's tests pay the full price."""
    monkeypatch.setattr(sealed, "_KEY_COST", 2**8)


@pytest.fixture
def stresslab():
    """Runs the real command."""

    def run(*arguments, wait=True, **options):
        command = [sys.executable, str(ROOT / "main.py"), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return (subprocess.run if wait else subprocess.Popen)(command, **pipes, **options)

    return run


@pytest.fixture
def radio(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # short, since a socket's path has a limit
        radio = Radio(Path(folder))
        for name, value in radio.environment.items():
            monkeypatch.setenv(name, value)
        yield radio
        radio.close()


@pytest.fixture(scope="session")
def sound():
    """One for the whole run, since PortAudio reads its surroundings only once."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        server = SoundServer(Path(folder))
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server
        server.stop()
